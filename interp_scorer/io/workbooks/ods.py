"""Reading an OpenDocument spreadsheet.

calamine reads the values. It expands every repeated cell on opening the file, and exposes neither
merged cells nor hidden rows, so those and the size come from a scan of the XML.
"""

import io
import zipfile
from dataclasses import dataclass, field
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from interp_scorer.io.workbooks.base import (
    MAX_ROWS,
    CellRange,
    Worksheet,
    check_archive_size,
    check_byte_count,
    check_dimensions,
    format_sheet_label,
    read_calamine_rows,
    verify_archive,
)

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


@dataclass
class _SheetLayout:
    """Accumulates one sheet's layout, an element at a time."""

    next_row: int = 0
    next_column: int = 0
    row_count: int = 0  # up to the last filled row
    column_count: int = 0
    text_length: int = 0
    merged_ranges: list[CellRange] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)

    def add_column(self, column: ElementTree.Element) -> None:
        end = self.next_column + _get_count(column, "columns-repeated")
        if _is_hidden(column):
            self.hidden_columns.update(range(self.next_column, min(end, MAX_ROWS)))
        self.next_column = end

    def add_row(self, row: ElementTree.Element) -> None:
        row_repeats, column_index = _get_count(row, "rows-repeated"), 0
        for cell in row:
            column_repeats = _get_count(cell, "columns-repeated")
            if cell.get(_VALUE_TYPE) or len(cell):
                self.row_count = self.next_row + row_repeats
                self.column_count = max(self.column_count, column_index + column_repeats)
                self.text_length += sum(map(len, cell.itertext())) * row_repeats * column_repeats
                if (row_span := _get_count(cell, "rows-spanned")) > 1:
                    last_cell = (self.next_row + row_span - 1, column_index)
                    self.merged_ranges.append(((self.next_row, column_index), last_cell))
            column_index += column_repeats
        if _is_hidden(row):
            self.hidden_rows.update(range(self.next_row, min(self.row_count, MAX_ROWS)))
        self.next_row += row_repeats


def read_ods(contents: bytes, file_name: str) -> list[Worksheet]:
    """Return the worksheets in `contents`. The limits are checked before any cell is loaded."""
    layouts = _scan_workbook(contents, file_name)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(contents))
    return [
        Worksheet(
            format_sheet_label(file_name, metadata.name),
            read_calamine_rows(workbook.get_sheet_by_name(metadata.name, load_merged_cells=False)),
            merged_ranges=layouts[metadata.name].merged_ranges,
            is_hidden=metadata.visible != SheetVisibleEnum.Visible,
            hidden_rows=layouts[metadata.name].hidden_rows,
            hidden_columns=layouts[metadata.name].hidden_columns,
        )
        for metadata in workbook.sheets_metadata
    ]


def _scan_workbook(contents: bytes, file_name: str) -> dict[str, _SheetLayout]:
    """Return the layout of each sheet by name. Raises `InputError` if they exceed a limit."""
    layouts: dict[str, _SheetLayout] = {}
    layout = _SheetLayout()
    with zipfile.ZipFile(io.BytesIO(contents)) as archive:
        check_archive_size(archive, file_name)
        verify_archive(archive)
        for _, element in ElementTree.iterparse(archive.open("content.xml")):
            if element.tag == f"{_TABLE}table-column":
                layout.add_column(element)
            elif element.tag == f"{_TABLE}table-row":
                layout.add_row(element)
                element.clear()
                check_dimensions(
                    file_name, layout.row_count, layout.row_count * layout.column_count
                )
            elif element.tag == f"{_TABLE}table":
                layouts[element.get(f"{_TABLE}name", "")], layout = layout, _SheetLayout()
    cell_count = sum(layout.row_count * layout.column_count for layout in layouts.values())
    check_dimensions(file_name, cell_count=cell_count)
    check_byte_count(file_name, sum(layout.text_length for layout in layouts.values()))
    return layouts


def _get_count(element: ElementTree.Element, attribute_suffix: str) -> int:
    return int(element.get(f"{_TABLE}number-{attribute_suffix}", 1))


def _is_hidden(element: ElementTree.Element) -> bool:
    return element.get(f"{_TABLE}visibility", "visible") != "visible"
