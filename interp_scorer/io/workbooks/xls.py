"""Reading an Excel 97-2003 workbook with xlrd, which unlike calamine stores sheets sparsely."""

import io
from datetime import timedelta

import xlrd

from interp_scorer.io.workbooks.base import Worksheet, check_dimensions, format_sheet_label


def read_xls(contents: bytes, file_name: str) -> list[Worksheet]:
    """Return the worksheets in `contents`. Rows may differ in length."""
    workbook = xlrd.open_workbook(
        file_contents=contents, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )
    worksheets, cell_count = [], 0
    for sheet in workbook.sheets():
        label = format_sheet_label(file_name, sheet.name)
        cell_count += sum(map(sheet.row_len, range(sheet.nrows)))
        check_dimensions(label, cell_count=cell_count)
        worksheets.append(
            Worksheet(
                label,
                [[_convert_cell(cell, workbook.datemode) for cell in row] for row in sheet],
                merged_ranges=[
                    ((first_row, first_column), (end_row - 1, end_column - 1))
                    for first_row, end_row, first_column, end_column in sheet.merged_cells
                ],
                is_hidden=bool(sheet.visibility),
                hidden_rows={index for index, info in sheet.rowinfo_map.items() if info.hidden},
                hidden_columns={index for index, info in sheet.colinfo_map.items() if info.hidden},
            )
        )
    return worksheets


def _convert_cell(cell: xlrd.sheet.Cell, date_mode: int) -> object:
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code[cell.value]
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return bool(cell.value)
    if cell.ctype == xlrd.XL_CELL_DATE:
        if cell.value < 1:  # a time of day, in days
            return timedelta(seconds=round(timedelta(cell.value).total_seconds(), 3))
        return xlrd.xldate_as_datetime(cell.value, date_mode)
    return cell.value
