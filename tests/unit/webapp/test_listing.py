import pytest

from interp_scorer.webapp.listing import ListQuery


def test_unknown_view_and_sort_column_are_ignored():
    assert ListQuery.parse({"view": "other", "sort": "-file"}, is_blind=False) == ListQuery()


def test_blind_query_cannot_filter_or_sort_by_machine_scores():
    parameters = {"level": "A", "flag": "misheard", "sort": "-doubt", "item": "Q1"}
    assert ListQuery.parse(parameters, is_blind=False) == ListQuery(**parameters)
    assert ListQuery.parse(parameters, is_blind=True) == ListQuery(item="Q1")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (ListQuery("queue", item="Q1"), "queue"),
        (ListQuery("random"), "random"),
        (ListQuery("random", sort="item"), "chosen"),
        (ListQuery("all"), "chosen"),
    ],
)
def test_only_the_unmodified_random_view_is_a_random_sample(query, expected):
    assert query.sample == expected
