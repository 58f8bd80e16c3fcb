"""Reading a responses table, which has a transcript or a recording for each response."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from interp_scorer.data.cuts import ExamLayout
from interp_scorer.data.items import FULL_SPAN, Item, ItemSheet, TimeSpan, normalize_id
from interp_scorer.data.responses import Recording, Response
from interp_scorer.errors import InputError, map_collecting_errors
from interp_scorer.io.item_sheet import ITEM_COLUMNS
from interp_scorer.io.tables import TableRow, read_table
from interp_scorer.io.text_decoding import GARBLED_TEXT_MESSAGE
from interp_scorer.io.time_spans import TIME_SPAN_COLUMNS, read_time_span

MAX_TRANSCRIPT_CHARACTERS = 12_000  # ten minutes of fast speech

RESPONSE_COLUMNS = {
    "candidate": ("candidate id", "考号", "准考证号", "考生号"),
    "item": ITEM_COLUMNS["item"],
    "form": ITEM_COLUMNS["form"],
    "transcript": ("转写", "转写文本"),
    "file": ("audio", "文件", "录音"),
    **TIME_SPAN_COLUMNS,
    "channel": ("声道",),
}
_SCIENTIFIC_NOTATION = re.compile(r"\d([.,]\d+)?E\+\d\d", re.IGNORECASE)


def read_responses(
    path: Path, items: ItemSheet | None, roster_forms: Mapping[str, str] | None = None
) -> list[Response]:
    """Return a response for each row. Raises one `InputError` that lists every invalid row.

    `roster_forms` maps a normalized candidate ID to the form to use for a row that names none. If
    `items` is None, only the header and the candidate IDs are checked, and the list is empty.
    """
    rows = _read_rows(path)
    check_response_columns(rows[0], path)
    if items is None:
        map_collecting_errors(check_candidate_id, rows)
        return []

    if "item" not in rows[0].cells:
        groups = map_collecting_errors(partial(_expand_row, items, roster_forms or {}), rows)
        rows = [row for group in groups for row in group]

    def parse_row(row: TableRow) -> Response:
        roster_form = (roster_forms or {}).get(normalize_id(row["candidate"]), "")
        if not row["form"] and roster_form and items.find_items(row["item"], roster_form):
            row = row.replace_cells(form=roster_form)
        return build_response(row, items, path.parent)

    responses = apply_item_spans(map_collecting_errors(parse_row, rows), items)
    return _attach_layouts(responses, items)


def _read_rows(path: Path) -> list[TableRow]:
    """A table needs no item column if it gives each candidate one file, with no times."""
    try:
        return read_table(path, RESPONSE_COLUMNS, required=("candidate", "item"))
    except InputError as error:
        with suppress(InputError):
            rows = read_table(path, RESPONSE_COLUMNS, required=("candidate", "file"))
            has_answer_columns = rows[0].cells.keys() & {"item", "transcript", *TIME_SPAN_COLUMNS}
            if not has_answer_columns and len({row["candidate"] for row in rows}) == len(rows):
                return rows
        raise error from None


def _expand_row(items: ItemSheet, roster_forms: Mapping[str, str], row: TableRow) -> list[TableRow]:
    """Return a copy of `row` for each item of its candidate's form."""
    form = normalize_id(row["form"] or roster_forms.get(normalize_id(row["candidate"]), ""))
    form_items = [item for item in items if not form or normalize_id(item.form) in ("", form)]
    if len({item.form for item in form_items}) != 1:
        raise InputError(t"{row.location}: give one of the item sheet's forms in a form column")
    return [row.replace_cells(item=item.id, form=item.form) for item in form_items]


def _attach_layouts(responses: list[Response], items: ItemSheet) -> list[Response]:
    """Mark each answer that must be found: one with no times, in a file for several items.

    A file that is repeated among at least as many separate clips is a mistake, and is left out.
    """
    spans_by_file: dict[tuple[str, str, Path], dict[Item, TimeSpan]] = defaultdict(dict)
    for response in responses:
        if recording := response.recording:
            spans = spans_by_file[response.candidate, response.item.form, recording.path]
            spans.setdefault(response.item, (recording.start, recording.end))
    clip_counts = Counter(key[0] for key, spans in spans_by_file.items() if len(spans) == 1)
    item_indices = {item: index for index, item in enumerate(items)}
    layouts = {}
    for key, spans in spans_by_file.items():
        if len(spans) > max(clip_counts[key[0]], 1) and FULL_SPAN in spans.values():
            file_items = tuple(sorted(spans, key=item_indices.__getitem__))
            layouts[key] = ExamLayout(file_items, tuple(spans[item] for item in file_items))

    def attach_layout(response: Response) -> Response:
        recording, item = response.recording, response.item
        if not recording or (recording.start, recording.end) != FULL_SPAN:
            return response
        if not (layout := layouts.get((response.candidate, item.form, recording.path))):
            return response
        return replace(
            response, recording=recording.select_answer(layout, layout.items.index(item))
        )

    return list(map(attach_layout, responses))


def apply_item_spans(responses: list[Response], items: ItemSheet) -> list[Response]:
    """Narrow each whole file that a candidate uses for several items to the span of each item."""
    use_counts = Counter((response.candidate, response.recording) for response in responses)

    def apply_span(response: Response) -> Response:
        recording = response.recording
        if (
            recording
            and (recording.start, recording.end) == FULL_SPAN
            and use_counts[response.candidate, recording] > 1
        ):
            start, end = items.get_span(response.item)
            return replace(response, recording=replace(recording, start=start, end=end))
        return response

    return [apply_span(response) for response in responses]


def check_response_columns(row: TableRow, path: Path) -> None:
    """Raise `InputError` if the table of `row` has neither a transcript nor a file column."""
    if "transcript" not in row.cells and "file" not in row.cells:
        raise InputError(t"{path.name}: the header row needs a transcript or a file column")


def check_candidate_id(row: TableRow) -> None:
    """Raise `InputError` if the candidate ID is empty, or was destroyed when it was saved."""
    if not row["candidate"]:
        raise InputError(t"{row.location}: no candidate")
    if "??" in row["candidate"] or "\N{REPLACEMENT CHARACTER}" in row["candidate"]:
        raise InputError(t"{row.location}: candidate {row['candidate']}: {GARBLED_TEXT_MESSAGE}")
    if _SCIENTIFIC_NOTATION.fullmatch(row["candidate"]):
        raise InputError(
            t"{row.location}: Excel has rounded the candidate id to {row['candidate']}. "
            t"Format the column as text and enter the ids again"
        )


def build_response(row: TableRow, items: ItemSheet, base_directory: Path) -> Response:
    """Return the response in `row`. Its file, if it has one, is relative to `base_directory`."""
    check_candidate_id(row)
    if len(row["transcript"]) > MAX_TRANSCRIPT_CHARACTERS:
        raise InputError(
            t"{row.location}: the transcript is over the limit of "
            t"{MAX_TRANSCRIPT_CHARACTERS:,} characters"
        )
    item = find_item(row, items)
    if row["file"]:
        recording = _parse_recording(row, item, base_directory)
        return Response(row["candidate"], item, recording, row["transcript"] or None)
    return Response(row["candidate"], item, transcript=row.cells.get("transcript"))


def find_item(row: TableRow, items: ItemSheet) -> Item:
    """Return the item that `row` names. Raises `InputError` unless exactly one matches."""
    matches = items.find_items(row["item"], row["form"])
    if not matches:
        if row["form"]:
            raise InputError(
                t"{row.location}: item '{row['item']}' is not in the item sheet under form "
                t"{row['form']}"
            )
        raise InputError(t"{row.location}: item '{row['item']}' is not in the item sheet")
    if len(matches) > 1:
        raise InputError(
            t"{row.location}: item {row['item']} is in several forms. Add a form column"
        )
    return matches[0]


def _parse_recording(row: TableRow, item: Item, base_directory: Path) -> Recording:
    start, end = read_time_span(row, item.references)
    channel = row.get_number("channel")
    if channel is not None and (channel < 1 or not channel.is_integer()):
        raise InputError(
            t"{row.location}: channel is '{row['channel']}', not 1 (left), 2 (right) or higher"
        )
    path = base_directory / row["file"].replace("\\", "/")
    return Recording(path, row["file"], start, end, int(channel) if channel else None)
