"""Read a marked table as training examples."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from interp_scorer.data.items import Item
from interp_scorer.data.responses import Recording, Response
from interp_scorer.data.rubric import Rubric
from interp_scorer.errors import InputError, format_truncated_list, map_collecting_errors
from interp_scorer.io.exam_session import find_item_sheet
from interp_scorer.io.item_sheet import read_item_sheet
from interp_scorer.io.marked_table import MarkedResponse, read_marked_table
from interp_scorer.io.responses import apply_item_spans, build_response, check_response_columns
from interp_scorer.messages import Message

logger = logging.getLogger(__name__)

MAX_MISSING_FILE_FRACTION = 0.5


class TrainingExample(NamedTuple):
    response: Response
    label: MarkedResponse


def read_examples(
    path: Path, item_sheet: Path | None, rubric: Rubric, max_responses: int | None = None
) -> list[TrainingExample]:
    """Return an example for each row of the table at `path` that has a mark.

    A row whose recording is missing falls back to its transcript. Raises `InputError`.
    """
    table = read_marked_table(path, rubric, max_responses)
    for note in table.notes:
        logger.warning(note)
    check_response_columns(table.responses[0].row, path)
    items = read_item_sheet(item_sheet or find_item_sheet(path.parent))
    responses = map_collecting_errors(
        lambda label: build_response(label.row, items, path.parent), table.responses
    )
    responses = apply_item_spans(responses, items)
    _check_spans(response for response in responses if not response.item.is_examiner_only)
    examples, unusable_locations, fallback_count = [], [], 0
    for response, label in zip(responses, table.responses, strict=True):
        if response.item.is_examiner_only:
            continue
        if response.recording and not response.recording.path.is_file():
            if response.transcript:
                response, fallback_count = replace(response, recording=None), fallback_count + 1
            else:
                unusable_locations.append(label.row.location)
        examples.append(TrainingExample(response, label))
    if len(unusable_locations) > MAX_MISSING_FILE_FRACTION * len(examples):
        raise InputError(
            t"{len(unusable_locations)} recordings are not found. The file column is relative to "
            t"the table's folder: {format_truncated_list(unusable_locations)}"
        )
    if fallback_count:
        logger.warning(
            Message(t"{fallback_count} recording(s) are not found: using their transcripts alone")
        )
    return examples


def _check_spans(responses: Iterable[Response]) -> None:
    """Raise `InputError` if a candidate's answers to two items are the same audio."""
    items: dict[tuple[str, Recording], Item] = {}
    for response in responses:
        if not (recording := response.recording):
            continue
        if items.setdefault((response.candidate, recording), response.item) != response.item:
            raise InputError(
                t"{recording.name} holds several answers, so each row needs a start and an "
                t"end. Score the exam first: its examiner_marks.csv has them"
            )
