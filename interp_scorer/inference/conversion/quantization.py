"""Symmetric int8 quantization of weights, and the Hadamard rotation that precedes it."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import hadamard

from interp_scorer.data.arrays import Float32Array

MAX_INT8 = 127
MIN_MAGNITUDE = 1e-12  # An all-zero group still needs a nonzero scale.
ROTATION_BATCH_SIZE = 1024  # groups; a batch fits in the CPU's cache


def quantize_symmetric(weights: Float32Array) -> tuple[NDArray[np.int8], Float32Array]:
    """Return integers from -127 to 127, and a scale for each group along the last axis."""
    scales = np.maximum(np.abs(weights).max(-1, keepdims=True), MIN_MAGNITUDE) / MAX_INT8
    scaled = weights / scales
    return scaled.round(out=scaled).astype(np.int8), scales


def build_hadamard_rotation(size: int) -> Float32Array:
    """Return an orthogonal Hadamard matrix with seeded random row signs. `size` is a power of 2."""
    random_diagonal = np.random.RandomState(0).choice([-1, 1], (size, 1))
    return (random_diagonal * hadamard(size) / size**0.5).astype(np.float32)


def rotate_weights(weights: Float32Array, rotation: Float32Array) -> Float32Array:
    """Multiply each group of `len(rotation)` consecutive columns of `weights` by `rotation`.

    The terms are summed in index order. BLAS's order depends on the library and the CPU, and a
    difference in the last bit can round a weight to another integer.
    """
    groups = weights.reshape(-1, len(rotation))
    rotated = np.zeros_like(groups)
    for start in range(0, len(groups), ROTATION_BATCH_SIZE):
        batch = slice(start, start + ROTATION_BATCH_SIZE)
        for column, rotation_row in zip(groups[batch].T, rotation, strict=True):
            rotated[batch] += column[:, None] * rotation_row
    return rotated.reshape(weights.shape)
