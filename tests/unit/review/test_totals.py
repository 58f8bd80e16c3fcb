import random

import pandas as pd
import pytest

from interp_scorer.data.session import Candidate
from interp_scorer.review.pass_rule import PassRule
from interp_scorer.review.totals import CandidateTotals
from tests.unit.review.score_rows import build_totals, create_items, create_scores

ITEMS = create_items([1, 3])


def create_totals(rows, items=ITEMS, roster=()):
    columns = ("candidate", "item", "status", "score", "file", "flags")
    scores = create_scores(dict(zip(columns, row, strict=False)) for row in rows)
    return scores, CandidateTotals(scores, items, roster=roster, rule=PassRule(1))


def build_table(rows, items=ITEMS):
    return create_totals(rows, items)[1].table.set_index("candidate")


def test_total_is_weighted_and_uses_the_better_of_two_responses():
    rows = [("a", "0", "scored", 2), *[("a", "1", "scored", mark) for mark in (1, 0)]]
    total = build_table(rows).loc["a", ["total", "out_of", "score", "level", "passed"]]
    assert total.tolist() == [5, 8, 1.25, "B", "yes"]


@pytest.mark.parametrize(
    ("status", "flags", "expected"),
    [
        ("review", "noisy", "queued for review: 1"),
        ("failed", "unreadable", "could not be scored: 1"),
        ("missing", "no_response", "no answer found: 1"),
        ("failed", "examiner_only", "awaiting an examiner's mark: 1"),
        ("review", "examiner_only;second_mark_needed", "awaiting a second examiner: 1"),
        ("review", "examiners_disagree;noisy", "awaiting a third examiner: 1"),
    ],
)
def test_pass_is_undecided_while_a_response_is_pending(status, flags, expected):
    _, totals = create_totals([("a", "0", "scored", 2), ("a", "1", status, 2, "", flags)])
    total = totals["a", ""]
    assert (total.status, total.passed) == ("provisional", "")
    assert total.describe_blockers() == [expected]


@pytest.mark.parametrize(
    ("items", "expected"),
    [(ITEMS, ["provisional", "complete"]), (create_items([1, 3, 1]), ["provisional"] * 2)],
)
def test_unmatched_file_blocks_totals_until_it_is_dismissed(items, expected):
    rows = [(name, item_id, "scored", 2) for name in "ab" for item_id in "01"]
    scores, totals = create_totals([*rows, ("", "", "failed", None, "a_0 (2).wav")], items)
    assert list(totals.table["status"]) == expected
    assert totals["a", ""].blockers[0].row_index == 4
    for status, expected_statuses in (("scored", ["complete"] * 2), ("failed", expected)):
        scores.loc[4, "status"] = status
        totals.update_rows([4])
        assert list(totals.table["status"]) == expected_statuses


@pytest.mark.parametrize("file", ["007(2).wav", "007（2）.wav", "007张三 (2).wav", "张三007.wav"])
def test_unmatched_file_blocks_the_id_beside_a_bracket_or_a_chinese_name(file):
    rows = [(name, item_id, "scored", 2) for name in ("007", "2") for item_id in "01"]
    table = build_table([*rows, ("", "", "failed", None, file)], ITEMS)
    assert list(table["status"]) == ["provisional", "complete"]


def test_item_bank_total_is_provisional_with_too_few_responses_or_unmatched_file():
    draws = {"a": "01", "b": "23", "c": "4", "d-1": "45"}
    rows = [(name, item_id, "scored", 2) for name, draw in draws.items() for item_id in draw]
    table = build_table([*rows, ("", "", "failed", None, "d-1_5 (2).wav")], create_items([1] * 6))
    assert list(table["status"] == "complete") == [True, True, False, False]


def test_out_of_has_no_floating_point_residue():
    table = build_totals([[2, 2]], create_items([0.1, 0.2])).table
    assert table.loc[0, ["total", "out_of"]].tolist() == [0.6, 0.6]


def test_updated_totals_equal_rebuilt_ones():
    rng, roster = random.Random(0), [Candidate("a", "安"), Candidate("x", absent=True)]
    rows = [(name, item_id, "missing", None) for name in "abc" for item_id in "01"]
    scores, totals = create_totals(rows, roster=roster)
    for _ in range(20):
        indices = rng.sample(range(len(rows)), rng.randint(1, 3))
        scores.loc[indices, ["status", "score"]] = "scored", rng.randint(0, 16) / 8
        totals.update_rows(indices)
        expected = CandidateTotals(scores, ITEMS, roster=roster, rule=PassRule(1))
        pd.testing.assert_frame_equal(totals.table, expected.table)
