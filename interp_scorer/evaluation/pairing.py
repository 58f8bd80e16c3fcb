"""Pairing the rows of a marked table with the scored responses of a run."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

import pandas as pd

from interp_scorer.data.items import normalize_id
from interp_scorer.errors import InputError, format_truncated_list, map_collecting_errors
from interp_scorer.evaluation.validity import Notice
from interp_scorer.io.marked_table import MarkedResponse
from interp_scorer.io.tables import TableRow
from interp_scorer.messages import Message


def pair_marks(
    run: pd.DataFrame, marked_responses: Sequence[MarkedResponse]
) -> tuple[dict[int, MarkedResponse], list[Notice]]:
    """Return the marks keyed by their index in `run`, and notices about those that are excluded.

    If a candidate has two responses to an item, the one with the higher score is paired. Raises
    `InputError` if a mark matches several responses, or if no mark matches a scored one.
    """
    rows = [marked.row for marked in marked_responses]
    indices = map_collecting_errors(_ResponseIndex(run).find_response, rows)
    marks_by_index: dict[int, list[MarkedResponse]] = defaultdict(list)
    unmatched_locations = []
    for marked, index in zip(marked_responses, indices, strict=True):
        if index is None:
            unmatched_locations.append(marked.row.location)
        else:
            marks_by_index[index].append(marked)
    paired_marks = {
        index: marks[0] if len(marks) == 1 else _merge_marks(marks, run.loc[index])
        for index, marks in marks_by_index.items()
        if pd.notna(run.at[index, "raw_score"])
    }
    notices = []
    if unmatched_locations:
        text = Message(
            t"{len(unmatched_locations)} mark(s) fit no response in the run: "
            t"{format_truncated_list(unmatched_locations)}."
        )
        notices.append(Notice("unmatched", text))
    if unscored_count := len(marks_by_index) - len(paired_marks):
        text = Message(
            t"{unscored_count} marked response(s) failed or are missing in the run, and are left "
            t"out."
        )
        notices.append(Notice("unscored", text))
    if not paired_marks:
        raise InputError(
            t"No mark belongs to a scored response", *(notice.text for notice in notices)
        )
    return dict(sorted(paired_marks.items())), notices


class _ResponseIndex:
    """Looks up a run's responses by IDs that a spreadsheet may have changed."""

    def __init__(self, run: pd.DataFrame) -> None:
        # By normalized candidate and item IDs, then by exact candidate ID and normalized form.
        self._indices: dict[tuple[str, str], dict[tuple[str, str], int]] = defaultdict(dict)
        # In ascending order, the higher of two duplicate responses overwrites the lower.
        sorted_run = run.sort_values("raw_score", na_position="first", kind="stable")
        for index, candidate, form, item in sorted_run[["candidate", "form", "item"]].itertuples():
            key = normalize_id(candidate), normalize_id(item)
            self._indices[key][candidate, normalize_id(form)] = index

    def find_response(self, row: TableRow) -> int | None:
        """Return the index of the response that `row` marks, or None if there is none."""
        candidate_id, item_id = row["candidate"], normalize_id(row["item"])
        unescaped_id = candidate_id.removeprefix("'")  # see `io.csv_writer.encode_csv`
        indices = self._indices.get((normalize_id(candidate_id), item_id))
        indices = indices or self._indices.get((normalize_id(unescaped_id), item_id), {})
        matches = [
            (candidate, index)
            for (candidate, form), index in indices.items()
            if not row["form"] or form in ("", normalize_id(row["form"]))
        ]
        # An exact ID has priority. Others are accepted because Excel saves 007 as 7.
        exact_indices = [index for candidate, index in matches if candidate == candidate_id]
        best_indices = exact_indices or [index for _, index in matches]
        if len(best_indices) > 1:
            raise InputError(
                t"{row.location}: fits several responses. Give the exact id, and the form"
            )
        return best_indices[0] if best_indices else None


def _merge_marks(marks: list[MarkedResponse], response: pd.Series) -> MarkedResponse:
    """Treat `marks` as several raters', except those that name another file or transcript."""
    for column in ("file", "transcript"):
        marks = [marked for marked in marks if marked.row[column] == response[column]] or marks
    return MarkedResponse(
        row=marks[0].row,
        mark=fmean(marked.mark for marked in marks),
        ratings=tuple(rating for marked in marks for rating in marked.ratings),
        indicators=marks[0].indicators,
    )
