import pytest
from hypothesis import given
from hypothesis import strategies as st

from interp_scorer.data.items import Item
from interp_scorer.text.meaning_units import (
    MAX_UNIT_WORDS,
    find_original_text,
    is_passage,
    select_reference,
    split_meaning_units,
)
from interp_scorer.text.normalization import normalize_text

SENTENCE = "The new bridge will carry ten thousand cars across the river every day."


@pytest.mark.parametrize(
    "units",
    [
        ["Last year, exports rose by 12.5%,", "but imports fell by 1,200 tonnes."],
        ["Dr. Li arrives at 9 a.m. on May 5, 2027.", "She leaves the U.S. on Friday."],
        ["We sell green tea, silk, rice and fruit."],
        ["Prices rose.", "Wages did not."],
        ["At the same time, wages fell in the north."],
        ["Prices rose in May,", "but on the other hand, wages fell in June."],
        ["Last but not least, as we all know, tea is cheap."],
        ["In the past five years,", "wages fell in the north."],
        [
            "The council has decided to close the old library in the town centre",
            "because very few people use it in the winter.",
        ],
    ],
)
def test_reference_is_split_at_clause_boundaries(units):
    assert [unit.text for unit in split_meaning_units(" ".join(units))] == units


@given(st.lists(st.sampled_from(["tea", "and", "rose,", "fell.", "to", "rice;"]), min_size=1))
def test_units_partition_reference_and_are_bounded_in_length(words):
    units = split_meaning_units(" ".join(words))
    assert [word for unit in units for word in unit.text.split()] == words
    assert all(0 < len(unit.tokens) <= MAX_UNIT_WORDS for unit in units)


def test_reference_without_tokens_has_one_unit():
    [unit] = split_meaning_units("Oh!")
    assert unit.tokens


@pytest.mark.parametrize(("sentence_count", "expected"), [(1, False), (4, False), (5, True)])
def test_item_is_passage_by_length(sentence_count, expected):
    assert is_passage(Item("1", "", (" ".join([SENTENCE] * sentence_count),))) == expected


def test_nearest_reference_is_selected_in_any_word_order():
    item = Item("1", "", ("The shop shuts at noon.", "The store closes at midday."))
    assert select_reference(item, normalize_text("At midday the store closes")) == 1


@pytest.mark.parametrize(
    ("normalized_text", "expected"),
    [
        ("exports rose by 12 percent", "Exports rose by 12%."),
        ("dr li left we are closed", "Dr. Li left. We're closed!"),
        ("12 percent dr li", "Exports rose by 12%. Dr. Li left."),
        ("imports fell", "imports fell"),
        ("Prices fell.", "Prices fell."),
    ],
)
def test_normalized_segment_is_traced_to_original_text(normalized_text, expected):
    references = ("Prices fell.", "Exports rose by 12%. Dr. Li left. We're closed!")
    assert find_original_text(references, normalized_text) == expected
