"""The default method: the average of a Gaussian process, a pairwise ranker and a forest.

The kernel models are called heads. In order, they are the auxiliary regressions that feed the
forest, the main Gaussian process, and the ranker.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.metrics.pairwise import linear_kernel

from interp_scorer.data.arrays import BoolArray, Float32Array, Float64Array, as_float32
from interp_scorer.essay import kernels
from interp_scorer.essay.embedding import embed_text
from interp_scorer.essay.ensemble_inputs import (
    DenseInputs,
    EnsembleFeatures,
    InputTransform,
    Kernel,
    compute_dense_kernels,
)
from interp_scorer.essay.measures import compute_measures
from interp_scorer.essay.method import Predictor
from interp_scorer.essay.ngrams import TfidfWeights, count_character_ngrams, count_word_ngrams
from interp_scorer.essay.preprocessing import select_by_mask
from interp_scorer.essay.tokenization import TokenizedText
from interp_scorer.io.model_directory import NamedArrays, add_prefix, select_prefix
from interp_scorer.scoring.forest import Forest, deserialize_forest, serialize_forest
from interp_scorer.training.forest import convert_forest

# Per prompt, since the cost is cubic. Any further essays only fit the scaling.
MAX_TRAINING_ESSAYS = 4000
PRIOR_KERNEL_WEIGHTS = {
    Kernel.LENGTH: 1.0,
    Kernel.MEASURES: 0.05,
    Kernel.EMBEDDING: 0.15,
    Kernel.EMBEDDING_BY_LENGTH: 0.13,
    Kernel.COMPONENTS: 0.35,
    Kernel.WORD_NGRAMS: 0.17,
    Kernel.CHARACTER_NGRAMS: 0.15,
}
# The kernels of each auxiliary regression.
AUXILIARY_KERNELS = (
    {Kernel.WORD_NGRAMS, Kernel.CHARACTER_NGRAMS},
    {Kernel.EMBEDDING, Kernel.COMPONENTS},
)
RANKER_FOLD_COUNT = 5
TREE_COUNT = 300
MIN_LEAF_ESSAYS = 5
FOREST_COMPONENT_COUNT = 16

GAUSSIAN_PROCESS_WEIGHT = 0.45
RANKER_WEIGHT = 0.15
FOREST_WEIGHT = 0.4


@dataclass(frozen=True)
class Ensemble:
    """The default `Method`."""

    SETTING_FIELDS: ClassVar[Mapping[str, str]] = {"seed": "seed"}

    seed: int = 0

    def check_resources(self) -> None:
        """This method needs no files from the user."""

    def get_validation_size(self, essay_count: int) -> int:
        return max(essay_count - MAX_TRAINING_ESSAYS, 0)  # `fit` cross-validates

    def extract_features(self, text: str, prompt: str) -> EnsembleFeatures:
        return EnsembleFeatures(
            compute_measures(TokenizedText(text), TokenizedText(prompt)),
            embed_text(text),
            count_word_ngrams(text),
            count_character_ngrams(text),
        )

    def fit(
        self,
        features: Sequence[EnsembleFeatures],
        targets: Float64Array,
        validation_mask: BoolArray,
    ) -> tuple[NamedArrays, Float64Array]:
        train_mask = ~validation_mask
        predictions = np.empty(len(targets))
        model, predictions[train_mask] = _fit_ensemble(
            select_by_mask(features, train_mask), targets[train_mask], self.seed
        )
        if validation_mask.any():
            predictions[validation_mask] = model.predict(select_by_mask(features, validation_mask))
        return _serialize_ensemble(model), predictions

    def create_predictor(self, arrays: NamedArrays) -> Predictor[EnsembleFeatures]:
        return _deserialize_ensemble(arrays).predict


@dataclass(frozen=True)
class _FittedEnsemble:
    transform: InputTransform
    training_inputs: DenseInputs
    # A column for each head. The rows are training essays, or n-grams for the n-gram kernels.
    head_coefficients: dict[Kernel, Float32Array]
    head_biases: Float64Array
    forest: Forest

    def predict(self, features: Sequence[EnsembleFeatures]) -> Float64Array:
        inputs = self.transform.compute_dense_inputs(features)
        matrices = compute_dense_kernels(inputs, self.training_inputs)
        matrices |= self.transform.compute_tfidf(features)
        head_predictions = self.head_biases + sum(
            matrix @ self.head_coefficients[kernel] for kernel, matrix in matrices.items()
        )
        forest_predictions = self.forest.predict(_build_forest_inputs(inputs, head_predictions))
        return _average_predictions(head_predictions, forest_predictions)


def _fit_ensemble(
    features: Sequence[EnsembleFeatures], targets: Float64Array, seed: int
) -> tuple[_FittedEnsemble, Float64Array]:
    """Return the fitted ensemble, and each essay's out-of-sample prediction."""
    transform = InputTransform.fit(features)
    inputs, tfidf = transform.compute_dense_inputs(features), transform.compute_tfidf(features)
    gram_matrices = compute_dense_kernels(inputs, inputs)
    gram_matrices |= {kernel: linear_kernel(matrix) for kernel, matrix in tfidf.items()}
    variances = np.array(
        [kernels.compute_kernel_variance(gram_matrices[kernel]) for kernel in Kernel]
    )
    normalized = [
        gram_matrices.pop(kernel) / np.float32(variance)  # popping frees the original's memory
        for kernel, variance in zip(Kernel, variances, strict=True)
    ]

    heads, head_kernel_weights = _fit_heads(normalized, targets, seed)
    duals = np.array([head.dual_coefficients for head in heads]).T
    biases = np.array([head.bias for head in heads])
    head_predictions = np.array([head.out_of_sample_predictions for head in heads]).T
    coefficients = {}
    for kernel, weights in zip(Kernel, head_kernel_weights / variances[:, None], strict=True):
        kernel_coefficients = duals * weights
        if kernel in tfidf:  # use the primal form, so that no essay's n-grams are stored
            kernel_coefficients = tfidf[kernel].T @ kernel_coefficients
        coefficients[kernel] = as_float32(kernel_coefficients)

    forest = ExtraTreesRegressor(
        TREE_COUNT,
        min_samples_leaf=MIN_LEAF_ESSAYS,
        max_features=1 / 3,
        bootstrap=True,
        oob_score=True,
        random_state=seed,
    ).fit(_build_forest_inputs(inputs, head_predictions), targets)
    model = _FittedEnsemble(transform, inputs, coefficients, biases, convert_forest(forest))
    return model, _average_predictions(head_predictions, forest.oob_prediction_)


def _fit_heads(
    gram_matrices: Sequence[Float32Array], targets: Float64Array, seed: int
) -> tuple[list[kernels.KernelFit], Float64Array]:
    """Return the heads, and their kernel weights: a row for each kernel, a column for each head."""
    prior_weights = [PRIOR_KERNEL_WEIGHTS[kernel] for kernel in Kernel]
    fitted_weights = kernels.fit_kernel_weights(gram_matrices, prior_weights, targets)
    auxiliary_weights = [
        np.array([kernel in subset for kernel in Kernel], float) for subset in AUXILIARY_KERNELS
    ]
    heads = [
        kernels.fit_gaussian_process(kernels.combine_kernels(gram_matrices, weights), targets)
        for weights in (*auxiliary_weights, fitted_weights)
    ]
    ranker_kernel = kernels.combine_kernels(gram_matrices, fitted_weights)
    heads.append(kernels.fit_ranker_folds(ranker_kernel, targets, RANKER_FOLD_COUNT, seed))
    return heads, np.column_stack([*auxiliary_weights, fitted_weights, fitted_weights])


def _build_forest_inputs(inputs: DenseInputs, head_predictions: Float64Array) -> Float64Array:
    leading_components = inputs.components[:, :FOREST_COMPONENT_COUNT]
    auxiliary_predictions = head_predictions[:, : len(AUXILIARY_KERNELS)]
    return np.hstack([inputs.measures, leading_components, auxiliary_predictions])


def _average_predictions(
    head_predictions: Float64Array, forest_predictions: Float64Array
) -> Float64Array:
    main_predictions = head_predictions[:, len(AUXILIARY_KERNELS) :]
    weighted_heads = main_predictions @ [GAUSSIAN_PROCESS_WEIGHT, RANKER_WEIGHT]
    return weighted_heads + FOREST_WEIGHT * forest_predictions


# The array names below are part of the model format.

_HEAD_ARRAY_NAMES = {
    Kernel.LENGTH: "heads.size",
    Kernel.MEASURES: "heads.measures",
    Kernel.EMBEDDING: "heads.state",
    Kernel.EMBEDDING_BY_LENGTH: "heads.state_and_size",
    Kernel.COMPONENTS: "heads.components",
    Kernel.WORD_NGRAMS: "heads.words",
    Kernel.CHARACTER_NGRAMS: "heads.letters",
}


def _serialize_ensemble(model: _FittedEnsemble) -> NamedArrays:
    return {
        "measures": model.transform.measure_standardizer,
        "state": model.transform.embedding_standardizer,
        "axes": model.transform.principal_axes,
        "words.columns": model.transform.word_tfidf.columns,
        "words.rarity": model.transform.word_tfidf.idf,
        "letters.columns": model.transform.character_tfidf.columns,
        "letters.rarity": model.transform.character_tfidf.idf,
        "taught.measures": model.training_inputs.measures,
        "taught.state": model.training_inputs.embeddings,
        "taught.components": model.training_inputs.components,
        **{name: model.head_coefficients[kernel] for kernel, name in _HEAD_ARRAY_NAMES.items()},
        "biases": model.head_biases,
        **add_prefix("forest", serialize_forest(model.forest)),
    }


def _deserialize_ensemble(arrays: NamedArrays) -> _FittedEnsemble:
    return _FittedEnsemble(
        transform=InputTransform(
            measure_standardizer=arrays["measures"],
            embedding_standardizer=arrays["state"],
            principal_axes=arrays["axes"],
            word_tfidf=TfidfWeights(arrays["words.columns"], arrays["words.rarity"]),
            character_tfidf=TfidfWeights(arrays["letters.columns"], arrays["letters.rarity"]),
        ),
        training_inputs=DenseInputs(
            arrays["taught.measures"], arrays["taught.state"], arrays["taught.components"]
        ),
        head_coefficients={kernel: arrays[name] for kernel, name in _HEAD_ARRAY_NAMES.items()},
        head_biases=arrays["biases"],
        forest=deserialize_forest(select_prefix("forest", arrays)),
    )
