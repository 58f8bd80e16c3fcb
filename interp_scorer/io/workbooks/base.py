"""The worksheet record that every table format is parsed into, and its size limits."""

import zipfile
from collections.abc import Container, Sequence
from dataclasses import dataclass

from python_calamine import CalamineSheet, CellError

from interp_scorer.errors import InputError
from interp_scorer.messages import Message

MAX_TABLE_BYTES = 200 * 2**20  # uncompressed
MAX_ROWS = 1_100_000
MAX_CELLS = 20_000_000
UNCALCULATED_FORMULA = "#UNCALCULATED!"  # the text of a formula that was saved without its result

RawRow = Sequence[object]  # strings from a text file; from a workbook, also numbers and dates
CellIndex = tuple[int, int]  # row and column, from 0
CellRange = tuple[CellIndex, CellIndex]  # first and last cell, inclusive


@dataclass(frozen=True)
class Worksheet:
    label: str  # the file and sheet names, for messages
    rows: Sequence[RawRow]
    merged_ranges: Sequence[CellRange] = ()
    is_hidden: bool = False
    hidden_rows: Container[int] = ()
    hidden_columns: Container[int] = ()
    is_delimited_text: bool = False


def format_sheet_label(file_name: str, sheet_name: str) -> str:
    return Message(t"{file_name}, sheet {sheet_name}")


def check_byte_count(label: str, byte_count: int) -> None:
    if byte_count > MAX_TABLE_BYTES:
        raise InputError(
            t"{label}: larger than the limit of {MAX_TABLE_BYTES // 2**20} MB, unpacked. "
            t"Remove its pictures and other sheets, or split it"
        )


def check_dimensions(label: str, row_count: int = 0, cell_count: int = 0) -> None:
    if row_count > MAX_ROWS or cell_count > MAX_CELLS:
        raise InputError(
            t"{label}: past the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells, counting empty "
            t"ones. Delete any stray cell far below or beside the table"
        )


def check_filled_row_count(label: str, row_count: int, max_rows: int) -> None:
    if row_count > max_rows:
        raise InputError(t"{label}: past the limit of {max_rows:,} rows. Split the table")


def check_archive_size(archive: zipfile.ZipFile, file_name: str) -> None:
    check_byte_count(file_name, sum(member.file_size for member in archive.infolist()))


def verify_archive(archive: zipfile.ZipFile) -> None:
    """Check that no member of `archive` is damaged, or unpacks to more than it declares."""
    if damaged_name := archive.testzip():
        raise zipfile.BadZipFile(f"{damaged_name} is damaged")


def read_calamine_rows(sheet: CalamineSheet) -> list[list[object]]:
    """Return the cells of `sheet` from A1, with each error value as its text, such as #N/A."""
    return [
        [cell.value if type(cell) is CellError else cell for cell in cells]
        for cells in sheet.to_python(skip_empty_area=False, preserve_errors=True)
    ]
