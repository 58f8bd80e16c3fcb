"""Array type aliases and conversions."""

import numpy as np
from numpy.typing import NDArray

Float32Array = NDArray[np.float32]
Float64Array = NDArray[np.float64]
BoolArray = NDArray[np.bool_]
IntArray = NDArray[np.int_]


def as_float32(values: object) -> Float32Array:
    return np.asarray(values, np.float32)


def normalize_vectors(vectors: Float32Array, order: int = 2) -> Float32Array:
    """Scale to unit norm of `order` along the last axis. A zero vector stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, order, -1, keepdims=True), 1e-12)
