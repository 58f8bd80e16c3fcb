"""A prompt's range and step: as specified, or else inferred from its marks."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from interp_scorer.data.arrays import Float64Array
from interp_scorer.data.rubric import Rubric, parse_scale
from interp_scorer.errors import InputError, format_truncated_list
from interp_scorer.io.marked_table import parse_row_marks
from interp_scorer.io.tables import TableRow
from interp_scorer.messages import Message

MAX_SCORE_LEVELS = 8
CANDIDATE_STEPS = (5, 1, 1 / 2, 1 / 3, 1 / 4, 1 / 6, 1 / 10, 1 / 100)
ROUNDING_TOLERANCE = 0.006  # allows for a third that is typed to two decimal places
MAX_OUTLIER_FRACTION = 0.1  # of the marks, at each end
MIN_OUTLIER_GAP = 2

_EXCEL_DATE = re.compile(r"\d{4}-|\d-\w{3}$(?<!\d)|月")


def create_essay_rubric(minimum: float, maximum: float, step: float) -> Rubric:
    """Make each score a level if there are up to `MAX_SCORE_LEVELS`, and otherwise each quarter."""
    span = maximum - minimum
    step_count = round(span / step) if step > 0 and math.isfinite(step) else 0
    if step_count < MAX_SCORE_LEVELS:
        scores = [round(minimum + index * step, 9) for index in range(step_count, -1, -1)]
        levels = [(f"{score:g}", score) for score in scores]
    else:
        levels = [(name, minimum + span * (3 - index) / 4) for index, name in enumerate("ABCD")]
    return Rubric(maximum, step, tuple(levels), minimum)


def infer_rubric(rows: Sequence[TableRow], scale: str | None, step: float | None) -> Rubric:
    """Return the rubric of one prompt's `rows`.

    Their `scale` and `step` cells take precedence, then the arguments, and last the marks.
    """
    scale = _get_unique_cell(rows, "scale") or scale
    if _get_unique_cell(rows, "step"):
        step = next(row.get_number("step") for row in rows if row["step"])

    marks_by_id: dict[str, list[float]] = defaultdict(list)
    for row in rows:
        if marks := [mark for mark in parse_row_marks(row) if mark >= 0]:
            marks_by_id[row["id"]] += marks
    mean_marks = np.array([fmean(marks) for marks in marks_by_id.values()])
    if len(set(mean_marks)) < 2:
        raise InputError(
            t"Training needs a mark column (or mark_1, mark_2, ...), with marks that differ"
        )

    if scale and _EXCEL_DATE.search(scale):
        raise InputError(t"Excel has made a date of the scale: {scale}. Type it as in 1 to 6")
    if scale:
        minimum, maximum = parse_scale(scale)
    else:
        _check_outliers(marks_by_id)
        minimum = min(map(min, marks_by_id.values()))
        maximum = max(map(max, marks_by_id.values()))

    if step is None:
        essay_ids = {row["id"] for row in rows if row["essay"]}  # excludes a row of averages
        has_essay = np.isin(list(marks_by_id), list(essay_ids))
        is_in_range = (minimum <= mean_marks) & (mean_marks <= maximum)
        step = _infer_step(minimum, maximum, mean_marks[has_essay & is_in_range])
    if not scale and step > 0:  # so that 6.33 is on a scale of thirds
        step_count = math.ceil((maximum - minimum - ROUNDING_TOLERANCE) / step)
        maximum = round(minimum + step * step_count, 9)
    return create_essay_rubric(minimum, maximum, step)


def _infer_step(minimum: float, maximum: float, marks: Float64Array) -> float:
    """Return the largest candidate step on which `maximum` and all of `marks` lie."""
    offsets = np.r_[maximum, marks] - minimum
    for step in CANDIDATE_STEPS:
        rounding_errors = abs((offsets + step / 2) % step - step / 2)
        if not (rounding_errors > ROUNDING_TOLERANCE).any():
            return step
    return CANDIDATE_STEPS[-1]


def _get_unique_cell(rows: Sequence[TableRow], column: str) -> str:
    """Return the one value that `rows` have in `column`, or "" if they have none."""
    values = list(dict.fromkeys(row[column] for row in rows if row[column]))
    if len(values) > 1:
        raise InputError(t"One prompt has more than one {column}: {format_truncated_list(values)}")
    return values[0] if values else ""


def _check_outliers(marks_by_id: Mapping[str, Sequence[float]]) -> None:
    """Reject a 44 typed for a 4, or a 99 for an absence, which would widen the inferred range.

    The accepted range starts without the extreme marks, and extends to each next mark unless the
    gap is wider than the range itself. A zero is never an outlier, since it may be intended.
    """
    sorted_marks = np.sort([mark for marks in marks_by_id.values() for mark in marks])
    trim_count = max(int(MAX_OUTLIER_FRACTION * len(sorted_marks)), 1)
    low, high = sorted_marks[trim_count], sorted_marks[-1 - trim_count]
    distinct_marks = np.unique(sorted_marks)
    for mark in distinct_marks[distinct_marks > high]:
        if mark - high <= max(high - low, MIN_OUTLIER_GAP):
            high = mark
    for mark in distinct_marks[distinct_marks < low][::-1]:
        if low - mark <= max(high - low, MIN_OUTLIER_GAP):
            low = mark
    outliers = [
        Message(t"id {essay_id}: {mark:g}")
        for essay_id, marks in marks_by_id.items()
        for mark in marks
        if mark != 0 and not low <= mark <= high
    ]
    if outliers and high > low:
        raise InputError(
            t"Some marks are far from the rest. Correct them, or give the range with `scale`",
            *outliers,
        )
