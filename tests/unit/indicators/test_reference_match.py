import pytest

from interp_scorer.data.items import Item
from interp_scorer.indicators.reference_match import compute_penalty_factors
from interp_scorer.text.normalization import normalize_text

ITEM = Item("1", "来源", ("They will hire workers.", "We will hire engineers."))


@pytest.mark.parametrize(
    ("transcript", "meaning_factor", "grammar_factor"),
    [
        ("we will hire engineers", 0, 0.02),
        ("They will hire engineers.", 1, 0.02),
        ("They hire workers.", 1, 0.7),
        ("They will hiring workers.", 1, 1),
    ],
)
def test_penalty_depends_on_overlap_with_references(transcript, meaning_factor, grammar_factor):
    assert compute_penalty_factors(ITEM, normalize_text(transcript)) == {
        "keywords": meaning_factor,
        "content": meaning_factor,
        "grammar": grammar_factor,
    }
