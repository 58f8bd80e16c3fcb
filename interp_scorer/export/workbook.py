"""`scores.xlsx`, the workbook for the exam office."""

import io
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

from interp_scorer.export.dictionary import (
    CHINESE_HEADER_COLUMN,
    load_data_dictionary,
    load_dictionary_entries,
)
from interp_scorer.export.mark_sheet import MarkSheet
from interp_scorer.export.mark_worksheet import fill_mark_worksheet
from interp_scorer.export.worksheet_text import (
    get_column_labels,
    label_codes,
    measure_width,
    write_text,
)
from interp_scorer.review.snapshot import RunSnapshot

MAX_ROWS_PER_WORKSHEET = 1_000_000  # just below Excel's limit
MAX_TITLE_FORM_CHARACTERS = 12  # Excel limits a title to 31
WORKSHEET_TITLES = {
    "candidates": "Candidates 考生",
    "scores": "Scores 成绩",
    "reviews": "Reviews 复核",
    "changes": "Changes 等级变动",
    "dictionary": "Columns 说明",
}
CHINESE_WORKSHEET_TITLES = {
    "candidates": "考生总分",
    "scores": "作答成绩",
    "queue": "待复核",
    "reviews": "复核记录",
    "changes": "等级变动",
    "dictionary": "列说明",
}
MARK_SHEET_TITLES = {"en": "Marks 成绩单", "zh": "成绩单"}
COLUMN_WIDTHS = {
    "candidate": 21, "file": 22, "flags": 22, "time": 26, "status": 12, "name": 14, "version": 19,
    "transcript": 70, "meaning": 70, "含义": 70, "note": 40, "reason": 40, "表头": 16, "工作表": 12,
    "CSV 列名": 16,
}  # fmt: skip
HIGHLIGHTED_STATUSES = ("provisional", "review", "failed", "missing")


class _Table(NamedTuple):
    """The contents of one worksheet."""

    title: str
    rows: pd.DataFrame
    headers: Mapping[str, str]  # of the columns that are not headed by their names
    highlighted_statuses: Sequence[str] = HIGHLIGHTED_STATUSES


def encode_workbook(
    tables: Mapping[str, pd.DataFrame], mark_sheets: Sequence[MarkSheet], snapshot: RunSnapshot
) -> bytes:
    """Return a workbook of the mark sheets and each non-empty table. The bytes are deterministic.

    It opens at the first mark sheet. An English workbook has the mark sheets last, since programs
    read its other worksheets by position.
    """
    is_chinese = snapshot.language == "zh"
    buffer = io.BytesIO()
    try:
        with Workbook(buffer, {"constant_memory": True, "use_zip64": True}) as workbook:
            workbook.set_properties({"created": datetime(2000, 1, 1)})
            if is_chinese:
                _add_mark_sheets(workbook, mark_sheets, snapshot)
            for table in (_iter_chinese_tables if is_chinese else _iter_english_tables)(tables):
                _add_table(workbook, table)
            if not is_chinese:
                _add_mark_sheets(workbook, mark_sheets, snapshot)
    except FileCreateError as error:
        raise error.args[0] from error  # the underlying OSError, such as a full disk
    return buffer.getvalue()


def _add_mark_sheets(
    workbook: Workbook, sheets: Sequence[MarkSheet], snapshot: RunSnapshot
) -> None:
    forms = ["".join(sheet.forms) if len(sheets) > 1 else "" for sheet in sheets]
    suffixes = [re.sub(r"[^\w .-]", "_", form[:MAX_TITLE_FORM_CHARACTERS]) for form in forms]
    if len({suffix.casefold().strip() for suffix in suffixes}) < len(suffixes):
        suffixes = [f"{number} {suffix}" for number, suffix in enumerate(suffixes, 1)]
    for sheet, suffix in zip(sheets, suffixes, strict=True):
        title = f"{MARK_SHEET_TITLES[snapshot.language]} {suffix}".strip()
        worksheet = workbook.add_worksheet(title)
        fill_mark_worksheet(workbook, worksheet, sheet, snapshot)
        if sheet is sheets[0]:
            worksheet.activate()


def _iter_english_tables(tables: Mapping[str, pd.DataFrame]) -> Iterator[_Table]:
    selected, dictionary = _select_tables(tables, WORKSHEET_TITLES), load_data_dictionary()
    selected["dictionary"] = dictionary[dictionary["table"].isin(list(selected))]
    return (_Table(WORKSHEET_TITLES[name], rows, {}) for name, rows in selected.items())


def _iter_chinese_tables(tables: Mapping[str, pd.DataFrame]) -> Iterator[_Table]:
    statuses = [get_column_labels("zh")["status"][status] for status in HIGHLIGHTED_STATUSES]
    entries, meanings = load_dictionary_entries().set_index(["table", "column"]), []
    for name, rows in _select_tables(tables, CHINESE_WORKSHEET_TITLES).items():
        title, columns = CHINESE_WORKSHEET_TITLES[name], entries.loc[name]
        columns = pd.concat([columns, entries.loc["candidates"].loc[["name"]]])
        headers, texts = columns[CHINESE_HEADER_COLUMN].to_dict(), columns["含义"].to_dict()
        meanings += [(title, headers[key], texts[key], key) for key in rows if key in headers]
        yield _Table(title, label_codes(rows, "zh"), headers, statuses)
    dictionary = pd.DataFrame(meanings, columns=["工作表", "表头", "含义", "CSV 列名"])
    yield _Table(CHINESE_WORKSHEET_TITLES["dictionary"], dictionary, {})


def _select_tables(
    tables: Mapping[str, pd.DataFrame], titles: Mapping[str, str]
) -> dict[str, pd.DataFrame]:
    selected = {name: tables[name] for name in titles if len(tables.get(name, ()))}
    candidates, scores = tables["candidates"], tables["scores"]
    names = dict(zip(candidates["candidate"], candidates["name"], strict=True))
    scores = scores.assign(name=scores["candidate"].map(names).fillna(""))
    return selected | {
        "candidates": _arrange_columns(candidates),
        "scores": _arrange_columns(scores),
    }


def _arrange_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Put the candidate's ID, name and result first, and drop optional columns that are empty."""
    leading = [name for name in ("candidate", "name", "passed") if name in table]
    optional = [name for name in ("name", "passed", "form") if name in table]
    unused = [name for name in optional if (table[name] == "").all()]
    return table[[*leading, *table.columns.drop(leading)]].drop(columns=unused)


def _add_table(workbook: Workbook, table: _Table) -> None:
    for number, offset in enumerate(range(0, len(table.rows), MAX_ROWS_PER_WORKSHEET), 1):
        worksheet = workbook.add_worksheet(table.title + (f" {number}" if number > 1 else ""))
        rows = table.rows[offset : offset + MAX_ROWS_PER_WORKSHEET]
        _fill_worksheet(workbook, worksheet, rows, table.headers, table.highlighted_statuses)


def _fill_worksheet(
    workbook: Workbook,
    worksheet: Worksheet,
    table: pd.DataFrame,
    headers: Mapping[str, str],
    highlighted_statuses: Sequence[str],
) -> None:
    header_format = workbook.add_format(
        {"bold": True, "font_color": "white", "bg_color": "#1f3a5f"}
    )
    text_format = workbook.add_format({"num_format": "@"})  # an edited ID stays text
    is_numeric = [pd.api.types.is_numeric_dtype(dtype) for dtype in table.dtypes]
    for column, name in enumerate(map(str, table)):
        header = headers.get(name, name)
        width = COLUMN_WIDTHS.get(name, max(measure_width(header) + 4, 9))
        worksheet.set_column(column, column, width, None if is_numeric[column] else text_format)
        worksheet.write_string(0, column, header, header_format)
    columns = (
        table[name].to_numpy(float, na_value=math.nan) if numeric else table[name]
        for name, numeric in zip(table, is_numeric, strict=True)
    )
    for row, cells in enumerate(zip(*(cells.tolist() for cells in columns), strict=True), 1):
        for column, cell in enumerate(cells):
            if is_numeric[column]:
                if not math.isnan(cell):
                    worksheet.write_number(row, column, cell)
            elif cell:
                write_text(worksheet, row, column, cell)
    worksheet.freeze_panes(1, 1)
    worksheet.autofilter(0, 0, len(table), len(table.columns) - 1)
    worksheet.repeat_rows(0)
    worksheet.set_landscape()
    worksheet.fit_to_pages(1, 0)
    if "status" in table:
        column = list(table).index("status")
        highlight = workbook.add_format({"bg_color": "#fdf0cf"})
        for status in highlighted_statuses:
            rule = {"type": "cell", "criteria": "==", "value": f'"{status}"', "format": highlight}
            worksheet.conditional_format(1, column, len(table), column, rule)
