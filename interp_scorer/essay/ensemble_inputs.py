"""The default method's features, and their transformation into inputs and kernels."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.metrics.pairwise import rbf_kernel

from interp_scorer.data.arrays import Float32Array, Float64Array, as_float32
from interp_scorer.essay.measures import LENGTH_MEASURE_COUNT
from interp_scorer.essay.ngrams import TfidfWeights
from interp_scorer.essay.preprocessing import fit_standardizer, stack_measures, standardize_columns

MAX_COMPONENTS = 128
MAX_Z_SCORE = 4
MAX_LENGTH_WEIGHT = 1.6
# Each RBF kernel's gamma, before it is divided by the number of dimensions.
LENGTH_GAMMA = 0.2
MEASURES_GAMMA = 0.1
EMBEDDING_GAMMA = 0.4


class Kernel(Enum):
    LENGTH = auto()
    MEASURES = auto()
    EMBEDDING = auto()
    EMBEDDING_BY_LENGTH = auto()
    COMPONENTS = auto()
    WORD_NGRAMS = auto()
    CHARACTER_NGRAMS = auto()


@dataclass(frozen=True)
class EnsembleFeatures:
    """One essay's features."""

    measures: dict[str, float]
    embedding: Float32Array
    word_ngrams: sparse.csr_array
    character_ngrams: sparse.csr_array


class DenseInputs(NamedTuple):
    """Standardized features, with a row for each essay."""

    measures: Float32Array
    embeddings: Float32Array
    components: Float32Array  # the embeddings' principal components


@dataclass(frozen=True)
class InputTransform:
    """The preprocessing that is fitted to a prompt's training essays."""

    measure_standardizer: Float64Array
    embedding_standardizer: Float32Array
    principal_axes: Float32Array
    word_tfidf: TfidfWeights
    character_tfidf: TfidfWeights

    @classmethod
    def fit(cls, features: Sequence[EnsembleFeatures]) -> Self:
        measure_standardizer = fit_standardizer(_transform_measures(features))
        embedding_standardizer = as_float32(fit_standardizer(_stack_embeddings(features)))
        embeddings = _standardize_embeddings(features, embedding_standardizer)
        weighted = _weight_by_length(embeddings, features, measure_standardizer)
        _, singular_values, axes = np.linalg.svd(weighted, full_matrices=False)
        # The leading components reflect quality best, so they are emphasized.
        relative_values: Float64Array = singular_values / float(singular_values[0] or 1)
        scaled_axes = axes.T * np.sqrt(relative_values)
        return cls(
            measure_standardizer,
            embedding_standardizer,
            as_float32(scaled_axes[:, :MAX_COMPONENTS]),
            TfidfWeights.fit([essay.word_ngrams for essay in features]),
            TfidfWeights.fit([essay.character_ngrams for essay in features]),
        )

    def compute_dense_inputs(self, features: Sequence[EnsembleFeatures]) -> DenseInputs:
        measures = standardize_columns(_transform_measures(features), self.measure_standardizer)
        embeddings = _standardize_embeddings(features, self.embedding_standardizer)
        weighted = _weight_by_length(embeddings, features, self.measure_standardizer)
        return DenseInputs(
            as_float32(measures.clip(-MAX_Z_SCORE, MAX_Z_SCORE)),
            embeddings,
            as_float32(weighted @ self.principal_axes),
        )

    def compute_tfidf(self, features: Sequence[EnsembleFeatures]) -> dict[Kernel, sparse.csr_array]:
        """Return the tf-idf matrix of each n-gram kernel. Those kernels are linear."""
        word_rows = [essay.word_ngrams for essay in features]
        character_rows = [essay.character_ngrams for essay in features]
        return {
            Kernel.WORD_NGRAMS: self.word_tfidf.transform(word_rows),
            Kernel.CHARACTER_NGRAMS: self.character_tfidf.transform(character_rows),
        }


def compute_dense_kernels(rows: DenseInputs, columns: DenseInputs) -> dict[Kernel, Float32Array]:
    """Return each kernel but the n-grams', between the essays of `rows` and of `columns`."""
    length_end = 1 + LENGTH_MEASURE_COUNT  # the log word count precedes the measures
    length_kernel = _compute_rbf_kernel(
        rows.measures[:, :length_end], columns.measures[:, :length_end], LENGTH_GAMMA
    )
    embedding_kernel = _compute_rbf_kernel(rows.embeddings, columns.embeddings, EMBEDDING_GAMMA)
    return {
        Kernel.LENGTH: length_kernel,
        Kernel.MEASURES: _compute_rbf_kernel(rows.measures, columns.measures, MEASURES_GAMMA),
        Kernel.EMBEDDING: embedding_kernel,
        Kernel.EMBEDDING_BY_LENGTH: embedding_kernel * length_kernel,
        Kernel.COMPONENTS: rows.components @ columns.components.T,
    }


def _compute_rbf_kernel(rows: Float32Array, columns: Float32Array, gamma: float) -> Float32Array:
    return rbf_kernel(rows, columns, gamma=gamma / rows.shape[1])


def _transform_measures(features: Sequence[EnsembleFeatures]) -> Float64Array:
    """Return the log word count, then each measure's square root, which stabilizes its variance."""
    measures = stack_measures(features)
    return np.column_stack([np.log(measures[:, 0]), np.sqrt(measures)])


def _stack_embeddings(features: Sequence[EnsembleFeatures]) -> np.ndarray:
    return np.stack([essay.embedding for essay in features])


def _standardize_embeddings(
    features: Sequence[EnsembleFeatures], standardizer: np.ndarray
) -> Float32Array:
    return as_float32(standardize_columns(_stack_embeddings(features), standardizer))


def _weight_by_length(
    embeddings: Float32Array,
    features: Sequence[EnsembleFeatures],
    measure_standardizer: Float64Array,
) -> Float64Array:
    """Scale by the root of each essay's relative length: a mean of more words is more reliable."""
    mean_log_length = measure_standardizer[0, 0]
    log_ratios = np.log([essay.measures["words"] for essay in features]) - mean_log_length
    weights: Float64Array = np.exp(log_ratios / 2)
    return embeddings * weights.clip(max=MAX_LENGTH_WEIGHT)[:, None]
