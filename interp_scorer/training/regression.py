"""Fit the ridge regression from mean-pooled features to the overall mark."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from interp_scorer.data.arrays import Float64Array, IntArray
from interp_scorer.indicators.features import ResponseFeatures
from interp_scorer.scoring.regression import FeatureBlocks, Regression, center_inputs, pool_features

RIDGE_PENALTY = 100.0
# A column that is nearly constant in training must not be amplified: it may vary in another exam.
MIN_COLUMN_STD = 0.02
# The total standard deviation that each field of `FeatureBlocks` is scaled to, whatever its width.
BLOCK_WEIGHTS = {
    "lengths": 6.0,
    "overall_scalars": 1.0,
    "response_scalars": 1.0,
    "expected_scalars": 1.0,
    "overall_embedding": 2.0,
    "response_embedding": 2.0,
    "expected_embedding": 2.0,
    "grammar_embedding": 2.0,
    "deductions": 6.0,
}


def cross_fit_regression(
    features: Sequence[ResponseFeatures], targets: Float64Array, folds: IntArray
) -> tuple[Regression, Float64Array]:
    """Return the regression fitted to all responses, and each one's out-of-fold prediction.

    `targets` are normalized scores, and `folds` holds each response's fold index.
    """
    block_widths = np.array([len(block) for block in pool_features(features[0])])
    block_weights = np.array([BLOCK_WEIGHTS[name] for name in FeatureBlocks._fields])
    inputs = np.array([np.concatenate(pool_features(response)) for response in features])
    mean, std = inputs.mean(0, dtype=float), inputs.std(0, dtype=float)
    column_weights = np.repeat(block_weights / np.sqrt(block_widths.clip(min=1)), block_widths)
    column_scales = column_weights / std.clip(min=MIN_COLUMN_STD)
    scaled_inputs = (center_inputs(inputs, mean) * column_scales).astype(np.float32)
    out_of_fold_predictions = cross_val_predict(
        Ridge(RIDGE_PENALTY), scaled_inputs, targets, cv=PredefinedSplit(folds)
    )
    ridge = Ridge(RIDGE_PENALTY).fit(scaled_inputs, targets)
    regression = Regression(
        block_widths, mean, ridge.coef_ * column_scales, np.array([ridge.intercept_])
    )
    return regression, out_of_fold_predictions
