"""Reading an XLSX workbook.

calamine reads the values. It allocates a sheet's whole bounding box before reporting its size, and
exposes neither hidden rows nor formulas, so those come from a scan of the XML. The scan uses
regular expressions, as an XML parser is too slow to refuse a large sheet promptly.
"""

import io
import re
import zipfile
from dataclasses import dataclass
from functools import cache, partial
from pathlib import PurePosixPath
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from interp_scorer.io.workbooks.base import (
    MAX_TABLE_BYTES,
    UNCALCULATED_FORMULA,
    CellIndex,
    Worksheet,
    check_archive_size,
    check_byte_count,
    check_dimensions,
    check_filled_row_count,
    format_sheet_label,
    read_calamine_rows,
    verify_archive,
)

MAX_COLUMNS = 16_384

_FILLED_ROW_END = b"</c></row>"  # of a row whose last cell has a value
_FILLED_CELL_COLUMN = re.compile(rb' r="([A-Z]{1,3})\d++"[^>]*+(?<!/)>')
_LAST_FILLED_CELL_ROW = re.compile(rb'.* r="[A-Z]{1,3}(\d{1,9})"[^>]*+(?<!/)>', re.DOTALL)
_HIDDEN_ATTRIBUTE = re.compile(rb' hidden="(?:1|true)"')
_FORMULA_WITHOUT_VALUE = re.compile(rb"</f>(?:<v></v>|<v ?/>)?</c>")
_SHARED_STRING_INDEX = re.compile(rb' t="s"[^>]*+><(?:\w+:)?v>(\d{1,9})<')
_ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')


@dataclass(frozen=True)
class _SheetLayout:
    cell_count: int  # from A1 to the last filled row and column
    shared_text_bytes: int  # 0 if the shared strings are too short to reach the limit
    hidden_rows: set[int]
    hidden_columns: set[int]
    uncalculated_cells: list[CellIndex]


def read_xlsx(contents: bytes, file_name: str, max_rows: int) -> list[Worksheet]:
    """Return the worksheets in `contents`. The limits are checked before any cell is loaded."""
    layouts = _scan_workbook(contents, file_name, max_rows)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(contents))
    worksheets = []
    for metadata in workbook.sheets_metadata:
        sheet = workbook.get_sheet_by_name(metadata.name, load_merged_cells=True)
        layout, rows = layouts[metadata.name], read_calamine_rows(sheet)
        for row_index, column_index in layout.uncalculated_cells:
            if row_index < len(rows) and column_index < len(rows[row_index]):
                rows[row_index][column_index] = UNCALCULATED_FORMULA
        worksheets.append(
            Worksheet(
                format_sheet_label(file_name, metadata.name),
                rows,
                merged_ranges=sheet.merged_cell_ranges,
                is_hidden=metadata.visible != SheetVisibleEnum.Visible,
                hidden_rows=layout.hidden_rows,
                hidden_columns=layout.hidden_columns,
            )
        )
    return worksheets


def _scan_workbook(contents: bytes, file_name: str, max_rows: int) -> dict[str, _SheetLayout]:
    """Return the layout of each sheet by name. Raises `InputError` if they exceed a limit."""
    with zipfile.ZipFile(io.BytesIO(contents)) as archive:
        check_archive_size(archive, file_name)
        measure_strings = cache(partial(_measure_shared_strings, archive))
        layouts: dict[str, _SheetLayout] = {}
        cell_count = text_bytes = 0
        for sheet_name, member_name in _find_sheet_members(archive).items():
            label, xml = (
                format_sheet_label(file_name, sheet_name),
                _read_member(archive, member_name),
            )
            check_filled_row_count(label, xml.count(_FILLED_ROW_END) - 1, max_rows)
            layout = _scan_sheet(xml, measure_strings(), label)
            layouts[sheet_name] = layout
            cell_count += layout.cell_count
            text_bytes += layout.shared_text_bytes
            check_dimensions(label, cell_count=cell_count)
            check_byte_count(label, text_bytes)
        verify_archive(archive)
    return layouts


def _measure_shared_strings(archive: zipfile.ZipFile) -> list[int]:
    strings_xml = _read_member(archive, "xl/sharedStrings.xml")
    return list(map(len, re.split(rb"<(?:\w+:)?si>", strings_xml)[1:]))


def _read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    """Return the member `name`, matched as leniently as calamine does, or b"" if it is missing."""
    for member in archive.infolist():
        if member.filename.replace("\\", "/").lower() == name.lower():
            with archive.open(member) as file:
                return file.read(member.file_size)
    return b""


def _find_sheet_members(archive: zipfile.ZipFile) -> dict[str, str]:
    """Map each sheet's name to the name of its member of `archive`."""
    relationships = ElementTree.fromstring(_read_member(archive, "xl/_rels/workbook.xml.rels"))
    targets = {element.get("Id"): element.get("Target", "") for element in relationships}
    workbook = ElementTree.fromstring(_read_member(archive, "xl/workbook.xml"))
    return {
        sheet.get("name", ""): str(PurePosixPath("/xl", targets[value].removeprefix("xl/")))[1:]
        for sheet in workbook.iterfind("{*}sheets/{*}sheet")
        for attribute, value in sheet.items()
        if attribute.endswith("}id")
    }


def _scan_sheet(xml: bytes, string_sizes: list[int], label: str) -> _SheetLayout:
    last_cell = _LAST_FILLED_CELL_ROW.match(xml)
    row_count = int(last_cell[1]) if last_cell else 0
    column_names = set(_FILLED_CELL_COLUMN.findall(xml))
    column_count = max((_parse_column_name(name.decode()) + 1 for name in column_names), default=0)
    cell_count = row_count * column_count
    check_dimensions(label, row_count, cell_count)

    shared_text_bytes = 0  # calamine copies a shared string into every cell that uses it
    if cell_count * max(string_sizes, default=0) > MAX_TABLE_BYTES:
        indices = map(int, _SHARED_STRING_INDEX.findall(xml))
        shared_text_bytes = sum(string_sizes[i] for i in indices if i < len(string_sizes))
    return _SheetLayout(
        cell_count, shared_text_bytes, *_find_hidden_indices(xml), _find_uncalculated_cells(xml)
    )


def _find_hidden_indices(xml: bytes) -> tuple[set[int], set[int]]:
    """Return the indices of the hidden rows, and of the hidden columns."""
    rows: set[int] = set()
    columns: set[int] = set()
    for match in _HIDDEN_ATTRIBUTE.finditer(xml):
        attributes = _parse_tag_attributes(xml, xml.rfind(b"<", 0, match.start()))
        if "r" in attributes:
            rows.add(int(attributes["r"]) - 1)
        elif "min" in attributes:
            last_number = min(int(attributes["max"]), MAX_COLUMNS)
            columns.update(range(max(int(attributes["min"]) - 1, 0), last_number))
    return rows, columns


def _find_uncalculated_cells(xml: bytes) -> list[CellIndex]:
    cells = []
    for match in _FORMULA_WITHOUT_VALUE.finditer(xml):
        attributes = _parse_tag_attributes(xml, xml.rfind(b"<c ", 0, match.start()))
        reference = re.fullmatch(r"([A-Z]+)(\d+)", attributes.get("r", ""))
        if reference and attributes.get("t") != "str":  # else the result is an empty string
            cells.append((int(reference[2]) - 1, _parse_column_name(reference[1])))
    return cells


def _parse_tag_attributes(xml: bytes, tag_offset: int) -> dict[str, str]:
    return dict(_ATTRIBUTE.findall(xml[tag_offset : xml.find(b">", tag_offset)].decode()))


def _parse_column_name(name: str) -> int:
    """Return the index of a column such as A or XFD, from 0."""
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(name))) - 1
