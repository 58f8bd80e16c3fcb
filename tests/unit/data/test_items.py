import pytest

from interp_scorer.data.items import FULL_SPAN, Item, ItemSheet, normalize_id


@pytest.mark.parametrize(
    ("text", "expected"), [("007", "7"), ("000", "0"), (" Ｑ1 ", "q1"), ("0A", "0a")]
)
def test_id_is_folded_and_only_numbers_lose_leading_zeros(text, expected):
    assert normalize_id(text) == expected


def test_items_are_looked_up_by_normalized_id_and_optional_form():
    first, second = (Item("01", "你好", ("Hello",), form=form) for form in "AB")
    items = ItemSheet([first, second], {second: (5, 20)})
    assert items.find_items("1") == [first, second]
    assert items.find_items("1", "b") == [second]
    assert items.find_items("2") == []
    assert (items.get_span(first), items.get_span(second)) == (FULL_SPAN, (5, 20))
