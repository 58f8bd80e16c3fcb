"""The text of worksheet cells: how it is written and measured, and the labels of codes."""

import unicodedata
from collections.abc import Mapping
from functools import cache

import pandas as pd
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from interp_scorer.catalogs import load_translations
from interp_scorer.export.translation import get_labels
from interp_scorer.messages import join_messages, translate_message

_LIST_COLUMNS = ("flags", "cause")  # codes joined by ;


def write_text(
    worksheet: Worksheet, row: int, column: int, text: str, cell_format: Format | None = None
) -> None:
    """Write `text` as a string, whatever it looks like."""
    if text.startswith("<r>"):  # XlsxWriter would write it as its own rich-text XML
        formats = [cell_format] if cell_format else []
        worksheet.write_rich_string(row, column, "<", text[1], text[2:], *formats)
    elif text:
        worksheet.write_string(row, column, text, cell_format)
    elif cell_format:
        worksheet.write_blank(row, column, None, cell_format)


def measure_width(text: str) -> int:
    """Return the width of the longest line of `text`, in which a Han character counts as 2."""
    return max(
        sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in line)
        for line in text.split("\n")
    )


def label_codes(table: pd.DataFrame, language: str) -> pd.DataFrame:
    """Return `table` with a label in `language` for each code, such as a status or a flag."""

    def label_cell(name: str, cell: str) -> str:
        codes = cell.split(";") if name in _LIST_COLUMNS else [cell]
        labels = [column_labels[name].get(code, code) for code in codes]
        return translate_message(join_messages("; ", labels), language)

    column_labels = get_column_labels(language)
    return table.assign(
        **{
            name: table[name].map({cell: label_cell(name, cell) for cell in table[name].unique()})
            for name in column_labels.keys() & set(table)
        }
    )


@cache
def get_column_labels(language: str) -> Mapping[str, Mapping[str, str]]:
    """Return the label of each code, by the name of the column that holds it."""
    pgettext, labels = load_translations(language).pgettext, get_labels(language)
    booleans = {"yes": pgettext("cell", "Yes"), "no": pgettext("cell", "No")}
    return {
        "status": {
            **labels.statuses,
            "complete": pgettext("cell", "Complete"),
            "provisional": pgettext("cell", "Provisional"),
        },
        "passed": {"yes": pgettext("cell", "Pass"), "no": pgettext("cell", "Fail")},
        "flags": labels.flags,
        "blind": booleans,
        "reason_printed": booleans,
        "sample": {
            "queue": pgettext("cell", "Queue"),
            "random": pgettext("cell", "Random sample"),
            "chosen": pgettext("cell", "Chosen"),
        },
        "role": {
            "independent": pgettext("cell", "Independent mark"),
            "correction": pgettext("cell", "Own correction"),
            "adjudication": pgettext("cell", "Adjudication"),
            "overruling": pgettext("cell", "Overruling"),
            "cut_moved": pgettext("cell", "Cut moved"),
            "not_an_answer": pgettext("cell", "Not an answer"),
            "not_an_answer_withdrawn": pgettext("cell", "May be an answer"),
        },
        "cause": {
            "response": pgettext("cell", "Response"),
            "item": pgettext("cell", "Item"),
            "marking": pgettext("cell", "Model or scale"),
            "examiner": pgettext("cell", "Examiner"),
            "total": pgettext("cell", "Total"),
            "removed": pgettext("cell", "Removed"),
            "scored again": pgettext("cell", "Scored again"),
        },
    }
