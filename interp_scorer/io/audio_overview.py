"""The amplitude of a whole recording over time, read one block at a time."""

import itertools
from pathlib import Path
from typing import NamedTuple

import numpy as np

from interp_scorer.data.arrays import Float32Array
from interp_scorer.io.audio import SAMPLE_RATE, read_audio

BLOCK_SECONDS = 120
PEAKS_PER_SECOND = 25


class AudioOverview(NamedTuple):
    duration_seconds: float
    peaks: Float32Array  # the largest amplitude of any channel, `PEAKS_PER_SECOND` times a second
    is_damaged: bool


def read_overview(path: Path, channel: int | None = None) -> AudioOverview:
    """Decode all of `path` within bounded memory. Raises `RecordingError`."""
    blocks, is_damaged = [], False
    for offset in itertools.count(0, BLOCK_SECONDS):
        audio = read_audio(path, offset, offset + BLOCK_SECONDS, channel)
        amplitudes = np.max([abs(other.samples) for other in (audio, *audio.other_channels)], 0)
        starts = np.arange(0, len(amplitudes), SAMPLE_RATE // PEAKS_PER_SECOND)
        blocks.append(np.maximum.reduceat(amplitudes, starts))
        is_damaged |= audio.is_damaged
        if not len(audio.samples_after):
            break
    return AudioOverview(offset + len(amplitudes) / SAMPLE_RATE, np.concatenate(blocks), is_damaged)
