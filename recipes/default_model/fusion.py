"""Fit the deduction weights and the forests, to answers that no network was trained on."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.optimize import least_squares
from sklearn.linear_model import LinearRegression

from interp_scorer.data.arrays import Float64Array
from interp_scorer.data.rubric import DEFAULT_RUBRIC
from interp_scorer.indicators.deductions import (
    DeductionFeatures,
    apply_deductions,
    compute_deduction_features,
)
from interp_scorer.indicators.extractor import TEXT_INDICATORS
from interp_scorer.indicators.features import ResponseFeatures
from interp_scorer.scoring.calibration import IDENTITY_CALIBRATION
from interp_scorer.scoring.forest import Forest
from interp_scorer.scoring.model import Fusion, ScoringModel
from interp_scorer.scoring.prediction import predict_scores
from interp_scorer.training.calibration import fit_calibration
from interp_scorer.training.forest import fit_forest
from recipes.default_model.fluency_splits import add_fluency_splits

MEANING_INDICATORS = ("keywords", "content")
# The estimates are for one window, and would average a long passage's errors away.
ESTIMATE_FEATURES = ("mark_deficit", "keywords_deficit", "content_deficit", "translation_deficit")
# For sentences, and for passages. Least squares alone charges less than the marking guides do.
MIN_CONTENT_WEIGHTS = (
    {"has_reversal": 0.12, "invention_count": 0.1, "has_substitution": 0.06},
    {"has_reversal": 0.14, "reversal_count": 0.1, "wrong_detail_count": 0.1},
)
L2_PENALTY = 0.02
TIE_BREAKER_WEIGHT = 0.1
JITTERED_ROW_COUNT = 2000
JITTER_STD = 0.06


def fit_fusion_stage(
    model: ScoringModel, features: Sequence[ResponseFeatures], marks: pd.DataFrame
) -> ScoringModel:
    """Return `model` with its deduction weights, forests and calibration fitted.

    `marks` has a row for each of `features`, with normalized `mark`, `keywords` and `content`.
    """
    is_passage = np.array([response.is_passage for response in features])
    scores = _predict_indicators(replace(model, deduction_weights={}), features)
    deduction_weights = {}
    for name in MEANING_INDICATORS:
        deductions = pd.DataFrame(
            compute_deduction_features(response.alignment, response.segments, network_score)
            for response, network_score in zip(features, scores[name], strict=True)
            if response.alignment
        ).astype(float)
        deductions.loc[is_passage, list(ESTIMATE_FEATURES)] = 0
        inputs, targets = deductions.to_numpy(), marks[name].to_numpy()
        weights = np.stack(
            [
                fit_deduction_weights(
                    inputs[mask], targets[mask], min_weights if name == "content" else {}
                )
                for mask, min_weights in zip(
                    (~is_passage, is_passage), MIN_CONTENT_WEIGHTS, strict=True
                )
            ]
        )
        deduction_weights[name] = weights
        scores[name] = np.where(is_passage, *(apply_deductions(inputs, w) for w in weights[::-1]))

    inputs, targets = scores.to_numpy(), marks["mark"].to_numpy()
    # Many answers have full marks. This term keeps the forest from giving them all one value.
    tie_breakers = (scores["content"] * (1 + scores["grammar"]) / 2).to_numpy()
    blended_targets = targets + TIE_BREAKER_WEIGHT * (tie_breakers - targets)
    forest, predictions = fit_forest(inputs[~is_passage], blended_targets[~is_passage])
    passage_forest = fit_smooth_forest(inputs[is_passage], targets[is_passage])
    return replace(
        model,
        deduction_weights=deduction_weights,
        forest=add_fluency_splits(forest),
        calibration=fit_calibration(predictions, targets[~is_passage], DEFAULT_RUBRIC),
        # Marks out of 100 do not cluster on the cut-offs, so they need no calibration.
        passage_fusion=Fusion(add_fluency_splits(passage_forest), IDENTITY_CALIBRATION),
    )


def fit_smooth_forest(inputs: Float64Array, targets: Float64Array) -> Forest:
    """Fit a forest to jittered copies of `inputs`, labeled by a monotone regression of `targets`.

    Fitted directly, a few hundred rows give plateaus on which an error costs nothing.
    """

    def add_interaction(rows: Float64Array) -> Float64Array:
        _, content, grammar = rows.T  # good English earns marks only for what it conveys
        return np.column_stack([rows, content * grammar])

    regression = LinearRegression(positive=True).fit(add_interaction(inputs), targets)
    generator = np.random.default_rng(0)
    rows = generator.normal(generator.choice(inputs, JITTERED_ROW_COUNT), JITTER_STD).clip(0, 1)
    return fit_forest(rows, regression.predict(add_interaction(rows)).clip(0, 1))[0]


def fit_deduction_weights(
    deductions: Float64Array, targets: Float64Array, min_weights: Mapping[str, float]
) -> Float64Array:
    """Return a non-negative ridge weight for each column. NaN targets are ignored."""
    is_labeled = ~np.isnan(targets)

    def compute_residuals(weights: Float64Array) -> Float64Array:
        errors = apply_deductions(deductions[is_labeled], weights) - targets[is_labeled]
        return np.r_[errors, L2_PENALTY**0.5 * weights]

    lower_bounds = np.array([min_weights.get(name, 0) for name in DeductionFeatures._fields])
    solution = least_squares(compute_residuals, lower_bounds + 0.05, bounds=(lower_bounds, np.inf))
    return solution.x.round(3)


def _predict_indicators(model: ScoringModel, features: Sequence[ResponseFeatures]) -> pd.DataFrame:
    outputs = (predict_scores(model, response).indicator_outputs for response in features)
    return pd.DataFrame(
        {name: output[name].score for name in TEXT_INDICATORS} for output in outputs
    )
