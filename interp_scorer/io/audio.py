"""Reading a time span of a recording as 16 kHz samples, one array per channel."""

import atexit
import math
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from interp_scorer.data.arrays import Float32Array
from interp_scorer.data.notes import Note, NoteCode
from interp_scorer.errors import RecordingError
from interp_scorer.io.audio_containers import DECODING_ERRORS, open_tracks
from interp_scorer.io.audio_cursor import CursorCache
from interp_scorer.io.audio_resampling import (
    MARGIN_SECONDS,
    TrackSpan,
    convert_to_index,
    copy_span,
    resample_span,
)
from interp_scorer.io.audio_resampling import SAMPLE_RATE as SAMPLE_RATE
from interp_scorer.messages import describe_cause

Samples = Float32Array  # one channel at `SAMPLE_RATE`

_PROCESS_CACHE = CursorCache()
atexit.register(_PROCESS_CACHE.clear)  # a suspended decoder cannot close after module teardown


def _create_empty_samples() -> Samples:
    return np.zeros(0, np.float32)


@dataclass(frozen=True)
class Audio:
    """One channel of a time span of a recording."""

    samples: Samples
    is_damaged: bool = False  # audio is missing within the span, or its time is unreliable
    samples_before: Samples = field(default_factory=_create_empty_samples)  # adjacent to the span
    samples_after: Samples = field(default_factory=_create_empty_samples)
    other_channels: tuple[Audio, ...] = ()  # the quieter ones, loudest first
    is_truncated: bool = False  # the file ends before the span does


# A recording as it is sent to another machine: the file's contents, the decoded span, or the
# error from reading it.
AudioPayload = bytes | Audio | RecordingError


def read_audio(
    source: Path | bytes,
    start: float | None = None,
    end: float | None = None,
    channel: int | None = None,
    *,
    cache: CursorCache = _PROCESS_CACHE,
) -> Audio:
    """Read from `start` to `end` seconds of `source`, which is a file's path or its contents.

    `channel` counts from 1, through each track in turn. If it is None, the loudest channel is
    returned, with the rest in `other_channels`: mixing them would cancel a pair of opposite
    polarity. A gap in the file is filled with silence. With `cache`, the spans of one file that are
    read in order share one pass of the decoder. Raises `RecordingError` if the span has no
    decodable audio or exceeds a limit.
    """
    start = start or 0.0
    stop = math.inf if end is None else end
    spans = _decode_spans(source, start, stop, cache)
    channels, offset_seconds = _merge_tracks(spans)
    start_index, stop_index = (
        round(min(max(seconds - offset_seconds, 0) * SAMPLE_RATE, channels.shape[1]))
        for seconds in (start, stop)
    )
    if stop_index <= start_index:
        note = Note(NoteCode.NO_AUDIO_AFTER, f"{start:g}") if start else Note(NoteCode.NO_AUDIO)
        is_damaged = any(span.is_damaged for span in spans)
        raise RecordingError(Note(NoteCode.DAMAGED, note) if is_damaged else note)
    if channel is not None and channel > len(channels):
        raise RecordingError(Note(NoteCode.NO_SUCH_CHANNEL, channel, len(channels)))
    decoded_end = offset_seconds + channels.shape[1] / SAMPLE_RATE
    is_truncated = end is not None and decoded_end < end - MARGIN_SECONDS
    damage_by_channel = [span.is_damaged for span in spans for _ in range(span.channel_count)]

    def extract_channel(channel_index: int) -> Audio:
        before, samples, after = np.split(channels[channel_index], [start_index, stop_index])
        is_damaged = damage_by_channel[channel_index] if channel else any(damage_by_channel)
        return Audio(samples, is_damaged, before, after, is_truncated=is_truncated)

    if channel:
        return extract_channel(channel - 1)
    levels = np.ascontiguousarray(channels[:, start_index:stop_index].T).std(0)
    loudest, *other_channels = map(extract_channel, np.argsort(-levels, kind="stable"))
    return replace(loudest, other_channels=tuple(other_channels))


def _decode_spans(
    source: Path | bytes, start: float, stop: float, cache: CursorCache
) -> list[TrackSpan]:
    """Return the span from `start` to `stop` seconds of each track."""
    spans = []
    try:
        with open_tracks(source, start, stop, MARGIN_SECONDS, cache) as tracks:
            for track in tracks:
                with track.blocks as blocks:
                    spans.append(resample_span(blocks, start, stop, track.channel_count))
    except DECODING_ERRORS as error:
        is_system_error = isinstance(error, OSError) and type(error).__module__ == "builtins"
        code = NoteCode.UNREADABLE if is_system_error else NoteCode.UNDECODABLE
        raise RecordingError(Note(code, describe_cause(error))) from error
    has_samples = any(segment.chunks for span in spans for segment in span.segments)
    if not has_samples and not start and stop == math.inf:
        return [span._replace(segments=[]) for span in spans]
    return spans


def _merge_tracks(spans: list[TrackSpan]) -> tuple[Float32Array, float]:
    """Return the channels of all tracks, as channels x frames, and the first frame's time."""
    segments = [segment for span in spans for segment in span.segments]
    offset_seconds = min((segment.start_seconds for segment in segments), default=0.0)
    end_indices = [
        convert_to_index(segment.start_seconds, offset_seconds) + segment.frame_count
        for segment in segments
    ]
    channel_counts = [span.channel_count for span in spans]
    channels = np.zeros((sum(channel_counts), max(end_indices, default=0)), np.float32)
    for span, rows in zip(spans, np.split(channels, np.cumsum(channel_counts)[:-1]), strict=True):
        copy_span(span, rows, offset_seconds)
    return channels, offset_seconds
