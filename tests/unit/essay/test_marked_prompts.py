"""Reading marks, and inferring each prompt's rubric from them."""

import numpy as np
import pandas as pd
import pytest

from interp_scorer.errors import InputError
from interp_scorer.essay.marked_prompts import read_marked_prompts


def read_scales(path, scale=None, step=None):
    prompts = read_marked_prompts(path, scale, step)
    return [(prompt.rubric.scale, prompt.rubric.step) for prompt in prompts]


def build_table(**columns):
    return pd.DataFrame({"id": range(len(columns["mark"])), "essay": "An essay."} | columns)


def test_scale_comes_from_cell_then_argument_then_marks(essays, write_table):
    table = essays.sort_values("id")
    assert read_scales(write_table(table)) == [("1-6", 1), ("0-10", 0.5)]
    assert read_scales(write_table(table), "0-20", 1) == [("0-20", 1)] * 2
    table = table.assign(scale=np.where(table["id"] == "A01", "0-9", ""))
    assert read_scales(write_table(table)) == [("0-9", 1), ("0-10", 0.5)]
    assert read_scales(write_table(table), "0-20", 1) == [("0-9", 1), ("0-20", 1)]


def test_mistyped_mark_does_not_widen_the_scale(garden_essays, write_table):
    marks = garden_essays["mark"].mask(garden_essays["id"] == "A07", 44)
    path = write_table(garden_essays.assign(mark=marks))
    with pytest.raises(InputError, match="id A07: 44"):
        read_scales(path)
    assert len(read_marked_prompts(path, "1-6", None)[0].essays) == 35


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"mark": [60, 65, 90, 75] * 4}, ("60-90", 5)),
        ({"mark": [0, *[65, 71, 90] * 5]}, ("0-90", 1)),
        ({"mark": [1, 2.33, 4.67, 6.33] * 4}, ("1-6.33333", 1 / 3)),
        ({"mark": [*[1, 2, 3] * 5, 2.47], "essay": [*["Text"] * 15, ""]}, ("1-3", 1)),
        ({"mark": [1, 2, 3, 3] * 12, "id": sorted([*range(24)] * 2)}, ("1-3", 0.5)),
        ({"mark": [2, 7, 12] * 5, "mark_1": [1, 3, 6] * 5, "mark_2": [1, 4, 6] * 5}, ("2-12", 5)),
    ],
)
def test_scale_and_step_are_inferred_from_marks(write_table, columns, expected):
    assert read_scales(write_table(build_table(**columns))) == [expected]


@pytest.mark.parametrize("marks", [[99, 99, *[1, 3, 6] * 11], [8, *[65, 70, 90] * 5]])
def test_outlying_marks_are_rejected(write_table, marks):
    with pytest.raises(InputError, match="far from the rest"):
        read_scales(write_table(build_table(mark=marks)))


def test_zero_of_absent_candidate_is_excluded(write_table):
    path = write_table(build_table(mark=[0, *[1, 2, 3] * 5], 备注=["缺考", *[""] * 15]))
    assert len(read_marked_prompts(path, None, None)[0].essays) == 15


def test_prompt_with_too_few_essays_is_rejected(write_table):
    with pytest.raises(InputError, match=r"9 usable marked essay\(s\) are too few"):
        read_scales(write_table(build_table(mark=[1, 2, 3] * 3)))


def test_markup_is_removed_and_essay_past_the_limit_costs_only_its_row(write_table, caplog):
    table = build_table(mark=[1, 2] * 7, essay=["word " * 60_000, *["<p>An essay.</p>"] * 13])
    [prompt] = read_marked_prompts(write_table(table), None, None)
    assert [essay.text for essay in prompt.essays] == ["An essay."] * 13
    assert "row 2: the essay is past the limit" in caplog.text
