"""Divide a long comparison into windows of bounded size, so that its cost is linear in length."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from interp_scorer.data.arrays import Float32Array
from interp_scorer.text.encoder import TextEncoder

MAX_UNDIVIDED_WORDS = 420  # in the response and the reference together
MAX_REFERENCE_WORDS = 130  # roughly, in one window
BLOCK_WORDS = 16  # the response is retrieved in blocks of this length
MARGIN_WORDS = 8  # beside each block, since half a clause can look like an error or an addition
RETRIEVED_BLOCK_COUNT = 11
MAX_BLOCK_COUNT = 20  # including the blocks that match no other window better
NEIGHBOR_WEIGHT = 0.7  # a clause may continue into the next block


class Window(NamedTuple):
    unit_indices: list[int]  # consecutive
    word_indices: list[int]  # into the response, ascending


def plan_windows(
    response: Sequence[str], units: Sequence[Sequence[str]], encoder: TextEncoder
) -> list[Window]:
    """Put each unit in one window, with the parts of the response most similar to that window.

    A word is in no window only if the response is far longer than the reference.
    """
    offsets = np.cumsum([0, *map(len, units)])
    if len(response) + offsets[-1] <= MAX_UNDIVIDED_WORDS:
        return [Window(list(range(len(units))), list(range(len(response))))]
    window_numbers = offsets[:-1] * math.ceil(offsets[-1] / MAX_REFERENCE_WORDS) // offsets[-1]
    groups = [np.flatnonzero(window_numbers == number) for number in np.unique(window_numbers)]
    blocks = list(itertools.batched(range(len(response)), BLOCK_WORDS, strict=False))
    block_words = [[response[index] for index in block] for block in blocks]
    cosines = _embed_texts(units, encoder) @ _embed_texts(block_words, encoder).T

    similarities = np.stack([cosines[group].max(0) for group in groups])
    best_windows = similarities.argmax(0)
    windows = []
    for number, (group, row) in enumerate(zip(groups, similarities, strict=True)):
        ranking = np.argsort(-np.maximum(row, NEIGHBOR_WEIGHT * maximum_filter1d(row, 3))).tolist()
        required = [*cosines[group].argmax(1), *(b for b in ranking if best_windows[b] == number)]
        selected = list(dict.fromkeys([*required, *ranking[:RETRIEVED_BLOCK_COUNT]]))
        is_selected = np.isin(np.arange(len(response)) // BLOCK_WORDS, selected[:MAX_BLOCK_COUNT])
        word_indices = np.flatnonzero(maximum_filter1d(is_selected, 2 * MARGIN_WORDS + 1))
        windows.append(Window(group.tolist(), word_indices.tolist()))
    return windows


def _embed_texts(texts: Sequence[Sequence[str]], encoder: TextEncoder) -> Float32Array:
    return np.stack([encoder.encode_words(words).sentence for words in texts])
