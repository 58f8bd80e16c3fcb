import pytest

from interp_scorer.text.bounds import find_bound_errors
from interp_scorer.text.normalization import normalize_text


@pytest.mark.parametrize(
    ("response", "has_error"),
    [
        ("it takes at least 40 kg", True),
        ("it takes no less than 40 kg", True),
        ("it takes no more than 40 kg", False),
        ("it cannot take more than 40 kg", False),
        ("it takes 40 kg", False),
    ],
)
def test_only_opposite_bound_is_error(response, has_error):
    errors = find_bound_errors(normalize_text(response), [normalize_text("It takes up to 40 kg.")])
    assert any(errors) == has_error


@pytest.mark.parametrize(
    ("response", "reference", "has_error"),
    [
        ("children over 12 are free", "Children under 12 are free.", True),
        ("children over 12 pay", "Children under 12 are free.", False),
        ("bags over 20 kg are charged", "Bags up to 20 kg are free.", False),
        ("the rate is up to 90%", "The rate is over 90%.", False),
    ],
)
def test_complementary_bound_is_not_error(response, reference, has_error):
    errors = find_bound_errors(normalize_text(response), [normalize_text(reference)])
    assert any(errors) == has_error
