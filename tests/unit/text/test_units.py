import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from interp_scorer.text.units import _UNITS_BY_PHRASE, convert_value


def test_every_unit_converts_within_its_dimension():
    units = {unit for unit in _UNITS_BY_PHRASE.values() if unit.dimension != "currency"}
    base_units = {unit.dimension: unit for unit in sorted(units)}
    for unit in units:
        base_unit = base_units[unit.dimension]
        assert convert_value(convert_value(7, unit, base_unit), base_unit, unit) == pytest.approx(7)


def test_concurrent_conversions_are_correct():
    jin, gram = _UNITS_BY_PHRASE["jin",], _UNITS_BY_PHRASE["gram",]
    with ThreadPoolExecutor(4) as executor:
        values = list(executor.map(lambda value: convert_value(value, jin, gram), range(20)))
    assert values == pytest.approx([500 * value for value in range(20)])


def test_equal_units_do_not_import_pint():
    code = (
        "import sys; from interp_scorer.text.units import *; unit, _ = parse_unit(['kilos'], 0); "
        "assert are_equal_amounts(3, unit, 3, unit) and 'pint' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
