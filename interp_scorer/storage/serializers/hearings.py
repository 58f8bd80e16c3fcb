"""The `hearings` table: transcriptions."""

import json
from sqlite3 import Row

import numpy as np

from interp_scorer.data.flags import Flag
from interp_scorer.data.transcription import FluencyFeatures, SpeechTiming, Transcription
from interp_scorer.storage.serializers.fields import Stored, dump_fields, encode_json, load_fields
from interp_scorer.storage.serializers.measurements import (
    TIMING_KEYS,
    deserialize_rescoring,
    deserialize_signal_quality,
    serialize_rescoring,
    serialize_signal_quality,
)

_TRANSCRIPTION_KEYS = {
    "text": "transcript",
    "english_text": "english",
    "log_probability": "log_probability",
    "prompt_text": "prompt",
    "channel_index": "track",
}


def serialize_transcription(transcription: Transcription) -> Stored:
    """Return a JSON column, and one with the mean encoder state as little-endian float32."""
    stored = dump_fields(transcription, _TRANSCRIPTION_KEYS) | {
        "flags": transcription.flags,
        "delivery": None,
        "sound": serialize_signal_quality(transcription.signal_quality),
        "rescoring": serialize_rescoring(transcription.rescoring),
        "rescored": transcription.is_rescored,
        "speech": transcription.speech_spans,
        "left_out": transcription.excluded_spans,
    }
    encoder_mean = b""
    if features := transcription.fluency_features:
        timing = dump_fields(features.timing, TIMING_KEYS)
        stored["delivery"] = {"timing": timing, "whisper": features.recognizer_name}
        encoder_mean = features.encoder_mean.astype("<f4").tobytes()
    return {"heard": encode_json(stored), "voice": encoder_mean}


def deserialize_transcription(row: Row) -> Transcription:
    stored = json.loads(row["heard"])
    fluency_features = None
    if stored_features := stored["delivery"]:
        fluency_features = FluencyFeatures(
            timing=SpeechTiming(**load_fields(stored_features["timing"], TIMING_KEYS)),
            encoder_mean=np.frombuffer(row["voice"], "<f4"),
            recognizer_name=stored_features["whisper"],
        )
    return Transcription(
        flags=tuple(map(Flag, stored["flags"])),
        fluency_features=fluency_features,
        signal_quality=deserialize_signal_quality(stored["sound"]),
        rescoring=deserialize_rescoring(stored.get("rescoring")),
        is_rescored=stored.get("rescored", False),
        speech_spans=list(map(tuple, stored["speech"])),
        excluded_spans=list(map(tuple, stored["left_out"])),
        **load_fields(stored, _TRANSCRIPTION_KEYS),
    )
