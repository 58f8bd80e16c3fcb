import numpy as np
import pytest

from interp_scorer.data.rubric import DEFAULT_RUBRIC
from interp_scorer.data.scores import INDICATOR_NAMES
from interp_scorer.export.item_statistics import compute_item_statistics, find_item_faults
from tests.unit.review.score_rows import create_items, create_scores


@pytest.mark.parametrize(
    ("marks", "status", "flags", "expected"),
    [
        ([0, 0], "scored", "", "Everyone scored 0. Check"),
        ([0, 0.25, 0, 0.25], "scored", "", "Scores are very low"),
        ([2, 2, 2], "scored", "", "Everyone scored 2, so"),
        ([2, 1.5, 1, 0.5], "scored", "", "Stronger candidates scored lower"),
        ([0.5, 1], "review", "noisy", "Most responses are queued (2 of 2)"),
        ([None, None], "failed", "unreadable", "Most responses are missing"),
        ([], "scored", "", "Nobody answered"),
        ([None, None], "failed", "examiner_only", ""),
        ([0.5, 1, 1, 2], "scored", "", ""),
    ],
)
def test_faulty_item_is_found_in_a_small_cohort(marks, status, flags, expected):
    rows = [
        {"candidate": str(index), "item": item_id, "score": 0.5 + index / 2}
        for index in range(len(marks) or 2)
        for item_id in "012"
    ] + [
        {"candidate": str(index), "item": "3", "score": mark, "status": status, "flags": flags}
        for index, mark in enumerate(marks)
    ]
    scores = create_scores(rows).assign(**dict.fromkeys(INDICATOR_NAMES, np.nan))
    statistics = compute_item_statistics(scores, DEFAULT_RUBRIC)
    faults = find_item_faults(scores, statistics, create_items([1] * 4), DEFAULT_RUBRIC)
    signs = [(item.id, sign[: len(expected)]) for item in faults for sign in faults[item]]
    assert signs == ([("3", expected)] if expected else [])
