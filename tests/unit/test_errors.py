import pytest

from interp_scorer.errors import (
    ErrorCollector,
    InputError,
    ModelError,
    format_truncated_list,
    map_collecting_errors,
)


def double_positive(number):
    if number <= 0:
        raise InputError(f"{number} is not positive")
    return 2 * number


def test_collector_raises_all_problems_in_order():
    collector = ErrorCollector()
    collector.raise_errors()
    for problems in (["first", "second"], ["third"]):
        with collector.collect_errors():
            raise InputError(*problems)
    with pytest.raises(InputError, match=r"^first\nsecond\nthird$") as raised:
        collector.raise_errors()
    assert raised.value.problems == ("first", "second", "third")


def test_collector_propagates_other_exceptions():
    with pytest.raises(ModelError), ErrorCollector().collect_errors():
        raise ModelError


def test_map_returns_outputs_or_raises_every_problem():
    assert map_collecting_errors(double_positive, [1, 2]) == [2, 4]
    with pytest.raises(InputError) as raised:
        map_collecting_errors(double_positive, [0, 1, -1])
    assert raised.value.problems == ("0 is not positive", "-1 is not positive")


def test_list_is_truncated_after_eight_names():
    assert format_truncated_list(list("abcdefgh")) == "a, b, c, d, e, f, g, h"
    assert format_truncated_list(list("abcdefghi")) == "a, b, c, d, e, f, g, h, ..."
