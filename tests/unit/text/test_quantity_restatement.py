import pytest

from interp_scorer.text.normalization import join_tokens, normalize_text
from interp_scorer.text.quantity_restatement import respell_numbers, restate_quantities


@pytest.mark.parametrize(
    ("response", "reference", "expected"),
    [
        ("fourteen days faster", "two weeks faster", "2 weeks faster"),
        ("fourteen weeks faster", "two weeks faster", "14 weeks faster"),
        ("300% of the price", "three times the price", "3 times the price"),
        ("sales rose by 100%", "sales doubled", "sales rose twofold"),
        ("sales rose by 200%", "sales doubled", "sales rose threefold"),
        ("sales rose by 200%", "sales were up 200%, or three times", "sales rose by 200 percent"),
        ("use fell by 50%", "use halved", "use fell by half"),
    ],
)
def test_quantity_is_restated_in_terms_of_reference(response, reference, expected):
    tokens = restate_quantities(normalize_text(response), [normalize_text(reference)])
    assert join_tokens(tokens) == expected


def test_number_is_respelled_as_in_reference():
    tokens = respell_numbers(
        normalize_text("a fifth left at 7.30"), normalize_text("At 7:30, 20% left")
    )
    assert join_tokens(tokens) == "20 percent left at 7:30"
