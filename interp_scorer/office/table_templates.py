"""Empty workbooks to fill in, with a second worksheet that explains each column."""

import io

import xlsxwriter

from interp_scorer.messages import Message, translate_message
from interp_scorer.office.grids import GridSchema

WIDE_COLUMNS = frozenset(["source", "reference", "reference 2", "keywords"])
COLUMN_DESCRIPTIONS = {
    "item": Message(
        t"The item's id, as in the recordings' names, such as Q1. List the items in exam order."
    ),
    "source": Message(t"The text that the candidate interprets."),
    "reference": Message(
        t"A correct answer. For another, add a row below and fill in only this column."
    ),
    "keywords": Message(t"Optional. Key points, such as 工厂=factory|plant; 明年=next year"),
    "points": Message(
        t"Optional. What the item is worth in the total. Give it for every item, or none."
    ),
    "section": Message(t"Optional. The part of the exam, if each part has a minimum."),
    "reference 2": Message(t"Optional. Another correct answer."),
    "examiner only": Message(t"Optional. Yes if only examiners mark the item."),
    "form": Message(t"Optional. The form, if the exam has several."),
    "weight": Message(t"Optional. It multiplies the item's score in the total."),
    "start": Message(
        t"Optional. The second at which the answer starts in a whole-exam recording. Leave it "
        t"empty to have answers found."
    ),
    "end": Message(t"Optional. The second at which the answer ends."),
    "candidate": Message(t"The candidate's id, as in the recordings' names."),
    "name": Message(t"Optional. The candidate's name."),
    "absent": Message(t"Optional. Yes if the candidate was absent."),
    "waive fluency": Message(t"Optional. Yes to mark the words alone, as for a stammer."),
}


def encode_template(schema: GridSchema, language: str) -> bytes:
    """Return an XLSX file. Its cells are formatted as text, so that Excel keeps 007 and 1:30."""
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True}) as workbook:
        text_format = workbook.add_format({"num_format": "@", "text_wrap": True, "valign": "top"})
        header_format = workbook.add_format({"bold": True, "bg_color": "#E8F0FB"})
        table = workbook.add_worksheet(translate_message(Message(t"Fill in"), language))
        notes = workbook.add_worksheet(translate_message(Message(t"How to fill in"), language))
        table.freeze_panes(1, 0)
        notes.set_column(0, 0, 120)
        for index, column in enumerate((*schema.basic_columns, *schema.further_columns)):
            header = schema.get_header(column, language)
            table.set_column(index, index, 45 if column in WIDE_COLUMNS else 14, text_format)
            table.write_string(0, index, header, header_format)
            note = Message(t"{header}: {COLUMN_DESCRIPTIONS[column]}")
            notes.write_string(index, 0, translate_message(note, language))
    return output.getvalue()
