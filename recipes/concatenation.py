"""Concatenations of one speaker's clips: longer speech of the same fluency."""

import random
from dataclasses import dataclass

import numpy as np
import pandas as pd

from interp_scorer.asr.vad import SAMPLES_PER_FRAME, detect_voice_activity, find_runs
from interp_scorer.io.audio import Audio, Samples, read_audio

CLIP_COUNTS = (2, 3)
TRIM_MARGIN_FRAMES = 5


@dataclass(frozen=True)
class Concatenation:
    clips: pd.DataFrame  # rows from `corpora.speechocean762.read_clips`
    is_trimmed: bool = False  # whether each clip's leading and trailing silence is removed

    @property
    def name(self) -> str:
        """A unique key, for checkpoints and file names."""
        separator = "+" if self.is_trimmed else "&"
        return separator.join(self.clips["utt"])

    def read_audio(self) -> Audio:
        chunks = [read_audio(path).samples for path in self.clips["path"]]
        if self.is_trimmed:
            chunks = list(map(_trim_silence, chunks))
        return Audio(np.concatenate(chunks))


def sample_concatenations(clips: pd.DataFrame, is_trimmed: bool, seed: int) -> list[Concatenation]:
    """Return a random concatenation for each speaker and each of `CLIP_COUNTS` that they have."""
    generator = random.Random(seed)
    return [
        Concatenation(group.loc[generator.sample(list(group.index), clip_count)], is_trimmed)
        for _, group in clips.groupby("speaker")
        for clip_count in CLIP_COUNTS
        if clip_count <= len(group)
    ]


def _trim_silence(samples: Samples) -> Samples:
    speech_spans = find_runs(detect_voice_activity(samples).speech_mask)
    if not speech_spans:
        return samples
    start_frame = max(speech_spans[0][0] - TRIM_MARGIN_FRAMES, 0)
    end_frame = speech_spans[-1][1] + TRIM_MARGIN_FRAMES
    return samples[start_frame * SAMPLES_PER_FRAME : end_frame * SAMPLES_PER_FRAME]
