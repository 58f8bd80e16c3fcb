"""Float32 arithmetic in a fixed order, for DeBERTa's relative position tables.

The graphs quantize their activations, which amplifies any change in a constant: computing these
tables in float64, which changes only their last bits, moves 12 of 200 raw scores by more than
0.005, and one by 0.06. BLAS sums in an order that depends on the library and the CPU, so these
functions use only elementwise operations, which round identically everywhere. Their order is that
of torch on a CPU with AVX2, where the golden scores were made. A new order is a new `CONVERSION`.
"""

import math
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from interp_scorer.data.arrays import Float32Array, as_float32
from interp_scorer.inference.conversion.checkpoint import LayerWeights

BATCH_ROW_COUNT = 32  # so that a batch of partial sums fits in the CPU's cache
LINEAR_BLOCK_SIZE = 192  # input channels in each partial sum
LANE_COUNT = 8  # interleaved accumulators for the moments of a row
WELFORD_CHUNK_SIZE = 16  # values that an accumulator reads before it is merged


class Moments(NamedTuple):
    sample_count: int
    mean: Float32Array
    squared_deviations: Float32Array  # summed


def apply_linear(inputs: Float32Array, layer: LayerWeights) -> Float32Array:
    """Return `inputs @ layer.weight.T + layer.bias`."""
    outputs = layer.bias
    for start in range(0, inputs.shape[1], LINEAR_BLOCK_SIZE):
        block = slice(start, start + LINEAR_BLOCK_SIZE)
        outputs = outputs + _multiply_matrices(inputs[:, block], layer.weight[:, block].T)
    return outputs


def apply_layer_norm(inputs: Float32Array, layer: LayerWeights, epsilon: float) -> Float32Array:
    """Normalize each row of `inputs` to zero mean and unit variance, then scale and shift it."""
    count, mean, squared_deviations = _compute_row_moments(inputs)
    inverse_std = 1 / np.sqrt(squared_deviations / count + epsilon)
    return _multiply_add((inputs - mean) * inverse_std, layer.weight, layer.bias)


def _multiply_add(left: Float32Array, right: ArrayLike, addend: Float32Array) -> Float32Array:
    """Emulate a fused multiply-add: the product of two float32 values is exact in float64."""
    return (left.astype(np.float64) * as_float32(right) + addend).astype(np.float32)


def _multiply_matrices(left: Float32Array, right: Float32Array) -> Float32Array:
    """Return `left @ right` by `_multiply_add` in index order, inlined to avoid allocations."""
    product = np.zeros((len(left), right.shape[1]), np.float32)
    left_columns, right_rows = (
        np.ascontiguousarray(array, np.float64) for array in (left.T, right)
    )
    for start in range(0, len(left), BATCH_ROW_COUNT):
        batch = slice(start, start + BATCH_ROW_COUNT)
        buffer = np.empty_like(product[batch], np.float64)
        for left_column, right_row in zip(left_columns, right_rows, strict=True):
            np.multiply(left_column[batch, None], right_row, out=buffer)
            buffer += product[batch]
            product[batch] = buffer
    return product


def _compute_row_moments(rows: Float32Array) -> Moments:
    """Run Welford's algorithm on chunks of each lane, merge the chunks pairwise, then the lanes."""
    lane_count = math.gcd(rows.shape[1], LANE_COUNT)
    samples = rows.reshape(len(rows), -1, lane_count).swapaxes(0, 1)
    stack: list[Moments] = []
    for start in range(0, len(samples), WELFORD_CHUNK_SIZE):
        moments = _run_welford(samples[start : start + WELFORD_CHUNK_SIZE])
        while stack and stack[-1].sample_count == moments.sample_count:
            moments = _merge_chunks(stack.pop(), moments)
        stack.append(moments)
    count, mean, squared_deviations = reduce(_merge_chunks, reversed(stack))
    lanes = [
        Moments(count, mean[:, [lane]], squared_deviations[:, [lane]]) for lane in range(lane_count)
    ]
    return reduce(_merge_lanes, lanes)


def _run_welford(samples: Float32Array) -> Moments:
    mean = squared_deviations = np.zeros_like(samples[0])
    for count, sample in enumerate(samples, 1):
        delta = sample - mean
        mean = _multiply_add(delta, 1 / count, mean)
        squared_deviations = _multiply_add(delta, sample - mean, squared_deviations)
    return Moments(len(samples), mean, squared_deviations)


def _merge_chunks(first: Moments, second: Moments) -> Moments:
    """Combine two sets of moments by Chan's formula."""
    count = first.sample_count + second.sample_count
    delta = second.mean - first.mean
    mean_shift = delta * (second.sample_count / count)
    within_groups = first.squared_deviations + second.squared_deviations
    squared_deviations = _multiply_add(delta * first.sample_count, mean_shift, within_groups)
    return Moments(count, first.mean + mean_shift, squared_deviations)


def _merge_lanes(first: Moments, second: Moments) -> Moments:
    """Apply the same formula as `_merge_chunks`, rounding at different steps."""
    count = first.sample_count + second.sample_count
    delta, fraction = second.mean - first.mean, second.sample_count / count
    increment = second.squared_deviations + delta * delta * fraction * first.sample_count
    mean = _multiply_add(delta, fraction, first.mean)
    return Moments(count, mean, first.squared_deviations + increment)
