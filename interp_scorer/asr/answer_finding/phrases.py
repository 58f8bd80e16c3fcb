"""Detect the phrases and beeps of a long recording, one block at a time. Whisper is not needed."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from interp_scorer.asr.beeps import PADDING_FRAMES as BEEP_PADDING_FRAMES
from interp_scorer.asr.beeps import find_beeps
from interp_scorer.asr.segmentation import FramedAudio
from interp_scorer.asr.speaker_network import compute_window_means, load_speaker_network
from interp_scorer.asr.speakers import select_distinct_channels
from interp_scorer.asr.vad import DIGITAL_SILENCE_DB, MIN_PAUSE_FRAMES, VadResult, find_runs
from interp_scorer.data.arrays import BoolArray, Float32Array, Float64Array
from interp_scorer.data.notes import Note, NoteCode
from interp_scorer.data.responses import MAX_RESPONSE_SECONDS
from interp_scorer.data.transcription import FRAMES_PER_SECOND, FrameSpan
from interp_scorer.errors import RecordingError
from interp_scorer.io import audio_ffmpeg
from interp_scorer.io.audio import SAMPLE_RATE, Audio, read_audio
from interp_scorer.io.audio_containers import DECODING_ERRORS

MAX_RECORDING_HOURS = 4
MAX_RECORDING_SECONDS = MAX_RECORDING_HOURS * 3600
BLOCK_SECONDS = 60

# Each pass takes the frames near their local peak, so that a faint voice next to a loud one
# becomes a separate phrase in a later pass.
PASS_COUNT = 3
MIN_SNR_DB = 4.0
MIN_BURST_FRAMES = 8  # a shorter sound is a click
LOCAL_PEAK_FRAMES = 3 * FRAMES_PER_SECOND
CORE_RANGE_DB = 13.0  # below the local peak
EDGE_RANGE_DB = 24.0
MAX_EDGE_FRAMES = 20
GUARD_FRAMES = 10  # around a phrase, which later passes skip

# A longer phrase is split, because the speaker may change without a pause.
MAX_PHRASE_FRAMES = 3 * FRAMES_PER_SECOND
MIN_SPLIT_FRAMES = FRAMES_PER_SECOND
PHRASE_PADDING_FRAMES = 6
PEAK_PERCENTILE = 90
NOISE_WINDOW_SECONDS = 0.6

MIN_CROSSTALK_CORRELATION = 0.7  # of a phrase's levels with those of a louder channel


class Interval(NamedTuple):
    start: float  # seconds
    end: float


@dataclass(frozen=True, eq=False)
class Phrase:
    """A sound without pauses, which may be speech. Times are in seconds."""

    start: float
    end: float
    level_db: float
    voice_vector: Float32Array  # the sum of the speaker network's vectors
    noise_logit: float  # of its most speech-like part


@dataclass(frozen=True)
class RecordingScan:
    duration_seconds: float
    phrases: list[Phrase]  # in order of their start
    beeps: list[Interval]
    noise_floor_db: float = DIGITAL_SILENCE_DB


def scan_recording(path: Path, channel: int | None = None) -> RecordingScan:
    """Return the phrases and beeps of `channel`, or of every channel.

    Raises `RecordingError` if the file is unreadable or longer than `MAX_RECORDING_HOURS`.
    """
    _check_declared_duration(path)
    blocks = []
    for offset in range(0, MAX_RECORDING_SECONDS + 1, BLOCK_SECONDS):
        audio = read_audio(path, offset, offset + BLOCK_SECONDS, channel)
        blocks.append(_scan_block(audio, offset))
        if not len(audio.samples_after):
            return RecordingScan(
                offset + blocks[-1].duration_seconds,
                sorted((p for block in blocks for p in block.phrases), key=lambda p: p.start),
                sorted(beep for block in blocks for beep in block.beeps),
                float(np.median([block.noise_floor_db for block in blocks])),
            )
    raise _create_duration_error()


def _scan_block(audio: Audio, offset_seconds: float) -> RecordingScan:
    """Return the phrases and beeps of `audio`, which starts at `offset_seconds`."""

    def convert_span(span: FrameSpan) -> Interval:
        return Interval(*(offset_seconds + index / FRAMES_PER_SECOND for index in span))

    channels = [channel.framed_audio for channel in select_distinct_channels(audio)]
    phrases = []
    beeps: list[Interval] = []
    for channel in channels:
        beep_mask = find_beeps(channel.frames)
        beeps += map(convert_span, find_runs(_remove_beep_padding(beep_mask)))
        for span in _find_phrase_spans(channel.vad, beep_mask):
            if not _is_crosstalk(span, channel, channels):
                phrases.append(_measure_phrase(channel, span, convert_span(span)))
    noise_floor_db = max(channel.vad.noise_floor_db for channel in channels)
    seconds = len(audio.samples) / SAMPLE_RATE
    return RecordingScan(seconds, list(filter(None, phrases)), beeps, noise_floor_db)


def _check_declared_duration(path: Path) -> None:
    """Refuse a long file without decoding it. `read_audio` reports any other fault."""
    with suppress(*DECODING_ERRORS):
        try:
            track = audio_ffmpeg.list_tracks(path)[0]
            start = MAX_RECORDING_SECONDS - MAX_RESPONSE_SECONDS
            audio_ffmpeg.check_remaining_duration(path, track, start)
        except RecordingError as error:
            if error.flag == "too_long":
                raise _create_duration_error() from None


def _create_duration_error() -> RecordingError:
    return RecordingError(
        Note(NoteCode.EXAM_TOO_LONG, MAX_RECORDING_SECONDS // 60),
        "too_long",
    )


def _remove_beep_padding(beep_mask: BoolArray) -> BoolArray:
    return ndimage.binary_erosion(beep_mask, iterations=BEEP_PADDING_FRAMES, border_value=1)


def _find_phrase_spans(vad: VadResult, beep_mask: BoolArray) -> Iterator[FrameSpan]:
    if not vad.audible_mask.any():
        return
    remaining_mask = (vad.level_db > vad.noise_floor_db + MIN_SNR_DB) & ~beep_mask
    available_mask = ~beep_mask
    for _ in range(PASS_COUNT):
        level_db = np.where(remaining_mask & available_mask, vad.level_db, -np.inf)
        sustained_db = ndimage.grey_opening(level_db, MIN_BURST_FRAMES)
        local_peak_db = ndimage.maximum_filter1d(sustained_db, LOCAL_PEAK_FRAMES)
        phrase_mask = ndimage.binary_dilation(
            sustained_db > local_peak_db - CORE_RANGE_DB,
            iterations=MAX_EDGE_FRAMES,
            mask=level_db > local_peak_db - EDGE_RANGE_DB,
        )
        phrase_mask |= ndimage.binary_closing(phrase_mask, np.ones(MIN_PAUSE_FRAMES))
        for span in find_runs(phrase_mask & available_mask):
            yield from _split_span(span, vad.level_db)
        available_mask &= ~ndimage.binary_dilation(phrase_mask, iterations=GUARD_FRAMES)


def _split_span(span: FrameSpan, level_db: Float64Array) -> Iterator[FrameSpan]:
    """Split `span` at its quietest frames into parts of at most `MAX_PHRASE_FRAMES`."""
    boundaries, end = [span[0]], span[1]
    while end - boundaries[-1] > MAX_PHRASE_FRAMES:
        earliest = boundaries[-1] + MIN_SPLIT_FRAMES
        latest = min(boundaries[-1] + MAX_PHRASE_FRAMES, end - MIN_SPLIT_FRAMES)
        smoothed_db = ndimage.uniform_filter1d(level_db[earliest:latest], MIN_BURST_FRAMES)
        boundaries.append(earliest + int(smoothed_db.argmin()))
    return itertools.pairwise([*boundaries, end])


def _is_crosstalk(span: FrameSpan, channel: FramedAudio, channels: list[FramedAudio]) -> bool:
    """Return whether another of `channels` has a louder copy of `span`."""
    frames = slice(max(span[0] - GUARD_FRAMES, 0), span[1] + GUARD_FRAMES)
    level_db = channel.vad.level_db[frames]
    return any(
        np.median(other_db - level_db) > 0
        and other_db.std() > 0
        and np.corrcoef(level_db, other_db)[0, 1] > MIN_CROSSTALK_CORRELATION
        for other_db in (other.vad.level_db[frames] for other in channels if other is not channel)
    )


def _measure_phrase(channel: FramedAudio, span: FrameSpan, interval: Interval) -> Phrase | None:
    """Return None if the level is too steady for speech."""
    start, end = span
    frames = channel.frames[max(start - PHRASE_PADDING_FRAMES, 0) : end + PHRASE_PADDING_FRAMES]
    audio = FramedAudio.from_samples(frames.ravel())
    if not audio.vad.has_speech:
        return None
    features = load_speaker_network().extract_features(audio)
    return Phrase(
        *interval,
        level_db=float(np.percentile(channel.vad.level_db[start:end], PEAK_PERCENTILE)),
        voice_vector=features.speaker_vectors.sum(axis=0),
        noise_logit=float(compute_window_means(features.noise_logits, NOISE_WINDOW_SECONDS).min()),
    )
