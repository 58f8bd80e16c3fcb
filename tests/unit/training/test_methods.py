import pytest

from interp_scorer import InputError
from interp_scorer.training.methods import list_methods


@pytest.mark.parametrize(
    ("mark_count", "max_method", "expected"),
    [
        (99, "networks", "calibration"),
        (199, "networks", "fusion"),
        (200, "networks", "networks"),
        (200, "fusion", "fusion"),
    ],
)
def test_mark_count_and_max_method_limit_the_methods(mark_count, max_method, expected):
    assert list_methods(mark_count, max_method)[-1] == expected


def test_unknown_method_is_rejected():
    with pytest.raises(InputError, match="`max_method`"):
        list_methods(200, "forest")
