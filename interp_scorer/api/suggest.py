"""`suggest`: find wordings of key points that an item sheet does not list."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from interp_scorer.api.arguments import AnyPath, check_new_csv_file
from interp_scorer.data.items import Item
from interp_scorer.data.responses import Response
from interp_scorer.data.rubric import Rubric, RubricOverride, resolve_rubric
from interp_scorer.errors import RecordingError
from interp_scorer.inference import registry
from interp_scorer.io.csv_writer import encode_csv
from interp_scorer.io.edited_files import write_preserving_edits
from interp_scorer.io.item_sheet import read_item_sheet
from interp_scorer.io.wordings import WORDING_COLUMNS
from interp_scorer.parallel import ProgressCallback, count_available_cores, map_unordered
from interp_scorer.text.key_points import ensure_key_points
from interp_scorer.text.normalization import normalize_response, normalize_text
from interp_scorer.training.examples import read_examples

if TYPE_CHECKING:
    from interp_scorer.asr.base import SpeechRecognizer

MAX_RESPONSES_PER_ITEM = 100


def suggest(
    items: AnyPath,
    marks: AnyPath | None = None,
    out: AnyPath = "wordings.csv",
    *,
    rubric: RubricOverride = None,
    on_progress: ProgressCallback | None = None,
) -> pd.DataFrame:
    """Return the unlisted wordings that good translations of each item use.

    Args:
        items: The item sheet, whose references are searched.
        marks: A marked table, whose responses at the top level are searched too.
        out: A new CSV file for the table. It is not written if the table is empty.
        rubric: The rubric of the marks, if it is not the default.
        on_progress: Called with the number of items completed and the total.

    Raises:
        InputError: If a table is invalid, or `out` exists.
    """
    check_new_csv_file(Path(out))
    all_items = [item for item in read_item_sheet(Path(items)) if not item.is_examiner_only]
    marks_rubric = resolve_rubric(rubric)
    responses = _select_best_responses(Path(marks), Path(items), marks_rubric) if marks else {}

    # These take seconds to import, and an invalid table should be refused at once.
    from interp_scorer.asr.recognizer import WhisperRecognizer
    from interp_scorer.asr.whisper import Whisper
    from interp_scorer.inference.runtime import TextModel
    from interp_scorer.text.encoder import TextEncoder
    from interp_scorer.text.entailment import NliModel
    from interp_scorer.text.wordings import find_wordings

    encoder = TextEncoder(TextModel(registry.DEFAULT_ENCODER))
    nli_model = NliModel(TextModel(registry.DEFAULT_NLI_MODEL))
    recognizer = None
    if any(response.needs_recognition for group in responses.values() for response in group):
        recognizer = WhisperRecognizer(Whisper(registry.DEFAULT_WHISPER))

    def build_rows(item: Item) -> list[tuple[object, ...]]:
        translations = {text: normalize_text(text) for text in item.references}
        for text in _iter_transcripts(responses.get(item, []), recognizer):
            translations[text] = normalize_response(text, item)
        translations = {text: tokens for text, tokens in translations.items() if tokens}
        texts, key_points = list(translations), ensure_key_points(item).key_points
        return [
            (item.form, item.id, str(key_points[match.key_point_index]), match.wording, "",
             match.occurrence_count, round(match.similarity, 2), texts[match.example_index])
            for match in find_wordings(item, list(translations.values()), encoder, nli_model)
        ]  # fmt: skip

    rows_by_item = {}
    for item, rows in map_unordered(build_rows, all_items, count_available_cores()):
        rows_by_item[item] = rows
        if on_progress:
            on_progress(len(rows_by_item), len(all_items))
    rows = [row for item in all_items for row in rows_by_item[item]]
    table = pd.DataFrame(rows, columns=list(WORDING_COLUMNS))
    if rows:  # `out` may have been created during the search
        write_preserving_edits(Path(out), encode_csv(table))
    return table


def _select_best_responses(
    marks_path: Path, item_sheet: Path, rubric: Rubric
) -> dict[Item, list[Response]]:
    """Return each item's responses at the top level, from the highest mark down."""
    top_level, _ = rubric.levels[0]
    responses: dict[Item, list[Response]] = defaultdict(list)
    examples = read_examples(marks_path, item_sheet, rubric)
    for response, label in sorted(examples, key=lambda example: -example.label.mark):
        if rubric.get_level(label.mark) == top_level:
            responses[response.item].append(response)
    return {item: group[:MAX_RESPONSES_PER_ITEM] for item, group in responses.items()}


def _iter_transcripts(
    responses: Sequence[Response], recognizer: SpeechRecognizer | None
) -> Iterator[str]:
    """Yield each response's first-pass English, skipping a recording that cannot be read."""
    from interp_scorer.asr.transcribe import transcribe_response

    for response in responses:
        if not response.needs_recognition:
            yield response.transcript or ""
            continue
        try:
            transcription = transcribe_response(response, recognizer)
        except RecordingError:
            continue
        rescoring = transcription.rescoring  # it favors the wordings that are already listed
        yield rescoring.first_pass_text if rescoring else transcription.english_text
