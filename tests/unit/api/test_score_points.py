"""An item sheet's points give totals out of their sum, on any scale."""

import pandas as pd
import pytest

from interp_scorer import Rubric


def test_points_are_independent_of_scale_and_pass_mark_is_on_the_scale(exam):
    exam.add_recording("002_Q2", "002_Q2")
    path = exam.directory / "items.csv"
    items = pd.read_csv(path, dtype=str)
    items.assign(分值="7分").to_csv(path, index=False)
    exam.score(allow_recognition=True, pass_mark=1)
    totals = exam.enter_marks("001,Q1,0.5\n001,Q2,1.5").candidates.iloc[0]
    assert totals[["total", "out_of", "score", "passed"]].tolist() == [7, 14, 1, "yes"]

    exam.score(rubric=Rubric.parse("0-100"), pass_mark=50)
    totals = exam.score(review_share=0.5).candidates.iloc[0]
    assert totals[["total", "score", "passed"]].tolist() == [7, 50, "yes"]
    assert totals["out_of"] == pytest.approx(14)
