"""Summarize the voice in an answer, and detect a second voice within it.

The thresholds are quantiles on held-out speakers. See `recipes/speaker_model/README.md`.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from interp_scorer.asr.segmentation import FramedAudio
from interp_scorer.asr.speaker_network import (
    STEPS_PER_SECOND,
    compute_window_means,
    load_speaker_network,
)
from interp_scorer.data.arrays import Float32Array, normalize_vectors

MIN_SPEECH_STEPS = STEPS_PER_SECOND  # for an embedding, and for each side of a speaker change
SMOOTHING_STEPS = 7
EMBEDDING_SCALE = 127  # the norm of a quantized embedding

# Speaker change: a span is compared with the rest of the answer.
MIN_BLOCK_STEPS = 4  # a span is a whole number of blocks
MAX_BLOCK_COUNT = 100
BASE_VARIANCE = 0.02  # within one voice however long the span, in units of one step's variance
MAX_CHANGE_SCORE = 9.3

# Overlapped speech
OVERLAP_WINDOW_SECONDS = 1.5
MAX_OVERLAP_SCORE = -0.6


class VoiceAnalysis(NamedTuple):
    embedding: Sequence[int] = ()  # empty with fewer than `MIN_SPEECH_STEPS`
    change_score: float = -math.inf
    overlap_score: float = -math.inf

    @property
    def has_second_voice(self) -> bool:
        return self.change_score > MAX_CHANGE_SCORE or self.overlap_score > MAX_OVERLAP_SCORE


def analyze_voice(audio: FramedAudio) -> VoiceAnalysis:
    """Return the speaker embedding of `audio`, and the evidence that it has two speakers."""
    if not audio.vad.has_speech:
        return VoiceAnalysis()
    vectors, overlap_logits, noise_logits = load_speaker_network().extract_features(audio)
    is_speech = ndimage.uniform_filter1d(noise_logits, SMOOTHING_STEPS) < 0
    if is_speech.sum() < MIN_SPEECH_STEPS:
        return VoiceAnalysis()
    vectors = vectors[is_speech]
    embedding = EMBEDDING_SCALE * normalize_vectors(vectors.mean(axis=0))
    # Both scores are maxima over positions, which grow with the log of the duration by chance.
    length_penalty = math.log(len(vectors) / STEPS_PER_SECOND)
    overlap_means = compute_window_means(overlap_logits[is_speech], OVERLAP_WINDOW_SECONDS)
    return VoiceAnalysis(
        embedding=embedding.round().astype(int).tolist(),
        change_score=compute_change_score(vectors) - length_penalty,
        overlap_score=float(overlap_means.max()) - length_penalty,
    )


def compute_change_score(vectors: Float32Array) -> float:
    """Return the largest cosine distance between a span of `vectors` and the rest of them.

    Each distance is divided by the variance expected of one voice at those two lengths. The result
    is 0 if `vectors` has too few steps to split.
    """
    step_count = len(vectors)
    vectors = normalize_vectors(ndimage.uniform_filter1d(vectors, SMOOTHING_STEPS, axis=0))
    block_count = min(step_count // MIN_BLOCK_STEPS, MAX_BLOCK_COUNT)
    edges = np.linspace(0, step_count, block_count + 1).astype(int)
    prefix_sums = np.pad(vectors.cumsum(axis=0), ((1, 0), (0, 0)))[edges]
    starts, ends = np.triu_indices(len(edges), 1)
    lengths = edges[ends] - edges[starts]
    is_valid = np.minimum(lengths, step_count - lengths) >= MIN_SPEECH_STEPS
    span_sums = prefix_sums[ends[is_valid]] - prefix_sums[starts[is_valid]]
    cosines = np.vecdot(*map(normalize_vectors, (span_sums, prefix_sums[-1] - span_sums)))
    variances = 1 / lengths[is_valid] + 1 / (step_count - lengths[is_valid]) + BASE_VARIANCE
    return float(((1 - cosines) / variances).max(initial=0))
