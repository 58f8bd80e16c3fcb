"""Tidy tables for linguists: a row per response, word, pause, key point, edit and meaning unit."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import pandas as pd

from interp_scorer.data.explanation import Explanation, NormalizationAction, Verdict
from interp_scorer.data.rescoring import RescoringResult
from interp_scorer.data.transcription import SignalQuality, Transcription
from interp_scorer.export.dictionary import load_data_dictionary
from interp_scorer.export.meaning import list_meaning_rows
from interp_scorer.review.final_score import FinalScore
from interp_scorer.review.snapshot import RunSnapshot
from interp_scorer.storage.fingerprints import has_typed_transcript
from interp_scorer.storage.reader import RunReader

ID_COLUMNS = ["response", "candidate", "form", "item"]
WORD_COLUMNS = """
    word fate scored_as wrong key_point tag keywords_attention content_attention grammar_attention
""".split()
KEY_POINT_COLUMNS = ["wordings", "source", "verdict", "credit", "said"]
MEANING_UNIT_COLUMNS = ["reference", "verdict", "said", "probability", "weight"]
PAUSE_COLUMNS = ["start", "end", "seconds"]
TRANSCRIPT_EDIT_COLUMNS = ["original", "replacement", "probability", "applied"]
_CONTRIBUTION_NAMES = "keywords content grammar fluency trained unanswered".split()
_COUNT_COLUMNS = ["fillers", "removed", *map(str, Verdict)]
_MEASURE_COLUMNS = [
    *("first_pass_transcript", "applied_edits"),
    *_COUNT_COLUMNS,
    *("closest_reference", "figures_missing", "figures_stray"),
    *("implies_reference", "implied_by_reference", "flawless"),
    *(f"from_{name}" for name in _CONTRIBUTION_NAMES),
    *("peak", "contrast", "clipping", "start", "end"),
]


@dataclass(frozen=True)
class Tables:
    """The tables join on the column `response`, and `dictionary` explains every column."""

    measures: pd.DataFrame
    words: pd.DataFrame
    pauses: pd.DataFrame
    key_points: pd.DataFrame
    transcript_edits: pd.DataFrame
    dictionary: pd.DataFrame
    meaning_units: pd.DataFrame


def build_tidy_tables(
    snapshot: RunSnapshot, reader: RunReader, row_indices: Sequence[int]
) -> Tables:
    measure_rows, word_rows, pause_rows, key_point_rows, edit_rows = [], [], [], [], []
    meaning_rows = []
    for index in row_indices:
        final_score = snapshot.final_scores[index]
        record = final_score.record
        ids = (index + 1, *record.key)
        measures = _get_signal_measures(final_score.machine_score.signal_quality)
        if explanation := reader.get_explanation(final_score.current_record):
            measures |= _get_explanation_measures(explanation)
            word_rows += _number_rows(ids, _list_word_cells(explanation))
            key_point_rows += _number_rows(ids, _list_key_point_cells(explanation))
            meaning_rows += _number_rows(ids, list_meaning_rows(explanation.alignment))
        transcription = (
            reader.get_transcription(record, snapshot.signature) if record.file else None
        )
        if transcription:
            pause_rows += _number_rows(ids, list(transcription.iter_pauses(record.start or 0)))
        measures |= _get_first_pass_measures(final_score, transcription)
        measure_rows.append(measures | {"start": record.start, "end": record.end})
        if rescoring := final_score.machine_score.rescoring:
            edit_rows += _number_rows(ids, _list_edit_cells(rescoring))

    scores = snapshot.scores.loc[row_indices].assign(response=[index + 1 for index in row_indices])
    measure_table = pd.DataFrame(measure_rows, row_indices)
    extra_columns = [name for name in measure_table if name not in _MEASURE_COLUMNS]
    measure_table = scores[[*ID_COLUMNS, *scores.columns.drop(ID_COLUMNS)]].join(
        [
            snapshot.timings.loc[row_indices].drop(columns="cohort").round(4),
            measure_table.reindex(columns=[*_MEASURE_COLUMNS, *extra_columns]).round(3),
        ]
    )
    integer_columns = [*_COUNT_COLUMNS, "words", "syllables", "pauses", "applied_edits"]
    integer_types = dict.fromkeys(integer_columns, "Int64")
    leading = [*ID_COLUMNS, "position"]
    word_table = pd.DataFrame(word_rows, columns=[*leading, *WORD_COLUMNS])
    edit_table = pd.DataFrame(edit_rows, columns=[*leading, *TRANSCRIPT_EDIT_COLUMNS])
    meaning_table = pd.DataFrame(meaning_rows, columns=[*leading, *MEANING_UNIT_COLUMNS])
    return Tables(
        measures=measure_table.astype(integer_types).reset_index(drop=True),
        words=word_table.astype({"key_point": "Int64"}),
        pauses=pd.DataFrame(pause_rows, columns=[*leading, *PAUSE_COLUMNS]),
        key_points=pd.DataFrame(key_point_rows, columns=[*leading, *KEY_POINT_COLUMNS]),
        transcript_edits=edit_table.astype({"probability": float, "applied": bool}),
        dictionary=load_data_dictionary(),
        meaning_units=meaning_table.astype({"probability": float, "weight": float}).round(3),
    )


def _number_rows(
    ids: tuple[object, ...], rows: Sequence[tuple[object, ...]]
) -> list[tuple[object, ...]]:
    """Prefix each row with `ids` and its position, counted from 1."""
    return [(*ids, position, *cells) for position, cells in enumerate(rows, 1)]


def _list_word_cells(explanation: Explanation) -> list[tuple[object, ...]]:
    return [
        (word.text, word.action, word.scored_as, word.is_wrong,
         None if word.key_point_index is None else word.key_point_index + 1, word.tag,
         word.keywords_attention, word.content_attention, word.grammar_attention)
        for word in explanation.words
    ]  # fmt: skip


def _list_key_point_cells(explanation: Explanation) -> list[tuple[object, ...]]:
    return [
        (point.wordings, point.source, point.verdict, point.credit, point.matched_text)
        for point in explanation.key_points
    ]


def _list_edit_cells(rescoring: RescoringResult) -> list[tuple[object, ...]]:
    return [
        (edit.original, edit.replacement, edit.probability, edit.is_applied)
        for edit in rescoring.edits
    ]


def _get_first_pass_measures(
    final_score: FinalScore, transcription: Transcription | None
) -> dict[str, object]:
    """Describe the machine's own recognition, even if an examiner has corrected it."""
    score = final_score.machine_score
    if score.rescoring:
        edit_count = sum(edit.is_applied for edit in score.rescoring.edits)
        return {
            "first_pass_transcript": score.rescoring.first_pass_text,
            "applied_edits": edit_count,
        }
    record = final_score.record
    if score.raw_score is None or not record.file or has_typed_transcript(record, score.transcript):
        return {"first_pass_transcript": ""}
    english_text = transcription.english_text if transcription else score.transcript
    return {"first_pass_transcript": english_text, "applied_edits": 0}


def _get_signal_measures(quality: SignalQuality | None) -> dict[str, object]:
    if not quality:
        return {}
    return {
        "peak": quality.peak_db,
        "contrast": quality.snr_db,
        "clipping": quality.clipped_fraction,
    }


def _get_explanation_measures(explanation: Explanation) -> dict[str, object]:
    action_counts = Counter(word.action for word in explanation.words)
    verdict_counts = Counter(point.verdict for point in explanation.key_points)
    segments = explanation.segments
    contributions = dict.fromkeys(_CONTRIBUTION_NAMES) | explanation.contributions
    return {
        "fillers": action_counts[NormalizationAction.FILLER],
        "removed": action_counts[NormalizationAction.REMOVED],
        **{str(verdict): verdict_counts[verdict] for verdict in Verdict},
        "closest_reference": " ".join(segment.reference for segment in segments),
        "figures_missing": ";".join(
            number for segment in segments for number in segment.missing_numbers
        ),
        "figures_stray": ";".join(
            number for segment in segments for number in segment.unexpected_numbers
        ),
        "implies_reference": fmean(segment.implies_reference for segment in segments),
        "implied_by_reference": fmean(segment.implied_by_reference for segment in segments),
        "flawless": explanation.base_value,
        **{f"from_{name}": value for name, value in contributions.items()},
    }
