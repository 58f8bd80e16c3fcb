import numpy as np
import pandas as pd
import pytest

from interp_scorer.errors import InputError
from interp_scorer.evaluation.pairing import pair_marks
from interp_scorer.io.marked_table import MarkedResponse
from interp_scorer.io.tables import TableRow


def create_run(*rows):
    run = pd.DataFrame(rows, columns=["candidate", "raw_score"])
    return run.assign(form="", item="Q1", file="", transcript="")


def create_mark(candidate_id, mark=1.0):
    row = TableRow(f"row of {candidate_id}", {"candidate": candidate_id, "item": "q1"})
    return MarkedResponse(row, mark, (mark,), {})


def test_higher_scored_duplicate_is_paired():
    paired_marks, _ = pair_marks(create_run(("1", 0.5), ("1", 1.5), ("1", 1)), [create_mark("1")])
    assert list(paired_marks) == [1]


def test_id_without_leading_zeros_must_be_unambiguous():
    run = create_run(("07", 1), ("007", 1))
    assert list(pair_marks(run, [create_mark("007")])[0]) == [1]
    with pytest.raises(InputError, match="row of 7: fits several responses"):
        pair_marks(run, [create_mark("7")])


def test_rows_for_one_response_are_merged_as_raters():
    paired_marks, _ = pair_marks(create_run(("=1", 1)), [create_mark("=1"), create_mark("'=1", 2)])
    assert (paired_marks[0].mark, paired_marks[0].ratings) == (1.5, (1, 2))


def test_unmatched_and_unscored_marks_are_reported():
    run = create_run(("1", 1), ("2", np.nan))
    paired_marks, notices = pair_marks(run, [create_mark(name) for name in "123"])
    assert list(paired_marks) == [0]
    assert [notice.kind for notice in notices] == ["unmatched", "unscored"]
