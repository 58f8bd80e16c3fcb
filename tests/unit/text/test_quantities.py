import pytest

from interp_scorer.text.normalization import normalize_text
from interp_scorer.text.quantities import find_quantity_errors


@pytest.mark.parametrize(
    ("response", "reference", "has_error"),
    [
        ("5 jin", "5 kg", True),
        ("40 acres", "40 hectares", True),
        ("9 million yen", "¥9 million", True),
        ("5 degrees", "five below zero", True),
        ("20% of the price", "a discount of 20%", True),
        ("20% off", "a discount of 20%", False),
        ("70 degrees", "70°F", False),
        ("5 days", "5 working days in 5 weeks", False),
    ],
)
def test_number_with_wrong_unit_or_sense_is_error(response, reference, has_error):
    errors = find_quantity_errors(normalize_text(response), [normalize_text(reference)])
    assert any(errors) == has_error
