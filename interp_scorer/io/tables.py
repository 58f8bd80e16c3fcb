"""Reading a CSV, TSV or XLSX table: header detection, column aliases and cells as text."""

import logging
import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from interp_scorer.errors import InputError
from interp_scorer.io.input_warnings import report_warning
from interp_scorer.io.table_body import Header, TableBody, format_cell, parse_table_body
from interp_scorer.io.table_locations import ColumnName
from interp_scorer.io.text_decoding import GARBLED_TEXT_MESSAGE, is_garbled
from interp_scorer.io.workbooks.base import (
    MAX_ROWS,
    UNCALCULATED_FORMULA,
    RawRow,
    check_filled_row_count,
)
from interp_scorer.io.worksheets import HEADER_SEARCH_ROWS, read_worksheets
from interp_scorer.messages import Message, join_messages

logger = logging.getLogger(__name__)

# Non-negative, with a decimal point or comma, or in Excel's scientific format.
NUMBER_PATTERN = re.compile(r"\d{1,9}(?:\.\d*|,\d\d?)?|\.\d+|\d(?:[.,]\d+)?[Ee][+-]0\d")
TRUE_VALUES = frozenset(["yes", "y", "true", "1", "是", "√", "✓"])
FALSE_VALUES = frozenset(["no", "n", "false", "0", "否", "×"])
# Excel's and LibreOffice's error values, including those of localized editions that end in "!".
ERROR_VALUE_PATTERN = re.compile(
    r"#(?:N/A|NAME\?|GETTING_DATA|[A-Z][A-Z/]{2,14}0?!|#{2,})|Err:5\d\d"
)
MAX_HEADER_CHARACTERS = 500

ColumnAliases = Mapping[str, Collection[str]]  # each column's name, and its other accepted headers
_TRADITIONAL_TO_SIMPLIFIED = str.maketrans(
    "號題證準試別編參譯關鍵詞權滿開結時間轉寫錄聲評數績員複終內語樣學備註標記",
    "号题证准试别编参译关键词权满开结时间转写录声评数绩员复终内语样学备注标记",
)


@dataclass(frozen=True)
class TableRow:
    """A data row. Indexing it with a column that the table lacks returns ""."""

    location: str  # for messages; a `RowLocation` if the row is from `read_table`
    cells: Mapping[str, str]  # by column name
    headers: Mapping[str, str] = field(default_factory=dict, compare=False)  # by column name

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def get_header(self, column: str) -> str:
        """Return the header of `column` as the user typed it, for messages."""
        return self.headers.get(column, column)

    def get_number(self, column: str) -> float | None:
        """Return the cell as a non-negative number, or None if it is empty."""
        text = unicodedata.normalize("NFKC", self[column])
        if not text:
            return None
        if not NUMBER_PATTERN.fullmatch(text):
            raise InputError(
                t"{self.location}: {self.get_header(column)} is '{text}', not a number such as 2 "
                t"or 1.5"
            )
        return float(text.replace(",", "."))

    def get_boolean(self, column: str, extra_values: Mapping[str, bool] | None = None) -> bool:
        """Return the cell as a boolean, or False if it is empty.

        `extra_values` maps further accepted spellings, in lower case, to their values.
        """
        values = (
            dict.fromkeys(TRUE_VALUES, True)
            | dict.fromkeys(("", *FALSE_VALUES), False)
            | dict(extra_values or {})
        )
        text = unicodedata.normalize("NFKC", self[column]).casefold()
        if text not in values:
            raise InputError(
                t"{self.location}: {self.get_header(column)} is '{self[column]}', not yes or no"
            )
        return values[text]

    def replace_cells(self, **cells: str) -> TableRow:
        """Return a copy with `cells` added or overwritten."""
        return TableRow(self.location, {**self.cells, **cells}, self.headers)


def read_table(
    path: Path,
    columns: ColumnAliases,
    required: Sequence[str],
    keep_others: bool = False,
    *,
    unchecked_columns: Collection[str] = (),
    max_rows: int = MAX_ROWS,
) -> list[TableRow]:
    """Return the rows below the header, which is the first row that names every `required` column.

    There is at least one row, or `InputError` is raised. Footers are left out with a warning.

    Args:
        path: The text file or workbook.
        columns: The known columns. An error value such as #N/A in one raises `InputError`.
        required: The columns that the table must have, starting with its ID column.
        keep_others: Whether to keep unknown columns, named by their header text.
        unchecked_columns: The known columns whose error values are returned as text.
        max_rows: The limit on the number of filled rows below the header.
    """
    names_by_alias = {
        _normalize_header(alias): name
        for name, aliases in columns.items()
        for alias in (name, *aliases)
    }

    def parse_header(cells: RawRow) -> Header:
        return [names_by_alias.get(_normalize_header(format_cell(cell))) for cell in cells]

    def count_required_columns(cells: RawRow) -> int:
        return len(set(required) & set(parse_header(cells)))

    tables: dict[str, TableBody] = {}  # by worksheet label
    closest_header: RawRow = []
    worksheets = read_worksheets(path, count_required_columns, max_rows)
    for worksheet in sorted(worksheets, key=lambda worksheet: worksheet.is_hidden):
        if worksheet.is_hidden and any(table.rows for table in tables.values()):
            break
        best_row = max(worksheet.rows[:HEADER_SEARCH_ROWS], key=count_required_columns, default=[])
        closest_header = max(closest_header or best_row, best_row, key=count_required_columns)
        if count_required_columns(best_row) == len(required):
            header_index = worksheet.rows.index(best_row)
            filled_row_count = sum(map(any, worksheet.rows[header_index + 1 :]))
            check_filled_row_count(worksheet.label, filled_row_count, max_rows)
            tables[worksheet.label] = parse_table_body(
                path,
                worksheet,
                header_index,
                parse_header(best_row),
                required,
                keep_others,
            )
    if not tables:
        missing = [
            ColumnName(name, columns.get(name, ()))
            for name in required
            if name not in parse_header(closest_header)
        ]
        raise InputError(_describe_missing_columns(path, missing, closest_header))
    cells_by_location, headers, ignored_headers, warnings = _select_table(tables, path)
    rows = [TableRow(location, cells, headers) for location, cells in cells_by_location.items()]
    _check_error_values(rows, columns.keys() - unchecked_columns)
    if ignored_headers:
        names = join_messages(", ", ignored_headers)
        logger.info(Message(t"{path.name}: ignoring the column(s): {names}"))
    for warning in warnings:
        report_warning(warning)
    return rows


def is_error_value(text: str) -> bool:
    """Return whether `text` is what a spreadsheet shows for a failed formula, such as #N/A."""
    return text.startswith(("#", "Err:")) and bool(ERROR_VALUE_PATTERN.fullmatch(text))


def describe_error_value(row: TableRow, column: str) -> str:
    header = row.get_header(column)
    if row[column] == UNCALCULATED_FORMULA:
        return Message(
            t"{row.location}: {header} is a formula with no saved result. Open the file in Excel "
            t"and save it"
        )
    return Message(
        t"{row.location}: {header} is the spreadsheet error {row[column]}. Correct the formula, "
        t"or type the value"
    )


def _check_error_values(rows: Sequence[TableRow], columns: Collection[str]) -> None:
    if problems := [
        describe_error_value(row, column)
        for row in rows
        for column, text in row.cells.items()
        if column in columns and is_error_value(text)
    ]:
        raise InputError(*problems)


def _describe_missing_columns(path: Path, missing: Sequence[str], closest_header: RawRow) -> str:
    message = Message(
        t"{path.name}: the header row lacks the column(s): {join_messages(', ', missing)}"
    )
    if any(is_garbled(format_cell(cell)) for cell in closest_header):
        return Message(t"{message}, because {GARBLED_TEXT_MESSAGE}")
    return Message(t"{message} (searched in the first {HEADER_SEARCH_ROWS} rows)")


def _select_table(tables: Mapping[str, TableBody], path: Path) -> TableBody:
    labels = [label for label, table in tables.items() if table.rows]
    if not labels:
        raise InputError(t"{path.name}: no rows below the header")
    if len(labels) > 1:
        sheets = join_messages("; ", labels)
        raise InputError(t"Several sheets could be the table ({sheets}). Keep only one")
    return tables[labels[0]]


def _normalize_header(header: str) -> str:
    """Fold case, width and script, and remove spaces, punctuation and parenthesized text."""
    folded = unicodedata.normalize("NFKC", header[:MAX_HEADER_CHARACTERS]).casefold()
    return re.sub(r"\(.*?\)|[\W_]", "", folded).translate(_TRADITIONAL_TO_SIMPLIFIED)
