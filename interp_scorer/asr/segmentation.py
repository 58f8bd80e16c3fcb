"""Divide a recording into frames, and into chunks that fit Whisper's window."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from interp_scorer.asr.vad import (
    SAMPLES_PER_FRAME,
    VadResult,
    convert_db_to_amplitude,
    detect_voice_activity,
)
from interp_scorer.data.arrays import BoolArray, Float32Array, IntArray
from interp_scorer.data.transcription import FRAMES_PER_SECOND

TARGET_PEAK_DB = -16.0
PADDING_FRAMES = 30  # on each side of audible frames; the rest of a long pause is dropped
MAX_CHUNK_FRAMES = 27 * FRAMES_PER_SECOND  # leaves silence at the end of Whisper's 30 s window
MIN_CHUNK_FRAMES = MAX_CHUNK_FRAMES // 2
MIN_LAST_CHUNK_FRAMES = MAX_CHUNK_FRAMES // 5
# Averaged over this window, a pause between phrases is quieter than a gap inside a word.
LEVEL_SMOOTHING_FRAMES = 30


@dataclass(frozen=True)
class FramedAudio:
    """The frames of one channel. Frames can be dropped, and the rest keep their source index."""

    frames: Float32Array  # frames x SAMPLES_PER_FRAME
    source_indices: IntArray  # each frame's index in the recording

    @classmethod
    def from_samples(cls, samples: Float32Array) -> FramedAudio:
        """Divide `samples` into frames, discarding an incomplete last frame."""
        frame_count = len(samples) // SAMPLES_PER_FRAME
        frames = samples[: frame_count * SAMPLES_PER_FRAME].reshape(frame_count, SAMPLES_PER_FRAME)
        return cls(frames, np.arange(frame_count))

    @cached_property
    def vad(self) -> VadResult:
        """Voice activity, with thresholds from the remaining frames only."""
        return detect_voice_activity(self.frames.ravel())

    @property
    def speech_indices(self) -> IntArray:
        """The source indices of the speech frames."""
        return self.source_indices[self.vad.speech_mask]

    def drop_frames(self, mask: BoolArray) -> FramedAudio:
        """Return the audio without the frames where `mask` is true."""
        if not mask.any():
            return self
        return FramedAudio(self.frames[~mask], self.source_indices[~mask])


class AudioChunk(NamedTuple):
    samples: Float32Array
    frame_indices: IntArray  # into the `FramedAudio` that it was split from


def split_into_chunks(audio: FramedAudio) -> list[AudioChunk]:
    """Normalize the level, shorten long silences and split at pauses.

    Every returned chunk contains speech and has at most `MAX_CHUNK_FRAMES`.
    """
    vad = audio.vad
    if not vad.has_speech:
        return []
    indices = np.flatnonzero(ndimage.binary_dilation(vad.audible_mask, iterations=PADDING_FRAMES))
    gain = np.float32(convert_db_to_amplitude(TARGET_PEAK_DB - vad.peak_db))
    level_db = ndimage.uniform_filter1d(vad.level_db[indices], LEVEL_SMOOTHING_FRAMES)
    starts = [0]
    while (remaining_frames := len(indices) - starts[-1]) > MAX_CHUNK_FRAMES:
        earliest = starts[-1] + MIN_CHUNK_FRAMES
        latest = starts[-1] + min(MAX_CHUNK_FRAMES, remaining_frames - MIN_LAST_CHUNK_FRAMES)
        starts.append(earliest + int(level_db[earliest:latest].argmin()))
    return [
        AudioChunk(audio.frames[chunk_indices].ravel() * gain, chunk_indices)
        for chunk_indices in np.split(indices, starts[1:])
        if vad.speech_mask[chunk_indices].any()
    ]
