"""Whole-exam recordings made of the sample answers, and a finder for them that needs no model."""

from functools import cache

import numpy as np
import soundfile

from interp_scorer.data.cuts import Cut, CutDoubt
from interp_scorer.io.audio import SAMPLE_RATE, read_audio
from tests.helpers import SAMPLE_AUDIO

SLOT_SECONDS = 14  # each answer starts 1 s into its slot


@cache
def read_sample(name):
    return read_audio(SAMPLE_AUDIO / f"{name}.mp3").samples[: (SLOT_SECONDS - 2) * SAMPLE_RATE]


def write_whole_recording(path, sample_names):
    """Write a slot for each of `sample_names`, such as "001_Q1". None is a skipped answer."""
    slots = np.zeros((len(sample_names), SLOT_SECONDS * SAMPLE_RATE), np.float32)
    for slot, name in zip(slots, sample_names, strict=True):
        if name:
            slot[SAMPLE_RATE : SAMPLE_RATE + len(read_sample(name))] = read_sample(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, slots.ravel(), SAMPLE_RATE)


class FakeAnswerFinder:
    """Gives each item its slot, starting `delay_seconds` late. `doubts` is keyed by item ID."""

    def __init__(self, doubts=None, delay_seconds=0):
        self.searched_names = []
        self._doubts, self._delay_seconds = doubts or {}, delay_seconds

    def find_answers(self, path, items, channel=None, given_spans=None):
        self.searched_names.append(path.name)
        samples = read_audio(path, channel=channel).samples
        cuts = []
        for index, item in enumerate(items):
            start, end = index * SLOT_SECONDS, (index + 1) * SLOT_SECONDS
            has_sound = samples[start * SAMPLE_RATE : end * SAMPLE_RATE].any()
            doubt = self._doubts.get(item.id) if has_sound else CutDoubt.NOT_FOUND
            cuts.append(Cut(start + self._delay_seconds, end, doubt))
        return cuts
