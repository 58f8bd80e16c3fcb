"""The measurements that both `outcomes` and `hearings` hold as JSON."""

from interp_scorer.data.rescoring import RescoringResult, TranscriptEdit
from interp_scorer.data.transcription import SignalQuality
from interp_scorer.storage.serializers.fields import (
    Stored,
    dump_arrays,
    dump_fields,
    load_arrays,
    load_fields,
)

TIMING_KEYS = {
    "word_count": "words",
    "syllable_count": "syllables",
    "phonation_seconds": "phonation_time",
    "pause_seconds": "pause_time",
    "pause_count": "pauses",
}
_SIGNAL_QUALITY_KEYS = {
    "peak_db": "peak",
    "snr_db": "contrast",
    "clipped_fraction": "clipping",
    "speech_seconds": "seconds",
    "audio_fingerprint": "contour",
    "may_be_incomplete": "incomplete",
}
_VOICE_KEYS = {"speaker_embedding": "speaker", "has_second_voice": "second_voice"}  # from format 3
EDIT_FIELDS = ("start", "end", "original", "replacement", "probability", "is_applied")


def serialize_signal_quality(quality: SignalQuality | None) -> Stored | None:
    return dump_fields(quality, _SIGNAL_QUALITY_KEYS | _VOICE_KEYS) if quality else None


def deserialize_signal_quality(stored: Stored | None) -> SignalQuality | None:
    if not stored:
        return None
    voice = {field: stored[key] for field, key in _VOICE_KEYS.items() if stored.get(key)}
    return SignalQuality(**load_fields(stored, _SIGNAL_QUALITY_KEYS), **voice)


def serialize_rescoring(rescoring: RescoringResult | None) -> Stored | None:
    if not rescoring:
        return None
    edits = dump_arrays(rescoring.edits, EDIT_FIELDS)
    return {"first_pass": rescoring.first_pass_text, "edits": edits}


def deserialize_rescoring(stored: Stored | None) -> RescoringResult | None:
    if not stored:
        return None
    edits = load_arrays(stored["edits"], EDIT_FIELDS, TranscriptEdit)
    return RescoringResult(stored["first_pass"], tuple(edits))
