import pytest
from hypothesis import given
from hypothesis import strategies as st

from interp_scorer.data.rubric import DEFAULT_RUBRIC, Rubric, resolve_rubric
from interp_scorer.errors import InputError

PERCENT_RUBRIC = Rubric.parse("0-100", levels="A=85,B=70,C=60,D=0")


def test_parse_defaults_to_rubric_of_paper():
    assert Rubric.parse() == Rubric.parse("0-2") == DEFAULT_RUBRIC


@pytest.mark.parametrize(
    ("scale", "minimum", "maximum", "step"),
    [("100", 0, 100, 1), ("1 to 5", 1, 5, 0.5), ("０～１０", 0, 10, 1), ("0-1", 0, 1, 0.1)],
)
def test_scale_notations_are_parsed_with_default_step(scale, minimum, maximum, step):
    rubric = Rubric.parse(scale)
    assert (rubric.minimum, rubric.maximum, rubric.step) == (minimum, maximum, step)


@pytest.mark.parametrize(
    "arguments",
    [
        {"scale": "5-1"},
        {"scale": "high"},
        {"step": 0.3},
        {"step": 0},
        {"step": float("nan")},
        {"levels": "A=1.5,B=1"},
        {"levels": "A=3,B=0"},
        {"levels": "A=1.5,B=1.4,C=0"},
        {"levels": "A=1,A=0"},
        {"levels": "A B"},
    ],
)
def test_invalid_rubric_is_rejected(arguments):
    with pytest.raises(InputError):
        Rubric.parse(**arguments)


def test_omitted_arguments_are_inherited_from_base_rubric():
    assert Rubric.parse("0-100", base=PERCENT_RUBRIC) == PERCENT_RUBRIC
    assert Rubric.parse(step=5, base=PERCENT_RUBRIC).levels == PERCENT_RUBRIC.levels


def test_override_is_none_rubric_or_function_of_base():
    assert resolve_rubric(None, PERCENT_RUBRIC) == PERCENT_RUBRIC
    assert resolve_rubric(DEFAULT_RUBRIC, PERCENT_RUBRIC) == DEFAULT_RUBRIC
    rubric = resolve_rubric(lambda base: Rubric.parse(step=5, base=base), PERCENT_RUBRIC)
    assert (rubric.scale, rubric.step) == ("0-100", 5)


@pytest.mark.parametrize(
    ("raw_score", "score", "level"),
    [
        (1.48, 1.5, "A"),
        (1.375, 1.5, "A"),
        (1.374, 1.25, "B"),
        (0.875, 1, "B"),
        (0.375, 0.5, "C"),
        (0.374, 0.25, "D"),
    ],
)
def test_level_is_that_of_rounded_score(raw_score, score, level):
    assert DEFAULT_RUBRIC.round_score(raw_score) == score
    assert DEFAULT_RUBRIC.get_level(raw_score) == level


@given(st.floats(0, 2))
def test_score_is_rounded_to_nearest_step(raw_score):
    score = DEFAULT_RUBRIC.round_score(raw_score)
    assert score % 0.25 == 0
    assert abs(score - raw_score) <= 0.1251


@given(
    st.integers(0, 2000),
    st.sampled_from([PERCENT_RUBRIC, Rubric.parse("1-5"), Rubric.parse("0-15")]),
)
def test_piecewise_conversion_preserves_level_and_is_invertible(thousandths, rubric):
    raw_score = thousandths / 1000
    converted_score = float(DEFAULT_RUBRIC.convert_piecewise(raw_score, rubric))
    expected_level = DEFAULT_RUBRIC.get_level(raw_score)
    assert rubric.get_level(converted_score) == expected_level
    assert rubric.get_level(rubric.round_score(converted_score)) == expected_level
    assert rubric.convert_piecewise(converted_score, DEFAULT_RUBRIC) == pytest.approx(raw_score)


def test_piecewise_conversion_is_linear_if_level_counts_differ():
    rubric = Rubric.parse("0-10", levels="及格=6，不及格=0")
    converted_scores = DEFAULT_RUBRIC.convert_piecewise([1, 1.25], rubric)
    assert list(map(rubric.get_level, converted_scores)) == ["不及格", "及格"]


def test_conversion_is_linear_whatever_the_levels():
    assert list(DEFAULT_RUBRIC.convert_scores([0, 0.5, 1, 2], PERCENT_RUBRIC)) == [0, 25, 50, 100]
    assert PERCENT_RUBRIC.convert_scores(50, Rubric.parse("1-9")) == 5
