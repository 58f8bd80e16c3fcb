"""The pipeline for one prompt: screening, the method, scaling and the guards."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from interp_scorer.data.arrays import BoolArray, Float32Array, Float64Array
from interp_scorer.data.rubric import Rubric
from interp_scorer.essay.embedding import embed_text
from interp_scorer.essay.flags import EssayFlag
from interp_scorer.essay.guards import GuardFeatures, Guards, extract_guard_features, fit_guards
from interp_scorer.essay.method import Method
from interp_scorer.essay.scaling import apply_scaling, fit_scaling
from interp_scorer.essay.screening import screen_essay
from interp_scorer.io.model_directory import NamedArrays


@dataclass(frozen=True)
class ProcessedEssay:
    """A screened essay and its features. One with no scorable text has only `flags`."""

    flags: tuple[EssayFlag, ...]
    text: str = ""
    method_features: Any = None
    guard_features: GuardFeatures | None = None


@dataclass(frozen=True)
class EssayScore:
    raw_score: float | None  # on the prompt's scale; None if the essay was not scored
    flags: tuple[EssayFlag, ...]
    measures: dict[str, float] = field(default_factory=dict)


def process_essay(method: Method[Any], essay: str, prompt: str) -> ProcessedEssay:
    """Screen `essay` and extract its features. This is the slow step, and needs no training."""
    screened = screen_essay(essay, prompt)
    if not screened.text:
        return ProcessedEssay(screened.flags)
    return ProcessedEssay(
        screened.flags,
        screened.text,
        method.extract_features(screened.text, prompt),
        extract_guard_features(screened.text, embed_text(screened.text)),
    )


class PromptScorer:
    """Scores the essays of one prompt.

    `method_arrays` come from `method.fit`, and `scaling` from `fit_scaling`.
    """

    def __init__(
        self,
        method: Method[Any],
        method_arrays: NamedArrays,
        scaling: Float64Array,
        guards: Guards,
        rubric: Rubric,
    ) -> None:
        self.method_arrays = method_arrays
        self.scaling = scaling
        self.guards = guards
        self.rubric = rubric
        self.predictor = method.create_predictor(method_arrays)

    def score_essay(self, essay: ProcessedEssay) -> EssayScore:
        if essay.guard_features is None:
            return EssayScore(self.rubric.minimum, essay.flags)
        [prediction] = self.predictor([essay.method_features])
        return self.score_prediction(essay, prediction)

    def score_prediction(self, essay: ProcessedEssay, prediction: float) -> EssayScore:
        """Apply the scaling and the guards to the method's `prediction` for a scorable `essay`."""
        assert essay.guard_features is not None
        guard_result = self.guards.assess_essay(essay.guard_features)
        [normalized_score] = apply_scaling(self.scaling, np.array([prediction]))
        raw_score = self.rubric.denormalize_scores(normalized_score * guard_result.score_multiplier)
        return EssayScore(
            round(float(raw_score), 4),
            (*essay.flags, *guard_result.flags),
            essay.method_features.measures | guard_result.measures,
        )


def fit_scorer(
    method: Method[Any],
    essays: Sequence[ProcessedEssay],
    marks: Float64Array,
    rubric: Rubric,
    validation_mask: BoolArray,
    scrambled_embeddings: Sequence[Float32Array],
) -> tuple[PromptScorer, Float64Array]:
    """Fit a scorer to the `marks` of scorable `essays`.

    Also returns each essay's rounded out-of-sample score, or NaN where the method has none.
    """
    targets = rubric.normalize_scores(marks)
    method_arrays, predictions = method.fit(
        [essay.method_features for essay in essays], targets, validation_mask
    )
    guard_features = [essay.guard_features for essay in essays if essay.guard_features]
    guards = fit_guards(guard_features, scrambled_embeddings)
    scorer = PromptScorer(method, method_arrays, fit_scaling(predictions, targets), guards, rubric)
    scores = np.full(len(marks), np.nan)
    for index in np.flatnonzero(np.isfinite(predictions)).tolist():
        raw_score = scorer.score_prediction(essays[index], predictions[index]).raw_score
        scores[index] = rubric.round_score(raw_score or 0)
    return scorer, scores


@dataclass(frozen=True)
class EssayModel:
    """A trained model: one method, and a scorer for each prompt."""

    method_name: str
    method: Method[Any]
    scorers: dict[str, PromptScorer]  # by prompt text, which is empty for an unnamed prompt
    training_hashes: frozenset[int]  # let `evaluate` exclude the training essays
    checksum: str = ""  # of the directory that it was loaded from
