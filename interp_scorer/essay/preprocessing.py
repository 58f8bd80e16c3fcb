"""Feature preprocessing that the methods share."""

from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from interp_scorer.data.arrays import BoolArray, Float64Array
from interp_scorer.essay.method import EssayFeatures

MIN_STD = 1e-9  # a column that varies less is constant, and is not scaled


def encode_vocabulary(words: Iterable[str]) -> NDArray[np.uint8]:
    """Encode `words` as lines of UTF-8, since safetensors cannot hold strings."""
    return np.frombuffer("\n".join(words).encode(), np.uint8)


def decode_vocabulary(encoded: NDArray[np.uint8]) -> dict[str, int]:
    """Map each word that `encode_vocabulary` encoded to its index."""
    return {word: index for index, word in enumerate(encoded.tobytes().decode().splitlines())}


def select_by_mask[Element](elements: Sequence[Element], mask: BoolArray) -> list[Element]:
    return list(compress(elements, mask))


def stack_measures(features: Sequence[EssayFeatures]) -> Float64Array:
    """Return a matrix with a row for each essay and a column for each measure."""
    return np.array([list(essay.measures.values()) for essay in features])


def fit_standardizer(rows: Float64Array) -> Float64Array:
    """Return four rows: each column's mean, standard deviation, minimum and maximum."""
    std = rows.std(0)
    return np.stack([rows.mean(0), np.where(std > MIN_STD, std, 1), rows.min(0), rows.max(0)])


def standardize_columns(rows: Float64Array, standardizer: Float64Array) -> Float64Array:
    """Return z-scores of `rows`, clipped to the training range so that nothing is extrapolated."""
    mean, std, minimum, maximum = standardizer
    return (rows.clip(minimum, maximum) - mean) / std
