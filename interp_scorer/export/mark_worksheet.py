"""A mark sheet as a worksheet that is ready to print and sign."""

import math
from collections.abc import Iterator
from datetime import datetime

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from interp_scorer.export.mark_sheet import MarkSheet
from interp_scorer.export.worksheet_text import label_codes, measure_width, write_text
from interp_scorer.messages import Message, join_messages, translate_message
from interp_scorer.review.candidate_total import ABSENT, PROVISIONAL
from interp_scorer.review.pass_rule import format_points, get_item_points
from interp_scorer.review.snapshot import RunSnapshot

A4_PAPER = 9
HEADER_ROW = 3  # below the title, the rule and the state
LINE_HEIGHT_POINTS = 16
MAX_ROW_HEIGHT_POINTS = 409  # Excel's limit
MIN_COLUMN_WIDTH, MAX_COLUMN_WIDTH = 7, 36
MAX_PAGE_WIDTH = 230  # in characters; more would be scaled down too far to read
_OPTIONAL_COLUMNS = ("name", "passed", "note")
_HEADERS = {
    "candidate": Message(t"Candidate id"),
    "name": Message(t"Candidate's name"),
    "form": Message(t"Exam form"),
    "items_passed": Message(t"Items passed"),
    "total": Message(t"Total points"),
    "out_of": Message(t"Out of"),
    "score": Message(t"Weighted mean score"),
    "level": Message(t"Overall level"),
    "passed": Message(t"Exam result"),
    "status": Message(t"Result status"),
    "note": Message(t"Remarks"),
}


def fill_mark_worksheet(
    workbook: Workbook, worksheet: Worksheet, sheet: MarkSheet, snapshot: RunSnapshot
) -> None:
    """Write the rows in order, as a workbook with `constant_memory` requires."""
    language = snapshot.language
    unused = [name for name in _OPTIONAL_COLUMNS if (sheet.table[name] == "").all()]
    unused += ["form"] if len(sheet.forms) < 2 else []
    unused += ["score"] if snapshot.pass_mark is None else []  # it is not in points
    table = label_codes(sheet.table.drop(columns=unused), language)
    headers = [translate_message(_get_header(name, sheet, snapshot), language) for name in table]
    widths = [_fit_width(header, table[name]) for name, header in zip(table, headers, strict=True)]
    for column, width in enumerate(widths):
        worksheet.set_column(column, column, width)

    def write_banner(row: int, message: str, font_size: int = 11, **style: object) -> None:
        text = translate_message(message, language)
        line_count = math.ceil(measure_width(text) * font_size / 10 / sum(widths)) or 1
        height = line_count * LINE_HEIGHT_POINTS * font_size / 10
        worksheet.set_row(row, min(height, MAX_ROW_HEIGHT_POINTS))
        style |= {"font_size": font_size, "text_wrap": True, "valign": "vcenter"}
        banner_format = workbook.add_format(style)
        worksheet.merge_range(row, 0, row, len(widths) - 1, "", banner_format)
        write_text(worksheet, row, 0, text, banner_format)

    write_banner(0, _describe_title(sheet, snapshot), 16, bold=True, align="center")
    write_banner(1, _describe_rules(sheet, snapshot))
    write_banner(2, join_messages("; ", _describe_state(sheet, snapshot)))
    _write_header(workbook, worksheet, headers)
    _write_rows(workbook, worksheet, table, sheet, widths[-1])
    blank = "_" * 14
    write_banner(
        HEADER_ROW + len(table) + 3,
        Message(
            t"Prepared by {blank}    Checked by {blank}    Approved by {blank}    Date {blank}"
        ),
    )
    _set_page_layout(
        worksheet, 2 if "name" in table else 1, math.ceil(sum(widths) / MAX_PAGE_WIDTH)
    )


def _get_header(name: str, sheet: MarkSheet, snapshot: RunSnapshot) -> str:
    if item := sheet.item_columns.get(name):
        points = format_points(get_item_points(item, snapshot.rubric))
        label = item.name if len(sheet.forms) > 1 else item.id
        return join_messages("\n", [label, Message(t"({points} pt)")])
    if section := sheet.section_columns.get(name):
        return join_messages("\n", [section, Message(t"subtotal")])
    return _HEADERS[name]


def _fit_width(header: str, cells: pd.Series) -> int:
    """Fit every cell. A header may wrap between its words."""
    texts = (f"{cell:.12g}" if isinstance(cell, float) else str(cell) for cell in cells.unique())
    width = max(map(measure_width, (*header.split(), *texts))) + 2
    return min(max(width, MIN_COLUMN_WIDTH), MAX_COLUMN_WIDTH)


def _describe_title(sheet: MarkSheet, snapshot: RunSnapshot) -> Message:
    if len(forms := sheet.forms) == 1:
        return Message(t"{snapshot.name}: mark sheet, form {forms[0]}")
    return Message(t"{snapshot.name}: mark sheet")


def _describe_rules(sheet: MarkSheet, snapshot: RunSnapshot) -> Message:
    if not snapshot.pass_rule:
        return Message(t"No pass rule is set.")
    rules = dict.fromkeys(filter(None, map(snapshot.totals.describe_rule, sheet.forms or [""])))
    if len(rules) != 1:
        return Message(t"The pass rule depends on the form.")
    return Message(t"To pass, a candidate needs: {next(iter(rules))}.")


def _describe_state(sheet: MarkSheet, snapshot: RunSnapshot) -> Iterator[Message]:
    if snapshot.finalized_at:
        time = datetime.fromisoformat(snapshot.finalized_at).astimezone()
        yield Message(t"Finalised on {time:%Y-%m-%d %H:%M (UTC%:z)}")
    else:
        yield Message(t"PROVISIONAL: not yet finalised")
    statuses, results = (sheet.table[name].value_counts() for name in ("status", "passed"))
    yield Message(t"candidates: {len(sheet.table):,}")
    if snapshot.pass_rule:
        yield Message(t"passed: {results.get('yes', 0):,}")
        yield Message(t"not passed: {results.get('no', 0):,}")
    if count := statuses.get(PROVISIONAL):
        yield Message(t"provisional: {count:,}")
    if count := statuses.get(ABSENT):
        yield Message(t"absent: {count:,}")
    if not sheet.item_columns and any(total.item_set for total in sheet.totals):
        yield Message(t"there are too many items for a column each")


def _write_header(workbook: Workbook, worksheet: Worksheet, headers: list[str]) -> None:
    header_format = workbook.add_format(
        {"bold": True, "border": 1, "bg_color": "#e8f0fb", "text_wrap": True, "align": "center",
         "valign": "vcenter"}
    )  # fmt: skip
    line_count = min(max(len(header.split()) for header in headers), 4)
    worksheet.set_row(HEADER_ROW, (max(line_count, 2) + 0.5) * LINE_HEIGHT_POINTS)
    for column, header in enumerate(headers):
        write_text(worksheet, HEADER_ROW, column, header, header_format)


def _write_rows(
    workbook: Workbook, worksheet: Worksheet, table: pd.DataFrame, sheet: MarkSheet, note_width: int
) -> None:
    is_numeric = [pd.api.types.is_numeric_dtype(dtype) for dtype in table.dtypes]
    styles = [
        {"border": 1, "valign": "vcenter", "bold": name in ("total", "passed")}
        | ({"align": "left", "text_wrap": True} if name == "note" else {"align": "center"})
        | ({} if numeric else {"num_format": "@"})
        for name, numeric in zip(table, is_numeric, strict=True)
    ]
    plain_formats = [workbook.add_format(style) for style in styles]
    highlights = [workbook.add_format(style | {"bg_color": "#fdf0cf"}) for style in styles]
    rows = zip(sheet.totals, *(table[name].tolist() for name in table), strict=True)
    for row, (total, *cells) in enumerate(rows, HEADER_ROW + 1):
        formats = highlights if total.status == PROVISIONAL else plain_formats
        if "note" in table and cells[-1]:
            line_count = math.ceil(measure_width(cells[-1]) / (note_width - 2))
            worksheet.set_row(row, min(line_count * LINE_HEIGHT_POINTS, MAX_ROW_HEIGHT_POINTS))
        for column, cell in enumerate(cells):
            if not is_numeric[column]:
                write_text(worksheet, row, column, cell, formats[column])
            elif cell is pd.NA or math.isnan(cell):
                worksheet.write_blank(row, column, None, formats[column])
            else:
                worksheet.write_number(row, column, cell, formats[column])


def _set_page_layout(worksheet: Worksheet, id_column_count: int, page_count: int) -> None:
    """`page_count` is the number of pages across."""
    worksheet.freeze_panes(HEADER_ROW + 1, id_column_count)
    worksheet.repeat_rows(0, HEADER_ROW)
    if page_count > 1:
        worksheet.repeat_columns(0, id_column_count - 1)
    worksheet.ignore_errors({"number_stored_as_text": "A1:A1048576"})
    worksheet.set_paper(A4_PAPER)
    worksheet.set_landscape()
    worksheet.set_margins(left=0.4, right=0.4, top=0.5, bottom=0.7)
    worksheet.center_horizontally()
    worksheet.fit_to_pages(page_count, 0)
    worksheet.set_footer("&C&P / &N")
