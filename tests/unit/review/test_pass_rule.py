import random
from fractions import Fraction

import pytest

from interp_scorer.data.rubric import DEFAULT_RUBRIC, Rubric
from interp_scorer.review.pass_rule import PassRule
from tests.unit.review.score_rows import build_totals, create_items

PERCENT_RUBRIC = Rubric.parse("0-100", 1, "pass=60,fail=0")
DECIMAL_RUBRIC = Rubric.parse("0-1", 0.1, "pass=0.7,fail=0")
RESULT_COLUMNS = ["total", "score", "level", "passed"]


@pytest.mark.parametrize(
    ("marks", "weights", "rubric", "pass_mark", "expected"),
    [
        ([0.5, 1.75, 0.5], [1, 1, 1], DEFAULT_RUBRIC, 1, [2.75, 0.916, "C", "no"]),
        ([0.5, 2, 0.5], [1, 1, 1], DEFAULT_RUBRIC, 1, [3, 1, "B", "yes"]),
        ([0.75, 2, 0.5], [1, 1, 1], DEFAULT_RUBRIC, 1, [3.25, 1, "B", "yes"]),
        ([59, 60], [1, 1], PERCENT_RUBRIC, 60, [119, 59.5, "fail", "no"]),
        ([0.75, 1], [0.001, 0.999], DEFAULT_RUBRIC, 1, [0.999, 0.999, "C", "no"]),
        ([0.7, 0.7, 0.7], [1, 1, 1], DECIMAL_RUBRIC, 0.7, [2.1, 0.7, "pass", "yes"]),
        ([2, 0.5], [0.333333333333333, 0.666666666666667], DEFAULT_RUBRIC, 1, [1, 1, "B", "yes"]),
        ([1, 0], [1, 0], DEFAULT_RUBRIC, 1, [1, 1, "B", "yes"]),
    ],
)
def test_pass_is_decided_on_the_unrounded_mean(marks, weights, rubric, pass_mark, expected):
    table = build_totals([marks], create_items(weights), PassRule(pass_mark), rubric).table
    assert table.loc[0, RESULT_COLUMNS].tolist() == expected


@pytest.mark.parametrize("denominator", [1, 9, 10])
def test_pass_equals_rational_arithmetic_and_agrees_with_score_and_level(denominator):
    rng = random.Random(denominator)
    weights = [Fraction(rng.randint(1, 7), denominator) for _ in range(4)]
    cohort = [[Fraction(rng.randint(5, 9), 10) for _ in weights] for _ in range(300)]
    expected = [
        sum(weight * (mark - Fraction(7, 10)) for weight, mark in zip(weights, marks, strict=True))
        >= 0
        for marks in cohort
    ]
    table = build_totals(cohort, create_items(weights), PassRule(0.7), DECIMAL_RUBRIC).table
    assert list(table["passed"] == "yes") == expected
    assert list(table["score"] >= 0.7) == list(table["level"] == "pass") == expected


def test_only_a_total_finalized_at_the_pass_mark_stays_there():
    finalized_scores = {("000", ""): 1.0, ("001", ""): 0.916}
    cohort, items = [[0.5, 1.75, 0.5]] * 2, create_items([1, 1, 1])
    table = build_totals(cohort, items, PassRule(1), finalized_scores=finalized_scores).table
    assert table[["score", "passed"]].to_numpy().tolist() == [[1, "yes"], [0.916, "no"]]


@pytest.mark.parametrize("seed", range(24))
def test_every_rule_equals_rational_arithmetic_and_agrees_with_the_figures_shown(seed):
    rng = random.Random(seed)
    maximum, step = rng.choice([(2, Fraction(1, 4)), (1, Fraction(1, 10)), (3, Fraction(1, 2))])
    points = [Fraction(rng.randint(1, 9), rng.choice([1, 3, 10])) for _ in range(4)]
    # The mean of two examiners may be half of a step.
    marks = [index * step / 2 for index in range(int(2 * maximum / step) + 1)]
    cohort = [rng.choices(marks[len(marks) // 3 :], k=4) for _ in range(60)]
    earned = [[p * mark / maximum for p, mark in zip(points, row, strict=True)] for row in cohort]
    pass_total = round(sum(earned[0]), 3)  # on, or just beside, a candidate's total
    section_share = sum(earned[1][:2]) / sum(points[:2])
    oracles = {
        "pass_total": [sum(row) >= pass_total for row in earned],
        "section_minimums": [sum(row[:2]) >= section_share * sum(points[:2]) for row in earned],
        "pass_count": [sum(3 * mark >= 2 * maximum for mark in row) >= 2 for row in cohort],
    }
    thresholds = {
        "pass_total": float(pass_total),
        "section_minimums": {"a": f"{section_share.numerator}/{section_share.denominator}"},
        "pass_count": "40%",
    }
    names = sorted(rng.sample(list(oracles), rng.randint(1, 3)), key=list(oracles).index)
    rule = PassRule(item_pass_mark="2/3", **{name: thresholds[name] for name in names})
    items = create_items([float(p) / maximum for p in points], "AABB")
    totals = build_totals(cohort, items, rule, Rubric.parse(f"0-{maximum}", float(step)))

    for index, total in enumerate(totals):
        expected = [oracles[name][index] for name in names]
        assert [check.is_met for check in total.checks] == expected
        assert total.passed == ("yes" if all(expected) else "no")
        assert total.total == pytest.approx(float(sum(earned[index])), abs=0.0015)
        if "pass_total" in names:
            assert (total.total >= float(pass_total)) == oracles["pass_total"][index]
        if "section_minimums" in names:
            is_met = total.section_totals["A"] >= float(round(sum(earned[1][:2]), 3))
            assert is_met == oracles["section_minimums"][index]


def test_score_and_level_do_not_round_up_to_the_pass_total():
    cohort, items = [[59, 60], [60, 60]], create_items([0.05, 0.05])
    table = build_totals(cohort, items, PassRule(pass_total=6.0), PERCENT_RUBRIC).table
    assert table[RESULT_COLUMNS].to_numpy().tolist() == [
        [5.95, 59.5, "fail", "no"],
        [6, 60, "pass", "yes"],
    ]


def test_count_ignores_items_of_weight_zero():
    rule = PassRule(pass_count=2.0, item_pass_mark="2/3")
    totals = build_totals([[2, 1.375, 1.25], [0, 1.375, 1.5]], create_items([0, 1, 1]), rule)
    assert list(totals.table["passed"]) == ["no", "yes"]
    assert totals.describe_rule("") == "at least 2 of 2 items with 2/3 of their marks"


@pytest.mark.parametrize(
    "rule",
    [
        PassRule(pass_total=4.0),
        PassRule(pass_total="60%"),
        PassRule(section_minimums={"A": 1.0}),
        PassRule(pass_count=2.0, item_pass_mark=1.0),
    ],
)
def test_item_that_nobody_answered_leaves_point_rules_undecided(rule):
    totals = build_totals([[2, 2], [0, 0]], create_items([1, 1, 1, 0], "AABB"), rule)
    assert [total.passed for total in totals] == ["", ""]
    expected = ["the pass rule counts items that nobody answered: 2"]
    assert totals["000", ""].describe_blockers() == expected


@pytest.mark.parametrize(
    ("weights", "pass_total", "expected"),
    [
        ([1, 1, 1, 1], 3.0, ["yes", "no", "yes"]),
        ([1, 1, 1, 2], 3.0, ["yes", "no", ""]),  # the last draw is worth more
        ([1, 1, 1, 2], "75%", ["yes", "no", "yes"]),
        ([1, 2, 3, 4], 3.0, ["", "", ""]),  # no size is usual
        ([1, 1, 1, 1], 5.0, ["", "", ""]),  # no draw is worth as much
    ],
)
def test_bank_draw_is_decided_only_if_it_fits_the_rule(weights, pass_total, expected):
    cohort = [[2, 1], [None, 1, 1], [None, None, 2, 2]]
    totals = build_totals(cohort, create_items(weights), PassRule(pass_total=pass_total))
    assert [total.passed for total in totals] == expected
