"""A ridge regression from a response's mean-pooled features to a normalized overall score.

Its input covers a whole passage and includes its length, so it can learn from examiners who count
errors.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from interp_scorer.data.arrays import Float32Array, Float64Array, as_float32
from interp_scorer.indicators.deductions import compute_deduction_features
from interp_scorer.indicators.features import ResponseFeatures
from interp_scorer.indicators.network_input import FeatureSequence

TYPICAL_TOKEN_COUNT = 30


class FeatureBlocks(NamedTuple):
    """The regression's input. Stored models depend on the order of the blocks and their columns."""

    lengths: Float32Array  # the first column is the length factor of `center_inputs`
    overall_scalars: Float32Array
    response_scalars: Float32Array
    expected_scalars: Float32Array
    overall_embedding: Float32Array
    response_embedding: Float32Array
    expected_embedding: Float32Array
    grammar_embedding: Float32Array
    deductions: Float32Array  # from format 4; empty without an alignment


@dataclass(frozen=True)
class Regression:
    block_widths: NDArray[np.int64]  # how many leading columns of each block it was fitted to
    mean: Float64Array
    weights: Float64Array
    intercept: Float64Array  # one element

    def predict(self, features: ResponseFeatures) -> float:
        """Return the response's normalized score, unclipped, or 0 if it has no segments."""
        if not features.segments:
            return 0.0
        blocks = zip(pool_features(features), self.block_widths, strict=False)
        inputs = np.concatenate([block[:width] for block, width in blocks])
        return float(center_inputs(inputs, self.mean) @ self.weights + self.intercept[0])


def center_inputs(inputs: NDArray[np.floating], mean: Float64Array) -> Float64Array:
    """Subtract `mean`, and multiply by the length factor in the first column of `inputs`.

    The same rate of errors per word means more errors in a longer text.
    """
    return (inputs - mean) * inputs[..., :1]


def pool_features(features: ResponseFeatures) -> FeatureBlocks:
    """Return the length features, and the mean of the network inputs' rows over all segments."""
    overall, response, expected = (
        _concatenate_segments(features, "content", input_name)
        for input_name in ("overall", "response", "expected")
    )
    grammar = _concatenate_segments(features, "grammar", "response")
    token_counts = np.array([len(response.embeddings), len(expected.embeddings)])
    length_factor = np.sqrt(token_counts.mean() / TYPICAL_TOKEN_COUNT)
    lengths = np.r_[length_factor, np.log(token_counts), np.sqrt(token_counts)]
    alignment = features.alignment
    deductions = compute_deduction_features(alignment, features.segments, 1) if alignment else ()
    return FeatureBlocks(
        lengths=lengths.astype(np.float32),
        overall_scalars=overall.scalar_features.mean(0),
        response_scalars=response.scalar_features.mean(0),
        expected_scalars=expected.scalar_features.mean(0),
        overall_embedding=overall.embeddings.mean(0),
        response_embedding=response.embeddings.mean(0),
        expected_embedding=expected.embeddings.mean(0),
        grammar_embedding=grammar.embeddings.mean(0),
        # `center_inputs` multiplies by this factor, but error counts grow with length already.
        deductions=as_float32(deductions) / np.float32(length_factor),
    )


def _concatenate_segments(
    features: ResponseFeatures, indicator_name: str, input_name: str
) -> FeatureSequence:
    sequences = [
        segment.network_inputs[indicator_name][input_name] for segment in features.segments
    ]
    return FeatureSequence(
        np.concatenate([sequence.embeddings for sequence in sequences], dtype=np.float32),
        np.concatenate([sequence.scalar_features for sequence in sequences], dtype=np.float32),
    )
