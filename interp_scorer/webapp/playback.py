"""The audio and the timeline that the player on a response's page loads."""

import io

import numpy as np
import soundfile

from interp_scorer.asr.speakers import select_distinct_channels
from interp_scorer.data.arrays import Float32Array
from interp_scorer.data.transcription import convert_span_to_seconds
from interp_scorer.io.audio import SAMPLE_RATE, Audio
from interp_scorer.review.details import ResponseDetails

CONTEXT_SECONDS = 10  # played on request, on each side of a response cut from a longer file
TARGET_PEAK = 0.9
PEAK_PERCENTILE = 99.99
MAX_GAIN = 100


def encode_for_playback(audio: Audio) -> bytes:
    """Return a 16-bit WAV file of the distinct channels, each peak-normalized to be audible."""
    channels = select_distinct_channels(audio)
    samples = np.column_stack([channel.audio.samples for channel in channels])
    peaks = np.percentile(abs(samples), PEAK_PERCENTILE, axis=0)
    gains = TARGET_PEAK / peaks.clip(min=1 / MAX_GAIN)
    buffer = io.BytesIO()
    soundfile.write(buffer, (samples * gains).clip(-1, 1), SAMPLE_RATE, "PCM_16", format="WAV")
    return buffer.getvalue()


def encode_peaks(peaks: Float32Array) -> bytes:
    """Return a byte for each of `peaks`. The square root keeps quiet speech visible by a beep."""
    max_peak = max(float(np.percentile(peaks, 99.9)), 1 / MAX_GAIN)
    return (255 * np.sqrt(np.nan_to_num(peaks / max_peak).clip(0, 1))).astype(np.uint8).tobytes()


def build_timeline(details: ResponseDetails) -> dict[str, object]:
    """Return the JSON object that player.js draws, in seconds of the original recording."""
    record, transcription = details.final_score.record, details.transcription
    start = record.start or 0
    excluded_spans = transcription.excluded_spans if transcription else ()
    return {
        "start": start,
        "end": record.end,
        "contextStart": max(start - CONTEXT_SECONDS, 0),
        "pauses": list(transcription.iter_pauses(start)) if transcription else [],
        "excludedSpans": [convert_span_to_seconds(span, start) for span in excluded_spans],
    }
