import pytest

from interp_scorer import InputError
from interp_scorer.data.thresholds import parse_section_minimums, parse_threshold


@pytest.mark.parametrize(
    ("value", "expected"),
    [(6, 6.0), (" 6.5 分", 6.5), ("６０ ％", "60%"), ("2 / 3", "2/3"), ("⅔", "2/3")],
)
def test_threshold_is_a_number_or_a_share(value, expected):
    assert parse_threshold(value, "name") == expected


@pytest.mark.parametrize("value", ["", "-1", "1/0", "1 1/2", "1½", "6,5", "nan", True])
def test_malformed_threshold_is_refused(value):
    with pytest.raises(InputError, match="`name` is"):
        parse_threshold(value, "name")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("对话＝12，演讲：６０％", {"对话": 12, "演讲": "60%"}),
        ("A=1\r\nB = 2/3;", {"A": 1, "B": "2/3"}),
        ("A=1 B=2", {"A": 1, "B": 2}),
        ("Part 1: dialogue=12, Reading, aloud=3", {"Part 1: dialogue": 12, "Reading, aloud": 3}),
        (" ", {}),
    ],
)
def test_section_minimums_are_parsed(text, expected):
    assert parse_section_minimums(text) == expected


@pytest.mark.parametrize("text", ["A", "A=", "=1", "A=1,B", "A=1,5", "A=1,A=2", "A=x"])
def test_malformed_section_minimums_are_refused(text):
    with pytest.raises(InputError, match="`section_minimums`"):
        parse_section_minimums(text)
