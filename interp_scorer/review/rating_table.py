"""Read a table of examiners' marks, such as a completed `queue.csv`, as ratings of a run."""

import logging
import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from interp_scorer.data.items import normalize_id
from interp_scorer.data.ratings import HumanRating, normalize_examiner
from interp_scorer.data.rubric import Rubric
from interp_scorer.errors import InputError, format_truncated_list, map_collecting_errors
from interp_scorer.io.csv_writer import unescape_formula
from interp_scorer.io.marked_table import (
    FORMULA_TOLERANCE,
    MARKED_TABLE_COLUMNS,
    RATER_COLUMNS,
    parse_mark,
)
from interp_scorer.io.responses import check_candidate_id
from interp_scorer.io.tables import TableRow, read_table
from interp_scorer.messages import Message
from interp_scorer.review.final_score import FinalScore
from interp_scorer.review.queue import format_scale_cell

logger = logging.getLogger(__name__)

_UNUSED_COLUMNS = {  # of the queue, with their headers in a Chinese workbook
    "start": ("开始",),
    "end": ("结束",),
    "channel": ("声道",),
    "status": ("状态",),
    "flags": ("标记",),
    "note": ("说明",),
    "doubt": ("存疑度",),
    "score": ("机评分",),
    "transcript": ("转写文本",),
}
RATING_COLUMNS = {
    **_UNUSED_COLUMNS,
    **{name: MARKED_TABLE_COLUMNS[name] for name in ("candidate", "form", "item", "file")},
    **{name: MARKED_TABLE_COLUMNS[name] for name in RATER_COLUMNS},
    "mark": (*MARKED_TABLE_COLUMNS["mark"], "考官评分"),
    "version": ("作答版本",),
    "scale": ("分数范围",),
    "examiner": ("rater", "marker", "考官", "评分员"),
    "reason": ("理由", "备注"),
    "reason_printed": ("理由印给考生",),
}


@dataclass(frozen=True)
class ImportedRating:
    rating: HumanRating
    row: TableRow
    is_rater_column: bool  # from mark_1, mark_2 and so on, which are independent marks
    is_examiner_named: bool  # false for the login name, or for a list of names
    is_reason_printed: bool | None  # None unless the row says


def read_rating_rows(path: Path) -> list[TableRow]:
    """Return the rows that have a mark. Raises `InputError` if there are none."""
    unchecked_columns = (*_UNUSED_COLUMNS, *RATER_COLUMNS, "scale")
    read_rows = partial(read_table, path, RATING_COLUMNS, unchecked_columns=unchecked_columns)
    try:
        rows = read_rows(required=("candidate", "item", "mark"))
    except InputError as error:
        try:
            rows = read_rows(required=("candidate", "item", RATER_COLUMNS[0]))
        except InputError:
            raise error from None
    if "mark" in rows[0].cells:
        rows = _clear_name_columns(rows)
    mark_columns = ("mark", *RATER_COLUMNS)
    if not (marked_rows := [row for row in rows if any(row[name] for name in mark_columns)]):
        raise InputError(t"{path.name}: no row has a mark")
    return marked_rows


class RatingParser:
    """Matches rows to `final_scores`.

    A row that names no examiner gets `default_examiner`, or `login_name` if that is empty.
    """

    def __init__(
        self,
        final_scores: Sequence[FinalScore],
        rubric: Rubric,
        default_examiner: str,
        login_name: str,
    ) -> None:
        self._rubric = rubric
        self._default_examiner, self._login_name = default_examiner, login_name
        self.by_version = {score.record.version: score for score in final_scores}
        self._by_ids = defaultdict(list)
        for score in self.by_version.values():
            key = score.record.key
            self._by_ids[normalize_id(key.candidate), normalize_id(key.item)].append(score)

    def parse_rows(self, rows: Sequence[TableRow]) -> dict[str, list[ImportedRating]]:
        """Return each examiner's rating, by version. Raises `InputError` for any invalid row."""
        current_rows = [row for row in rows if not self._is_outdated(row)]
        if not current_rows:
            raise InputError(t"These marks are for another run, or for responses that have changed")
        _check_scale(current_rows, self._rubric)
        parsed: dict[str, dict[str, ImportedRating]] = defaultdict(dict)  # then by examiner

        def add_row(row: TableRow) -> None:
            for entry in self._parse_row(row):
                examiner = normalize_examiner(entry.rating.examiner)
                first = parsed[entry.rating.version].setdefault(examiner, entry)
                if first.rating.mark != entry.rating.mark:
                    raise InputError(
                        t"{row.location}: another mark for this response is in {first.row.location}"
                    )

        map_collecting_errors(add_row, current_rows)
        if locations := [row.location for row in rows if self._is_outdated(row)]:
            logger.warning(
                Message(
                    t"Left out {len(locations)} mark(s) whose response or item has changed "
                    t"since: {format_truncated_list(locations)}"
                )
            )
        entry_lists = {version: list(entries.values()) for version, entries in parsed.items()}
        _warn_about_unused_raters(entry_lists)
        return entry_lists

    def _is_outdated(self, row: TableRow) -> bool:
        return bool(row["version"]) and row["version"] not in self.by_version

    def _parse_row(self, row: TableRow) -> list[ImportedRating]:
        # Excel rounds long IDs but leaves the version intact, so the version takes precedence.
        scores = [self.by_version[row["version"]]] if row["version"] else self._match_ids(row)
        is_printed = row.get_boolean("reason_printed") if row["reason_printed"] else None
        return [
            ImportedRating(
                HumanRating(
                    key=score.record.key,
                    version=score.record.version,
                    mark=_parse_scale_mark(row, column, self._rubric),
                    rubric=self._rubric,
                    examiner=examiner or self._login_name,
                    reason=unescape_formula(row["reason"]),
                    machine_score=score.round_machine_score(self._rubric),
                ),
                row,
                is_rater_column=column != "mark",
                is_examiner_named=len(_split_names(examiner)) == 1,
                is_reason_printed=is_printed,
            )
            for score in scores
            for column, examiner in self._select_mark_columns(row, score).items()
        ]

    def _select_mark_columns(self, row: TableRow, score: FinalScore) -> dict[str, str]:
        """Return the examiner of each column to import.

        The raters' columns are used if `mark` is empty. They are also used if `examiner` has a name
        for each of them, unless `mark` was edited: it follows from neither them nor the run.
        """
        rater_columns = [name for name in RATER_COLUMNS if row[name]]
        examiner = unescape_formula(row["examiner"])
        has_names = len(names := _split_names(examiner)) == len(rater_columns)
        if row["mark"] and not (
            has_names
            and len(names) > 1
            and (_follows_raters(row) or _has_mark(row, score.get_mark(self._rubric)))
        ):
            return {"mark": examiner or self._default_examiner}
        return dict(
            zip(
                rater_columns,
                names if has_names else map(row.get_header, rater_columns),
                strict=True,
            )
        )

    def _match_ids(self, row: TableRow) -> list[FinalScore]:
        """Return the responses that `row` names. There are several only if one is duplicated."""
        check_candidate_id(row)
        candidate_id, form = row["candidate"].removeprefix("'"), normalize_id(row["form"])
        matches = self._by_ids.get((normalize_id(candidate_id), normalize_id(row["item"])), [])
        matches = [s for s in matches if form in ("", normalize_id(s.record.key.form))]
        matches = [s for s in matches if s.record.key.candidate == candidate_id] or matches
        matches = [s for s in matches if _is_same_recording(row, s)] or matches
        if not matches:
            raise InputError(
                t"{row.location}: the run has no item {row['item']} for candidate {candidate_id}"
            )
        if len({score.record.key for score in matches}) > 1:
            raise InputError(
                t"{row.location}: fits several responses. Give the exact id, and the form"
            )
        return matches


def _clear_name_columns(rows: list[TableRow]) -> list[TableRow]:
    """Empty each rater's column that has no number, since `examiner 1` may hold names."""
    cells = {
        name: ""
        for name in RATER_COLUMNS
        if name in rows[0].cells and all(parse_mark(row[name]) is None for row in rows)
    }
    return [row.replace_cells(**cells) for row in rows] if cells else rows


def _is_same_recording(row: TableRow, score: FinalScore) -> bool:
    """The path in `row` may be absolute, as in `examiner_marks.csv`."""
    row_path, run_path = (path.replace("\\", "/") for path in (row["file"], score.record.file))
    return row_path == run_path or (bool(run_path) and row_path.endswith(f"/{run_path}"))


def _check_scale(rows: Sequence[TableRow], rubric: Rubric) -> None:
    """Raise `InputError` if a row is from a queue that was exported with another scale."""
    for row in rows:
        if row["version"] and row["scale"] not in ("", format_scale_cell(rubric)):
            raise InputError(
                t"{row.location}: these marks are on the scale {row['scale']}, and the run's is "
                t"now {rubric.scale}. Convert them, and delete the column {row.get_header('scale')}"
            )


def _warn_about_unused_raters(entry_lists: Mapping[str, Sequence[ImportedRating]]) -> None:
    rows = (e.row for entries in entry_lists.values() for e in entries if not e.is_rater_column)
    if locations := list(dict.fromkeys(row.location for row in rows if not _follows_raters(row))):
        logger.warning(
            Message(
                t"In {len(locations)} row(s), the mark does not follow from the raters' columns, "
                t"which were left out. To enter those instead, empty the mark: "
                t"{format_truncated_list(locations)}"
            )
        )


def _split_names(cell: str) -> list[str]:
    return [name.strip() for name in re.split("[;；]", cell) if name.strip()]


def _follows_raters(row: TableRow) -> bool:
    """Return whether `mark` is the median of the raters' marks, or there are none."""
    marks = [mark for name in RATER_COLUMNS if (mark := parse_mark(row[name])) is not None]
    return not marks or _has_mark(row, median(marks))


def _has_mark(row: TableRow, expected_mark: float | None) -> bool:
    mark = parse_mark(row["mark"])
    if mark is None or expected_mark is None:
        return False
    return math.isclose(mark, expected_mark, abs_tol=FORMULA_TOLERANCE)


def _parse_scale_mark(row: TableRow, column: str, rubric: Rubric) -> float:
    mark = row.get_number(column)
    if mark is None or not rubric.minimum <= mark <= rubric.maximum:
        raise InputError(t"{row.location}: the mark is not on the scale {rubric.scale}")
    return mark
