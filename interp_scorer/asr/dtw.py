"""Align tokens to audio by dynamic time warping (DTW) over Whisper's cross-attention."""

import numpy as np
from scipy import ndimage

from interp_scorer.data.arrays import Float32Array, Float64Array, IntArray

MEDIAN_FILTER_STATES = 7
EPSILON = 1e-20  # prevents division by zero


def find_token_starts(attention: Float32Array, skipped_token_count: int) -> IntArray:
    """Return the index of the encoder state at which each token starts.

    `attention` is heads x tokens x encoder states. The first `skipped_token_count` tokens are
    included in its normalization, but are not aligned.
    """
    attention = attention / (attention.sum(-1, keepdims=True) + EPSILON)
    centered = attention - attention.mean(1, keepdims=True)
    standardized = centered / (attention.std(1, keepdims=True) + EPSILON)
    smoothed = ndimage.median_filter(
        standardized[:, skipped_token_count:], (1, 1, MEDIAN_FILTER_STATES), mode="mirror"
    )
    costs = -smoothed.mean(0, dtype=float)
    total_costs = _accumulate_costs(costs)

    starts = np.zeros(len(costs), np.intp)
    row, column = costs.shape
    while row:
        starts[row - 1] = column - 1
        predecessors = [(row - 1, column - 1), (row - 1, column), (row, column - 1)]
        row, column = min(predecessors, key=lambda cell: total_costs[cell])
    return starts


def _accumulate_costs(costs: Float64Array) -> Float64Array:
    """Return the minimum cost of a path to each cell, with a boundary row and column prepended."""
    total_costs = np.full((costs.shape[0] + 1, costs.shape[1] + 1), np.inf)
    total_costs[0, 0] = 0
    for previous_row, row, row_costs in zip(total_costs[:-1], total_costs[1:], costs, strict=True):
        # With prefix sums, the steps along a row are a running minimum, which NumPy vectorizes.
        prefix_sums = row_costs.cumsum()
        entry_costs = np.minimum(previous_row[:-1], previous_row[1:]) + row_costs
        row[1:] = prefix_sums + np.minimum.accumulate(entry_costs - prefix_sums)
    return total_costs
