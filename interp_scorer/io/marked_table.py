"""Reading a marked table, which has one or more examiners' marks for each response."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from interp_scorer.data.items import describe_similar_ids, find_similar_ids, normalize_id
from interp_scorer.data.rubric import Rubric
from interp_scorer.data.scores import INDICATOR_NAMES
from interp_scorer.errors import InputError, format_truncated_list, map_collecting_errors
from interp_scorer.io.responses import RESPONSE_COLUMNS, check_candidate_id
from interp_scorer.io.table_locations import ColumnName
from interp_scorer.io.tables import (
    NUMBER_PATTERN,
    TableRow,
    describe_error_value,
    is_error_value,
    read_table,
)
from interp_scorer.messages import Message

MAX_RATERS = 20
# Beyond either limit, the cause is a different scale or the wrong column rather than typos.
MAX_INVALID_FRACTION = 0.1
MAX_SLIGHTLY_HIGH_MARKS = 2  # off the scale, but at most twice its maximum
FORMULA_TOLERANCE = 0.006  # a formula's result may be saved with two decimals
MIN_FORMULA_FRACTION = 0.7  # of the rows; a third rater may have decided the others

_RATER_NUMBERS = range(1, MAX_RATERS + 1)
_MARK_HEADERS = "mark,marks,human mark,human score,分数,评分,成绩,得分,人工评分".split(",")
_RATER_HEADERS = (*_MARK_HEADERS, "rater", "marker", "examiner", "score", "评分员", "考官")
_ORDINAL_RATER_HEADERS = {1: ("一评", "初评"), 2: ("二评", "复评"), 3: ("三评",)}
_CHINESE_INDICATOR_HEADERS = {
    "keywords": "关键词",
    "content": "内容",
    "grammar": "语法",
    "fluency": "流利度",
}
RATER_COLUMNS = [f"mark_{number}" for number in _RATER_NUMBERS]
MARKED_TABLE_COLUMNS = {
    **RESPONSE_COLUMNS,
    "mark": (*_MARK_HEADERS, "final mark", "最终分数", "终评"),
    **{
        f"mark_{number}": (
            *(f"{header}{number}" for header in _RATER_HEADERS),
            *_ORDINAL_RATER_HEADERS.get(number, ()),
        )
        for number in _RATER_NUMBERS
    },
    **{
        f"{name}{suffix}": tuple(
            f"{header}{suffix}"
            for header in (f"{name} mark", f"mark {name}", chinese_name, f"{chinese_name}分")
        )
        for name, chinese_name in _CHINESE_INDICATOR_HEADERS.items()
        for suffix in ("", *(f"_{number}" for number in _RATER_NUMBERS))
    },
    "blind": ("盲评",),
    "sample": ("抽样",),
    "raw_score": (),
    "examiner_only": (),  # "yes" in the rows of examiner_marks.csv that no model can use
}
# An error value in one of these costs its mark, not the table.
MARK_VALUE_COLUMNS = MARKED_TABLE_COLUMNS.keys() - {*RESPONSE_COLUMNS, "blind", "sample"}
_SCORES_CSV_COLUMNS = frozenset(["raw_score", "flags"])  # either identifies a copy of scores.csv
_ABSENT_CELL = re.compile(r"缺考?|缺席|弃考|作弊|违纪|abs(ent)?\.?", re.IGNORECASE)
_UNMARKED_CELL = re.compile(r"[-–—/?.]*|#?n/?a|nan|null|none|未评分?|无", re.IGNORECASE)
_MARK_CELL = re.compile(rf"(-?(?:{NUMBER_PATTERN.pattern})) ?分?")


@dataclass(frozen=True)
class MarkedResponse:
    row: TableRow  # the first, if the table has a row per rater
    mark: float  # the `mark` column, or else the mean of `ratings`
    ratings: tuple[float, ...]  # one mark per rater
    indicators: dict[str, float]  # the mean mark of each indicator that was marked

    @property
    def other_cells(self) -> dict[str, str]:
        """The cells outside `MARKED_TABLE_COLUMNS`. They may name a group, such as a school."""
        return {
            name: text for name, text in self.row.cells.items() if name not in MARKED_TABLE_COLUMNS
        }


@dataclass(frozen=True)
class MarkedTable:
    responses: list[MarkedResponse]
    notes: list[str]  # messages about what was excluded or looks wrong


def read_marked_table(path: Path, rubric: Rubric, max_responses: int | None = None) -> MarkedTable:
    """Read the table at `path`, and parse it with `parse_marked_rows`.

    One with over `max_responses` marked responses raises `InputError` before that slower step.
    """
    rows = read_table(
        path,
        MARKED_TABLE_COLUMNS,
        required=("candidate", "item"),
        keep_others=True,
        unchecked_columns=MARK_VALUE_COLUMNS,
    )
    if not (rows := [row for row in rows if row["examiner_only"] != "yes"]):
        raise InputError(t"{path.name}: every mark is for an item that only examiners mark")
    if max_responses is not None and len(rows) > max_responses:
        keys = {(row["candidate"], row["item"].casefold()) for row in rows if parse_row_marks(row)}
        if len(keys) > max_responses:
            raise InputError(
                t"{path.name}: {len(keys):,} marked responses, and training takes up to "
                t"{max_responses:,}. Use a sample of them"
            )
    return parse_marked_rows(rows, rubric, path)


def parse_marked_rows(rows: list[TableRow], rubric: Rubric, path: Path) -> MarkedTable:
    """Return the marked responses in `rows`, which were read from `path`.

    A cell that is not a mark on the scale of `rubric` is excluded and reported in the notes, never
    read as zero. Raises `InputError` if no row has a mark, or if the marks use another scale.
    """
    mark_columns = [name for name in ("mark", *RATER_COLUMNS) if name in rows[0].cells]
    if not mark_columns:
        raise InputError(t"{path.name}: the header row needs a mark column, or mark_1, mark_2, ...")
    if not rows[0]["candidate"] and not _parse_valid_marks(rows[0], mark_columns, rubric):
        raise InputError(t"{rows[0].location}: no candidate. Is the header split over two rows?")
    present_rows = _drop_absent_rows(rows, mark_columns)
    notes: list[str] = [
        Message(t"{describe_error_value(row, column)}. It is left out")
        for row in present_rows
        for column in mark_columns
        if is_error_value(row[column])
    ]
    if "mark" in mark_columns:
        present_rows, mean_notes = _clear_incomplete_means(present_rows, mark_columns[1:], rubric)
        notes += mean_notes
    notes += _check_mark_cells(present_rows, mark_columns, rubric, path)
    indicator_columns, indicator_notes = _select_indicator_columns(present_rows, rubric)

    marked_rows = [row for row in present_rows if _parse_valid_marks(row, mark_columns, rubric)]
    if not marked_rows:
        raise InputError(t"{path.name}: no row has a mark", *notes)
    map_collecting_errors(check_candidate_id, marked_rows)
    notes += map(describe_similar_ids, find_similar_ids(row["candidate"] for row in marked_rows))
    if excluded_count := len(rows) - len(marked_rows):
        notes.append(
            Message(
                t"{excluded_count} row(s) have no usable mark and are left out, not counted as "
                t"zero ({len(rows) - len(present_rows)} absent)"
            )
        )
    responses = [
        _build_marked_response(row_group, indicator_columns, rubric)
        for row_group in _group_rows_by_response(marked_rows)
    ]
    highest_mark = max(response.mark for response in responses)
    if highest_mark <= rubric.minimum + rubric.span / 2:
        notes.append(
            Message(
                t"No mark is above {highest_mark:g}. If the scale is not {rubric.scale}, "
                t"specify the examiners' scale"
            )
        )
    return MarkedTable(responses, notes + indicator_notes)


def parse_row_marks(row: TableRow) -> list[float]:
    """Return the final mark of `row`, or else its raters' marks, without checking the scale."""
    if (final_mark := parse_mark(row["mark"])) is not None:
        return [final_mark]
    return [mark for name in RATER_COLUMNS if (mark := parse_mark(row[name])) is not None]


def parse_mark(cell: str) -> float | None:
    """Return the number in a cell such as "1.5", "1,5" or "2分", or None if it is not one."""
    match = _MARK_CELL.fullmatch(unicodedata.normalize("NFKC", cell))
    return float(match[1].replace(",", ".")) if match else None


def _parse_valid_marks(row: TableRow, columns: Sequence[str], rubric: Rubric) -> list[float]:
    """Return the marks in `columns` that are on the scale of `rubric`."""
    marks = (parse_mark(row[name]) for name in columns if name in row.cells)
    return [mark for mark in marks if mark is not None and rubric.minimum <= mark <= rubric.maximum]


def _drop_absent_rows(rows: list[TableRow], mark_columns: list[str]) -> list[TableRow]:
    """Drop the rows that record an absence, in a mark column or in a column of remarks."""
    columns = [*mark_columns, *(name for name in rows[0].cells if name not in MARKED_TABLE_COLUMNS)]
    return [row for row in rows if not any(_ABSENT_CELL.fullmatch(row[name]) for name in columns)]


def _clear_incomplete_means(
    rows: list[TableRow], rater_columns: list[str], rubric: Rubric
) -> tuple[list[TableRow], list[str]]:
    """Clear the mark column where a formula such as =(C2+D2)/2 has counted a blank as zero.

    If the other rows show that the column was typed, it is kept. Either way, a note names the rows.
    """
    if len(rater_columns) < 2:
        return rows, []
    marks = {
        index: (final_mark, _parse_valid_marks(row, rater_columns, rubric))
        for index, row in enumerate(rows)
        if (final_mark := parse_mark(row["mark"])) is not None
    }

    def find_matching_indices(divisor: int) -> set[int]:
        return {
            index
            for index, (final_mark, ratings) in marks.items()
            if abs(final_mark - sum(ratings) / divisor) < FORMULA_TOLERANCE
        }

    divisor = max(range(2, len(rater_columns) + 1), key=lambda n: len(find_matching_indices(n)))
    matching = find_matching_indices(divisor)
    incomplete = {index for index, (_, ratings) in marks.items() if len(ratings) < divisor}
    suspect = matching & incomplete
    is_formula = len(matching) >= MIN_FORMULA_FRACTION * len(marks) and 2 * len(suspect) > len(
        incomplete
    )
    outcome = Message(
        t"The raters' mean is used instead" if is_formula else t"It is used, as it seems typed"
    )
    notes: list[str] = [
        Message(
            t"{rows[index].location}: mark {rows[index]['mark']} counts a blank rater as zero. "
            t"{outcome}"
        )
        for index in sorted(suspect)
        if marks[index][0]
    ]
    cleared = suspect if is_formula else set()
    return [
        row.replace_cells(mark="") if index in cleared else row for index, row in enumerate(rows)
    ], notes


def _group_rows_by_response(rows: list[TableRow]) -> list[list[TableRow]]:
    """Return the rows of each response. Several rows stand for several raters."""
    groups: dict[tuple[str, ...], list[TableRow]] = defaultdict(list)
    for row in rows:
        identity = (row[name] for name in ("candidate", "transcript", "file", "start", "channel"))
        groups[normalize_id(row["form"]), normalize_id(row["item"]), *identity].append(row)
    # If no repeated row differs in any cell, rows were pasted twice and there is no second rater.
    if all(row.cells == group[0].cells for group in groups.values() for row in group):
        return [group[:1] for group in groups.values()]
    return list(groups.values())


def _build_marked_response(
    rows: list[TableRow], indicator_columns: dict[str, list[str]], rubric: Rubric
) -> MarkedResponse:
    def collect_marks(columns: Sequence[str]) -> list[float]:
        return [mark for row in rows for mark in _parse_valid_marks(row, columns, rubric)]

    final_marks, ratings = collect_marks(["mark"]), collect_marks(RATER_COLUMNS)
    return MarkedResponse(
        row=rows[0],
        mark=fmean(final_marks or ratings),
        ratings=tuple(ratings or final_marks),
        indicators={
            name: fmean(marks)
            for name, columns in indicator_columns.items()
            if (marks := collect_marks(columns))
        },
    )


def _check_mark_cells(
    rows: list[TableRow], columns: list[str], rubric: Rubric, path: Path
) -> list[str]:
    """Return a note for each invalid mark, or raise `InputError` if they imply another scale."""
    invalid_cells, filled_count = _find_invalid_cells(rows, columns, rubric)
    problems = [
        Message(
            t"{row.location}: {row.get_header(column)} is '{row[column]}', not a mark on the "
            t"scale {rubric.scale}"
        )
        for row, column in invalid_cells
    ]
    invalid_marks = (parse_mark(row[column]) for row, column in invalid_cells)
    slightly_high_count = sum(
        mark is not None and 0 < mark <= 2 * rubric.maximum for mark in invalid_marks
    )
    if (
        len(invalid_cells) > max(1, MAX_INVALID_FRACTION * filled_count)
        or slightly_high_count > MAX_SLIGHTLY_HIGH_MARKS
    ):
        raise InputError(
            t"{path.name}: {len(invalid_cells)} of {filled_count} marks are not on the scale "
            t"{rubric.scale}. Correct them, or set `scale` to the examiners' scale, such as 0-100",
            *problems,
        )
    return [Message(t"{problem}. It is left out") for problem in problems]


def _select_indicator_columns(
    rows: list[TableRow], rubric: Rubric
) -> tuple[dict[str, list[str]], list[str]]:
    """Return the columns of each indicator that has valid marks, and notes on what is excluded."""
    table_columns = set(rows[0].cells) if rows else set()
    columns_by_indicator = {}
    notes: list[str] = []
    for name in INDICATOR_NAMES:
        columns = [f"{name}_{number}" for number in _RATER_NUMBERS]
        # In a copy of scores.csv, the column without a rater number is the machine's score.
        if _SCORES_CSV_COLUMNS.isdisjoint(table_columns):
            columns.insert(0, name)
        columns = [column for column in columns if column in table_columns]
        invalid_cells, filled_count = _find_invalid_cells(rows, columns, rubric)
        label = ColumnName(name, [_CHINESE_INDICATOR_HEADERS[name]])
        if len(invalid_cells) > MAX_INVALID_FRACTION * filled_count:
            notes.append(
                Message(t"The {label} column does not hold marks on {rubric.scale}, and is ignored")
            )
            continue
        if invalid_cells:
            locations = format_truncated_list([row.location for row, _ in invalid_cells])
            notes.append(Message(t"Left out {label} marks that are not on the scale: {locations}"))
        if filled_count:
            columns_by_indicator[name] = columns
    return columns_by_indicator, notes


def _find_invalid_cells(
    rows: list[TableRow], columns: Sequence[str], rubric: Rubric
) -> tuple[list[tuple[TableRow, str]], int]:
    """Return the row and column of each invalid filled cell, and the count of all filled cells."""
    filled_cells = [
        (row, column)
        for row in rows
        for column in columns
        if not _UNMARKED_CELL.fullmatch(row[column]) and not is_error_value(row[column])
    ]
    invalid_cells = [
        (row, column)
        for row, column in filled_cells
        if not _parse_valid_marks(row, [column], rubric)
    ]
    return invalid_cells, len(filled_cells)
