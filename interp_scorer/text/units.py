"""Units of measurement: their English names, and conversion between them with Pint."""

import math
import threading
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

# The relative error allowed between systems, as "100 kilometers" is rendered "60 miles".
ROUNDING_TOLERANCE = 0.04
CALENDAR_TOLERANCE = 0.015  # "30 days" is a month
TEMPERATURE_TOLERANCE_DEGREES = 0.6
MAX_UNIT_WORDS = 3

# By dimension and system: Pint's name for each unit, then its other singular names.
_UNIT_NAMES = {
    ("length", "metric"): "nanometer|nm micrometer|micron millimeter|mm centimeter|cm meter|m "
    "kilometer chinese_li|li chinese_chi|chi chinese_cun|cun",
    ("length", "imperial"): "inch|inches foot|feet|ft yard mile nautical_mile",
    ("mass", "metric"): "milligram|mg gram|g|gramme kilogram|kilo|kilogramme|kgs "
    "tonne|ton|metric_ton jin|catty|catties liang|tael",
    ("mass", "imperial"): "ounce|oz pound|lb",
    ("area", "metric"): "square_meter|sq_m|sqm square_kilometer|sq_kilometer hectare|ha",
    ("area", "imperial"): "square_foot|square_feet|sq_ft square_mile acre",
    ("area", "chinese"): "chinese_mu|mu",
    ("volume", "metric"): "milliliter|ml|cc liter|l cubic_meter",
    ("volume", "imperial"): "gallon cubic_foot|cubic_feet",
    ("speed", "metric"): "kilometer_per_hour|kilometer_an_hour|kph|kmh "
    "meter_per_second|meter_a_second kilometer_per_second|kilometer_a_second",
    ("speed", "imperial"): "mile_per_hour|mile_an_hour|mph knot",
    ("time", "clock"): "second|sec minute|min hour|hr day week fortnight",
    ("time", "calendar"): "month year decade century|centuries",
    ("power", "metric"): "watt|w kilowatt|kw megawatt|mw gigawatt|gw",
    ("energy", "metric"): "kilowatt_hour|kwh megawatt_hour|mwh gigawatt_hour|gwh",
    ("charge", "metric"): "ampere_hour|amp_hour milliampere_hour|milliamp_hour|mah",
    ("current", "metric"): "ampere|amp milliampere|milliamp",
    ("voltage", "metric"): "volt|v kilovolt|kv",
    ("frequency", "metric"): "hertz|hz kilohertz|khz megahertz|mhz gigahertz|ghz",
    ("data", "metric"): "kilobyte|kb megabyte|mb gigabyte|gb terabyte|tb",
    ("sound level", "metric"): "decibel|db",
    ("food energy", "metric"): "kilocalorie|kcal|calorie",
    ("temperature", "metric"): "celsius|degree_celsius|centigrade|degree_centigrade|degree_c|c",
    ("temperature", "imperial"): "fahrenheit|degree_fahrenheit|degree_f|f",
    ("temperature", "unspecified"): "degree",
    ("currency", "none"): "yuan|rmb|renminbi|cny|kuai|yuan_rmb|rmb_yuan|chinese_yuan "
    "dollar|buck us_dollar|u_s_dollar|american_dollar|usd hong_kong_dollar|hk_dollar|hkd "
    "australian_dollar canadian_dollar singapore_dollar new_zealand_dollar euro yen|japanese_yen",
}
# Units that Pint lacks, or whose names it gives to other units.
_DEFINITIONS = (
    "jin = 500 gram",
    "liang = 50 gram",
    "chinese_li = 500 meter",
    "chinese_chi = meter / 3",
    "chinese_cun = meter / 30",
    "chinese_mu = hectare / 15",
    "square_meter = meter ** 2",
    "square_kilometer = kilometer ** 2",
    "cubic_meter = meter ** 3",
    "ten_years = 10 year",
)
_PINT_NAMES = {"degree": "celsius", "decade": "ten_years"}
_REGISTRY_LOCK = threading.Lock()  # a conversion mutates the registry's caches


class Unit(NamedTuple):
    name: str
    dimension: str
    system: str


_UNITS_BY_PHRASE = {
    tuple(word.removesuffix("s") for word in name.split("_")): Unit(entry.split("|")[0], *key)
    for key, entries in _UNIT_NAMES.items()
    for entry in entries.split()
    for name in entry.split("|")
}


def parse_unit(words: Sequence[str], start: int) -> tuple[Unit, int] | None:
    """Return the unit with the longest name at `start`, and the index after that name."""
    singulars = tuple(
        word.removesuffix("s").removesuffix("'") for word in words[start : start + MAX_UNIT_WORDS]
    )
    for length in range(len(singulars), 0, -1):
        if unit := _UNITS_BY_PHRASE.get(singulars[:length]):
            return unit, start + length
    return None


def are_equal_amounts(value: float, unit: Unit, other_value: float, other_unit: Unit) -> bool:
    """Return whether two amounts are equal, allowing for rounding between systems of units."""
    systems = {unit.system, other_unit.system}
    if unit.dimension != other_unit.dimension:
        return False
    if unit == other_unit or ("unspecified" in systems and value == other_value):
        return math.isclose(value, other_value)
    if unit.dimension == "currency":  # a dollar with no country may be that of any
        names = sorted((unit.name, other_unit.name), key=len)
        return names[0] == "dollar" and names[1].endswith("dollar") and value == other_value
    if value == other_value and unit.dimension != "temperature":
        return False
    converted = convert_value(value, unit, other_unit)
    if len(systems) == 1 or systems == {"metric", "unspecified"}:
        return math.isclose(converted, other_value)
    if unit.dimension == "temperature":
        return abs(converted - other_value) <= TEMPERATURE_TOLERANCE_DEGREES
    tolerance = CALENDAR_TOLERANCE if unit.dimension == "time" else ROUNDING_TOLERANCE
    return math.isclose(converted, other_value, rel_tol=tolerance)


@lru_cache(10_000)
def convert_value(value: float, unit: Unit, target_unit: Unit) -> float:
    """Return `value` in `target_unit`, which must have the dimension of `unit`, not currency."""
    source, target = (_PINT_NAMES.get(each.name, each.name) for each in (unit, target_unit))
    if source == target:
        return value
    with _REGISTRY_LOCK:
        return float(_load_registry().convert(value, source, target))


@cache
def _load_registry() -> Any:
    import pint  # with the registry, about 0.5 s, which only a conversion should cost

    registry: Any = pint.UnitRegistry(on_redefinition="ignore")
    for definition in _DEFINITIONS:
        registry.define(definition)
    return registry
