"""Find responses whose voice differs from that of the same candidate's other responses."""

from collections.abc import Iterator

import numpy as np

from interp_scorer.data.arrays import Float32Array, IntArray, as_float32, normalize_vectors
from interp_scorer.data.flags import Flag
from interp_scorer.messages import Message
from interp_scorer.review.cohort import Cohort, CohortFlag

MIN_RESPONSE_COUNT = 3  # of two that differ, either could be the candidate's
MIN_VOICE_SIMILARITY = 0.62  # see `recipes/speaker_model/README.md`
SAMPLING_MARGIN = 0.1  # divided by the number of cosines, since the mean of a few is noisy
DIFFERENT_VOICE_NOTE = Message(t"the voice differs from that in the candidate's other answers")


def find_different_voices(cohort: Cohort) -> Iterator[CohortFlag]:
    """Flag responses that somebody else may have spoken. Candidates are independent."""
    cohort = [(record, quality) for record, quality in cohort if quality.speaker_embedding]
    if not cohort:
        return
    embeddings = np.array([quality.speaker_embedding for _, quality in cohort], np.float32)
    _, labels = np.unique([record.key.candidate for record, _ in cohort], return_inverse=True)
    similarities = compute_voice_similarities(embeddings, labels)
    for index in np.flatnonzero(similarities < MIN_VOICE_SIMILARITY):
        yield CohortFlag(cohort[index][0], Flag.SECOND_VOICE, DIFFERENT_VOICE_NOTE)


def compute_voice_similarities(embeddings: Float32Array, labels: IntArray) -> Float32Array:
    """Return each row's mean cosine with the most typical majority of the rows with its label.

    Outliers are not in that majority, so they do not lower the other rows' results. A result
    includes `SAMPLING_MARGIN`. It is 1 for a label with under `MIN_RESPONSE_COUNT` rows.
    """
    vectors = normalize_vectors(embeddings)
    counts = np.bincount(labels)
    typicality = _compute_mean_cosines(vectors, labels, np.ones(len(labels), np.float32))
    sorted_indices = np.lexsort((-typicality, labels)).argsort()
    ranks = sorted_indices - (counts.cumsum() - counts)[labels]
    is_majority = ranks <= counts[labels] // 2
    similarities = _compute_mean_cosines(vectors, labels, is_majority.astype(np.float32))
    similarities += SAMPLING_MARGIN / np.maximum(counts[labels] // 2 + 1 - is_majority, 1)
    return np.where(counts[labels] >= MIN_RESPONSE_COUNT, similarities, np.float32(1))


def _compute_mean_cosines(
    vectors: Float32Array, labels: IntArray, weights: Float32Array
) -> Float32Array:
    """Return each unit vector's weighted mean cosine with the others that have its label."""
    sums = np.zeros((labels.max() + 1, vectors.shape[1]), np.float32)
    np.add.at(sums, labels, vectors * weights[:, None])
    cosine_sums = np.einsum("ij,ij->i", vectors, sums[labels]) - weights
    other_counts = np.bincount(labels, weights)[labels] - weights
    return as_float32(cosine_sums / np.maximum(other_counts, 1))
