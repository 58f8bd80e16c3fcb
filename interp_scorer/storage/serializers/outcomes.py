"""The `outcomes` table: machine scores."""

import json
from sqlite3 import Row

from interp_scorer.data.rescoring import TranscriptEdit
from interp_scorer.data.scores import AlternativeReading, MachineScore
from interp_scorer.data.transcription import SpeechTiming
from interp_scorer.storage.serializers.fields import (
    Stored,
    dump_arrays,
    dump_fields,
    encode_json,
    load_arrays,
    load_fields,
    parse_flags,
)
from interp_scorer.storage.serializers.measurements import (
    EDIT_FIELDS,
    TIMING_KEYS,
    deserialize_rescoring,
    deserialize_signal_quality,
    serialize_rescoring,
    serialize_signal_quality,
)
from interp_scorer.storage.serializers.notes import deserialize_note, serialize_note

_SCORE_KEYS = {
    "raw_score": "raw_score",
    "transcript": "transcript",
    "error_probability": "doubt",
    "large_error_probability": "large_error",
}
_CONFIDENCE_KEYS = {
    "centrality": "middling",
    "centrality_times_score": "upper middling",
    "content_excess": "content above",
    "ensemble_std": "networks apart",
    "centrality_if_recognized": "recognised",
    "centrality_times_surprisal": "surprise",
    "sqrt_best_case_gain": "at stake",
}
_CONFIDENCE_NAMES = {key: name for name, key in _CONFIDENCE_KEYS.items()}
_INDICATOR_COLUMNS = ("keywords", "content", "grammar", "fluency")
_OTHER_INDICATORS_KEY = "indicators"  # in `signs`, for indicators that have no column


def serialize_score(score: MachineScore) -> Stored:
    """Return the columns of `outcomes` that come from `score`. Its explanation is stored apart."""
    indicators = dict(score.indicators)
    columns = {column: indicators.pop(column, None) for column in _INDICATOR_COLUMNS}
    auxiliary: Stored = {
        _CONFIDENCE_KEYS.get(name, name): value for name, value in score.confidence_features.items()
    }
    if indicators:
        auxiliary[_OTHER_INDICATORS_KEY] = indicators
    return {
        **dump_fields(score, _SCORE_KEYS),
        **columns,
        **serialize_note(score.note),
        "flags": ";".join(score.flags),
        "timing": encode_json(dump_fields(score.timing, TIMING_KEYS) if score.timing else {}),
        "signs": encode_json(auxiliary),
        "sound": encode_json(serialize_signal_quality(score.signal_quality)),
        "rescoring": encode_json(serialize_rescoring(score.rescoring)),
        "logits": encode_json(dict(score.error_logits)),
        "readings": encode_json(list(map(_serialize_reading, score.alternative_readings))),
    }


def deserialize_score(row: Row) -> MachineScore:
    timing, auxiliary = json.loads(row["timing"]), json.loads(row["signs"])
    indicators = {column: row[column] for column in _INDICATOR_COLUMNS if row[column] is not None}
    indicators |= auxiliary.pop(_OTHER_INDICATORS_KEY, {})
    return MachineScore(
        indicators=indicators,
        flags=parse_flags(row["flags"]),
        note=row["note"] and deserialize_note(row["note"], row["note_codes"]),
        timing=SpeechTiming(**load_fields(timing, TIMING_KEYS)) if timing else None,
        signal_quality=deserialize_signal_quality(json.loads(row["sound"])),
        confidence_features={
            _CONFIDENCE_NAMES.get(key, key): value for key, value in auxiliary.items()
        },
        rescoring=deserialize_rescoring(json.loads(row["rescoring"])),
        error_logits=json.loads(row["logits"]),
        alternative_readings=tuple(map(_deserialize_reading, json.loads(row["readings"]))),
        **load_fields(row, _SCORE_KEYS),
    )


def _serialize_reading(reading: AlternativeReading) -> Stored:
    edits = dump_arrays(reading.reversed_edits, EDIT_FIELDS)
    return {"raw_score": reading.raw_score, "edits": edits}


def _deserialize_reading(stored: Stored) -> AlternativeReading:
    edits = load_arrays(stored["edits"], EDIT_FIELDS, TranscriptEdit)
    return AlternativeReading(stored["raw_score"], tuple(edits))
