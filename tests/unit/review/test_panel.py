import pytest

from interp_scorer.data.ratings import HumanRating, RatingRole
from interp_scorer.data.responses import ResponseKey
from interp_scorer.data.rubric import DEFAULT_RUBRIC, Rubric
from interp_scorer.data.scores import MachineScore
from interp_scorer.review.final_score import FinalScore
from interp_scorer.review.panel import get_tolerance, resolve_panel
from interp_scorer.storage.records import ResponseRecord

KEY = ResponseKey("001", "", "Q1")
ROLES = {"!": RatingRole.OVERRULING, "3": RatingRole.ADJUDICATION, "-": RatingRole.REPLACEMENT}


def create_rating(examiner, mark, role="", **fields):
    fields = {"rubric": DEFAULT_RUBRIC, "role": ROLES.get(role, RatingRole.INDEPENDENT)} | fields
    return HumanRating(KEY, "v", mark, examiner=examiner, **fields)


def resolve_ratings(ratings, rubric=DEFAULT_RUBRIC, mark_tolerance=None):
    final_score = FinalScore(ResponseRecord(KEY, ""), MachineScore(1.0), set())
    final_score.panel = resolve_panel(
        ratings,
        lambda rating: final_score.convert_mark(rating, rubric),
        rubric,
        get_tolerance(mark_tolerance, rubric),
    )
    return final_score


@pytest.mark.parametrize(
    ("marks", "expected_score", "expected_examiners", "is_disputed"),
    [
        ([("Wu", 1), ("Li", 1.5)], 1.25, "Wu; Li", False),
        ([("Wu", 1), ("Li", 1.75)], 1.375, "Wu; Li", True),
        ([("Wu Yi", 0), ("ＷＵ\u3000ｙｉ", 2), ("wuyi", 1)], 1, "wuyi", False),
        ([("Wu", 0), ("Li", 2), ("Wu", 1.5)], 1.75, "Wu; Li", False),
        ([("Wu", 0), ("Li", 2), ("Ma", 0.75, "3")], 0.75, "Wu; Li; Ma", False),
        ([("Wu", 0.5), ("Li", 1.5), ("Ma", 2, "3")], 1.5, "Wu; Li; Ma", False),
        ([("Wu", 0), ("Li", 2), ("Ma", 2, "3"), ("Wu", 1.5)], 2, "Wu; Li; Ma", False),
        ([("Wu", 1), ("Li", 1.5), ("Ma", 0)], 1.25, "Wu; Li", False),
        ([("Wu", 0), ("Li", 2), ("Ma", 0.5, "!"), ("He", 2)], 0.5, "Ma", False),
        ([("Wu", 0, "-"), ("Li", 2, "-")], 2, "Li", False),
        ([("Wu", 0, "-"), ("Li", 2, "-"), ("Ma", 1.5)], 1.75, "Li; Ma", False),
    ],
)
def test_rule_combines_marks(marks, expected_score, expected_examiners, is_disputed):
    final_score = resolve_ratings([create_rating(*fields) for fields in marks])
    assert final_score.get_score(DEFAULT_RUBRIC) == expected_score
    assert final_score.examiners == expected_examiners
    assert final_score.panel.is_disputed == is_disputed


def test_mean_between_two_steps_is_not_rounded_up_to_a_pass():
    rubric = Rubric.parse("0-100", 1, "pass=60,fail=0")
    ratings = [create_rating("Wu", 59, rubric=rubric), create_rating("Li", 60, rubric=rubric)]
    final_score = resolve_ratings(ratings, rubric)
    assert (final_score.get_score(rubric), final_score.get_level(rubric)) == (59.5, "fail")


def test_tolerance_applies_on_the_scale_of_the_run():
    rubric = Rubric.parse("0-100")
    ratings = [create_rating("Wu", 1), create_rating("Li", 60, rubric=rubric)]
    assert resolve_ratings(ratings, rubric, mark_tolerance=10).get_score(rubric) == 55
    assert not resolve_ratings(ratings, rubric, mark_tolerance=10).panel.is_disputed
    assert resolve_ratings(ratings, rubric, mark_tolerance=0).panel.is_disputed


@pytest.mark.parametrize("role", ["", "!", "-"])
def test_confirmation_keeps_the_reason_even_on_another_scale(role):
    rubric = Rubric.parse("0-100")
    ratings = [create_rating("Wu", 1.5, reason="Why"), create_rating("Wu", 75, role, rubric=rubric)]
    assert resolve_ratings(ratings, rubric).comments == ["Why"]


def test_reason_of_an_outvoted_mark_is_not_printed():
    ratings = [
        create_rating("Wu", 0, reason="Nothing right"),
        create_rating("Li", 2, reason="Complete"),
        create_rating("Ma", 2, "3", reason="Wu is harsh", is_reason_printed=False),
    ]
    assert resolve_ratings(ratings).comments == ["Complete"]
