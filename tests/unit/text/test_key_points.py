from interp_scorer.data.items import Item, KeyPoint
from interp_scorer.text.key_points import ensure_key_points

REFERENCE = "The factory will hire 500 workers in May."


def test_key_points_are_derived_from_references():
    key_points = ensure_key_points(Item("1", "", (REFERENCE,))).key_points
    assert [str(key_point) for key_point in key_points[:2]] == ["factory", "hire 500 workers"]


def test_listed_key_points_are_unchanged():
    item = Item("1", "", (REFERENCE,), (KeyPoint(("plant",)),))
    assert ensure_key_points(item) is item


def test_derived_key_points_do_not_cross_clauses():
    item = Item("1", "", ("Friends, nobody can stay immune. China acts because Asia needs help.",))
    assert [str(key_point) for key_point in ensure_key_points(item).key_points] == [
        "friends", "nobody", "stay immune", "china acts", "asia needs help",
    ]  # fmt: skip


def test_preposition_is_not_derived_key_point():
    item = Item("1", "", ("Over the years, we hired over 500 workers from across the region.",))
    assert [str(key_point) for key_point in ensure_key_points(item).key_points] == [
        "years", "hired over", "500 workers", "region",
    ]  # fmt: skip
