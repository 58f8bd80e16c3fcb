"""Map a method's predictions to normalized scores."""

import numpy as np

from interp_scorer.data.arrays import Float64Array
from interp_scorer.training.calibration import fit_variance_restoration

SOFT_CLIP_MARGIN = 0.02  # as a fraction of the score range


def fit_scaling(predictions: Float64Array, targets: Float64Array) -> Float64Array:
    """Return the slope and intercept that give `predictions` the mean and variance of `targets`.

    A regression shrinks towards the mean, which lowers the best essays and raises the worst.
    `predictions` must be out-of-sample; those that are NaN are skipped.
    """
    has_prediction = np.isfinite(predictions)
    return np.array(fit_variance_restoration(predictions[has_prediction], targets[has_prediction]))


def apply_scaling(scaling: Float64Array, predictions: Float64Array) -> Float64Array:
    """Return scores between 0 and 1. They are clipped softly, which preserves their order."""
    scores = _soft_clip_at_zero(np.polyval(scaling, predictions))
    return 1 - _soft_clip_at_zero(1 - scores)


def _soft_clip_at_zero(values: Float64Array) -> Float64Array:
    """Map the values below `SOFT_CLIP_MARGIN` to a hyperbola that approaches 0."""
    shortfall = (SOFT_CLIP_MARGIN - values).clip(min=0)
    return np.where(shortfall > 0, SOFT_CLIP_MARGIN**2 / (SOFT_CLIP_MARGIN + shortfall), values)
