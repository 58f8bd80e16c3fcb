"""Fit the fluency model by ridge regression."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import Ridge

from interp_scorer.data.arrays import Float64Array
from interp_scorer.data.transcription import FluencyFeatures
from interp_scorer.indicators.fluency import FluencyModel, compute_timing_features

RIDGE_PENALTY = 30.0
# The standard deviation that each input of the model with encoder states is scaled to. A smaller
# value regularizes more. Timing features that count words get one, because recognition errors are
# most frequent for the weakest speakers. The hundreds of encoder states get the smallest.
TIMING_FEATURE_STDS = np.array([0.2, 0.2, 0.2, 1, 1, 0.2])
ENCODER_STATE_STD = 0.12
CALIBRATION_BIN_COUNT = 10
MIN_RATINGS_PER_BIN = 40


def fit_fluency_model(features: Sequence[FluencyFeatures], targets: Float64Array) -> FluencyModel:
    """Fit to `targets`, which are normalized ratings. All `features` come from one recognizer."""
    timing_inputs = np.array([compute_timing_features(response.timing) for response in features])
    encoder_inputs = np.array([response.encoder_mean for response in features])
    inputs = np.hstack([timing_inputs, encoder_inputs])
    input_stds = np.r_[TIMING_FEATURE_STDS, np.full(encoder_inputs.shape[1], ENCODER_STATE_STD)]
    encoder_weights = _fit_ridge(inputs, input_stds, targets)
    predictions = inputs @ encoder_weights[:-1] + encoder_weights[-1]
    return FluencyModel(
        recognizer_name=features[0].recognizer_name,
        timing_weights=_fit_ridge(timing_inputs, 1, targets),
        encoder_weights=encoder_weights,
        calibration_knots=_fit_calibration_knots(predictions, targets),
    )


def _fit_ridge(
    inputs: Float64Array, scaled_stds: Float64Array | float, targets: Float64Array
) -> Float64Array:
    """Fit to columns scaled to `scaled_stds`. Return the weights for `inputs` and the intercept."""
    column_scales = scaled_stds / (inputs.std(0) + 1e-6)
    ridge = Ridge(RIDGE_PENALTY).fit(inputs * column_scales, targets)
    return np.r_[ridge.coef_ * column_scales, ridge.intercept_]


def _fit_calibration_knots(predictions: Float64Array, targets: Float64Array) -> Float64Array:
    """Return the mean prediction and target of each bin with enough ratings, made monotone."""
    bin_indices = np.round(CALIBRATION_BIN_COUNT * predictions)
    bin_masks = [bin_indices == index for index in range(1, CALIBRATION_BIN_COUNT + 1)]
    bin_means = [
        (predictions[mask].mean(), targets[mask].mean())
        for mask in bin_masks
        if mask.sum() >= MIN_RATINGS_PER_BIN
    ]
    # The last knot lies beyond the top bin, which is centered on 1. No bins give the identity.
    last_knot = (1.1 if bin_means else 1.0, 1.0)
    return np.maximum.accumulate([(0.0, 0.0), *bin_means, last_knot]).T
