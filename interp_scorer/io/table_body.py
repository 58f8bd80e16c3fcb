"""Extracting the data rows below a worksheet's header: merged cells, footers and hidden rows."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from xlrd import colname

from interp_scorer.errors import InputError, format_truncated_list
from interp_scorer.io.footers import RowTexts, find_footer_indices
from interp_scorer.io.table_locations import RowLocation
from interp_scorer.io.workbooks.base import Worksheet
from interp_scorer.messages import Message, join_messages

ID_COLUMNS = ("candidate", "id", "form", "item", "prompt")
# A number that is merged down one of these columns may be a total, or apply to each row.
ADDITIVE_COLUMN_PATTERN = re.compile(r"mark(?:_\d+)?|points")
EXACT_INTEGER_LIMIT = 1e15  # spreadsheets round numbers to 15 digits

_QUOTED_TEXT_FORMULA = re.compile(r'="([^"]*)"')  # how exports keep the zeros of 007

Header = list[str | None]  # the column name at each index; None for a column that is ignored


class TableBody(NamedTuple):
    rows: dict[RowLocation, dict[str, str]]  # the text by location, and then by column name
    headers: dict[str, str]  # the text of each column's header cell, by column name
    ignored_headers: list[str]
    warnings: list[str]


def parse_table_body(
    path: Path,
    worksheet: Worksheet,
    header_index: int,
    known_columns: Header,
    required: Sequence[str],
    keep_others: bool,
) -> TableBody:
    """Return the rows below `header_index`. The last two parameters are those of `read_table`."""
    header, ignored_headers = list(known_columns), []
    titles = list(map(format_cell, worksheet.rows[header_index]))
    for column_index, title in enumerate(titles):
        if title and not header[column_index]:
            if keep_others and title not in header:
                header[column_index] = title
            else:
                ignored_headers.append(title)
    _check_duplicate_columns(worksheet, header, titles)
    filled_rows = list(_iter_filled_rows(worksheet, header_index, header))
    footer_indices = find_footer_indices(filled_rows, required)
    cells_by_index = {
        row.row_index: dict(row.cells) for row in filled_rows if row.row_index not in footer_indices
    }
    if worksheet.is_delimited_text:
        _check_row_lengths(path, worksheet, titles, cells_by_index)
    _expand_merged_cells(path, worksheet, header, titles, cells_by_index)
    ignored_headers += _find_untitled_columns(worksheet, titles, cells_by_index)
    warnings = list(_describe_hidden_cells(worksheet, titles, known_columns, cells_by_index))
    warnings += [
        Message(
            t"{_locate_row(path, worksheet, row.row_index)}: '{row.label}' is a footer, and is "
            t"left out"
        )
        for row in filled_rows
        if row.row_index in footer_indices
    ]
    cells_by_location = {
        _locate_row(path, worksheet, index): cells for index, cells in cells_by_index.items()
    }
    headers = {name: title for name, title in zip(header, titles, strict=True) if name}
    return TableBody(cells_by_location, headers, ignored_headers, warnings)


def _check_duplicate_columns(worksheet: Worksheet, header: Header, titles: list[str]) -> None:
    titles_by_name: dict[str, list[str]] = {}
    for name, title in zip(header, titles, strict=True):
        if name:
            titles_by_name.setdefault(name, []).append(title)
    if duplicates := [
        " / ".join(dict.fromkeys(group)) for group in titles_by_name.values() if len(group) > 1
    ]:
        names = join_messages(", ", duplicates)
        raise InputError(t"{worksheet.label}: more than one column is headed {names}")


def _iter_filled_rows(
    worksheet: Worksheet, header_index: int, header: Header
) -> Iterator[RowTexts]:
    """Yield the rows below the header, except empty ones and repetitions of the header."""
    header_row = worksheet.rows[header_index]
    empty_cells = dict.fromkeys(filter(None, header), "")
    id_columns = [name for name in ID_COLUMNS if name in header]
    for row_index, cells in enumerate(worksheet.rows[header_index + 1 :], header_index + 1):
        if cells == header_row:
            continue
        named_texts = [
            (name, text)
            for name, cell in zip(header, cells, strict=False)
            if cell != "" and (text := format_cell(cell))
        ]
        if named_cells := {name: text for name, text in named_texts if name}:
            for name in id_columns:
                if named_cells.get(name, "").startswith("'0"):  # typed as in Excel, to keep zeros
                    named_cells[name] = named_cells[name][1:]
            label_column, label = named_texts[0]
            yield RowTexts(row_index, label, label_column, empty_cells | named_cells)


def _check_row_lengths(
    path: Path, worksheet: Worksheet, titles: list[str], row_indices: Collection[int]
) -> None:
    """Raise `InputError` if a row of a text file has been split at an unquoted delimiter."""
    # A row that is longer than the header must be empty from this index on.
    overflow_index = max(count for count, title in enumerate(titles, 1) if title)
    # A trailing delimiter on every row is harmless. On only some, it indicates an unquoted comma,
    # so their last column must be empty too.
    if any(len(worksheet.rows[index]) == len(titles) for index in row_indices):
        overflow_index -= 1
    for index in row_indices:
        cells = worksheet.rows[index]
        if len(cells) > len(titles) and any(map(format_cell, cells[overflow_index:])):
            raise InputError(
                t"{_locate_row(path, worksheet, index)}: more cells than the header. Put "
                t"quotes around text with commas"
            )


def _expand_merged_cells(
    path: Path,
    worksheet: Worksheet,
    header: Header,
    titles: list[str],
    cells_by_index: Mapping[int, dict[str, str]],
) -> None:
    """Copy the text of each merged cell to the other rows that it covers in `cells_by_index`.

    An additive number is not copied, and raises `InputError` if those rows have different IDs.
    """
    additive_cells = []
    for (first_row, column_index), (last_row, _) in worksheet.merged_ranges:
        name = header[column_index] if column_index < len(header) else None
        if not name or first_row not in cells_by_index:
            continue
        indices = range(first_row, min(last_row + 1, len(worksheet.rows)))
        covered_rows = [cells_by_index[index] for index in indices if index in cells_by_index]
        text = cells_by_index[first_row][name]
        if ADDITIVE_COLUMN_PATTERN.fullmatch(name) and text[:1].isdigit():
            additive_cells.append((first_row, titles[column_index], covered_rows))
        else:
            for cells in covered_rows:
                cells[name] = text
    if problems := [
        Message(
            t"{_locate_row(path, worksheet, first_row)}: {title} is merged over several "
            t"rows, so it may be their total or apply to each. Unmerge it, and fill in each row"
        )
        for first_row, title, covered_rows in additive_cells
        if any(len({cells.get(key) for cells in covered_rows} - {""}) > 1 for key in ID_COLUMNS)
    ]:
        raise InputError(*problems)


def _find_untitled_columns(
    worksheet: Worksheet, titles: list[str], row_indices: Collection[int]
) -> list[str]:
    """Name each column that has text in one of `row_indices`, but no header."""
    rows = [worksheet.rows[index] for index in row_indices]
    return [
        Message(t"{colname(index)} (no header)")
        for index in range(max(map(len, rows), default=0))
        if not any(titles[index : index + 1])
        and any(index < len(cells) and format_cell(cells[index]) for cells in rows)
    ]


def _describe_hidden_cells(
    worksheet: Worksheet, titles: list[str], known_columns: Header, row_indices: Collection[int]
) -> Iterator[str]:
    """Yield a warning for the parts of the table that are in use, but not visible in Excel."""
    if worksheet.is_hidden:
        yield Message(
            t"{worksheet.label} is hidden, but is in use, as no visible sheet holds the table"
        )
    if rows := [str(index + 1) for index in row_indices if index in worksheet.hidden_rows]:
        yield Message(
            t"{worksheet.label}: {len(rows)} hidden row(s) in use: row "
            t"{format_truncated_list(rows)}. Delete any that should not count"
        )
    if columns := [
        titles[index]
        for index, name in enumerate(known_columns)
        if name and index in worksheet.hidden_columns
    ]:
        yield Message(
            t"{worksheet.label}: {len(columns)} hidden column(s) in use: column "
            t"{format_truncated_list(columns)}. Delete any that should not count"
        )


def _locate_row(path: Path, worksheet: Worksheet, row_index: int) -> RowLocation:
    return RowLocation(path, row_index + 1, worksheet.label)


def format_cell(cell: object) -> str:
    """Convert a cell to trimmed text. Spreadsheets store the ID 7 as the float 7.0."""
    if isinstance(cell, float):
        if abs(cell) >= EXACT_INTEGER_LIMIT:
            return f"{cell:E}"
        if cell.is_integer():
            return str(int(cell))
    text = str(cell).replace("\xa0", " ").strip().strip("\ufeff\u200b\0\x1a").strip()
    formula = text.startswith('="') and _QUOTED_TEXT_FORMULA.fullmatch(text)
    return formula[1].strip() if formula else text
