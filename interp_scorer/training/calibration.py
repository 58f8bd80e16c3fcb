"""Fit the monotone calibration from the forest's output to the examiners' marks."""

import numpy as np
from scipy.optimize import lsq_linear
from sklearn.linear_model import LogisticRegression

from interp_scorer.data.arrays import Float64Array
from interp_scorer.data.rubric import Rubric
from interp_scorer.scoring.calibration import Calibration

MAX_RESTORATION_SLOPE = 2.0

SPLINE_KNOTS = np.linspace(0, 1, 6)
# Both penalties are relative to the squared error of one mark.
CURVATURE_PENALTY = 0.5
# These pull each knot to the identity where there are no marks, and above all map 0 to 0.
IDENTITY_PENALTIES = np.array([2, 0.02, 0.02, 0.02, 0.02, 0.02])

MIN_MARKS_PER_SIDE = 15  # of a cut-off, for its threshold to be fitted
CUTOFF_WINDOW_RADIUS = 0.25  # in normalized score: the predictions that a threshold is fitted to
MAX_SHIFT_FRACTION = 0.7  # of the step, or of the narrowest level if that is smaller
RAMP_WIDTH = 0.004  # in normalized score: the distance over which a shift returns to the identity


def fit_variance_restoration(
    predictions: Float64Array, targets: Float64Array
) -> tuple[float, float]:
    """Return the slope and intercept that give `predictions` the mean and variance of `targets`.

    A regression shrinks towards the mean, which lowers the best responses and raises the worst.
    The slope is at most `MAX_RESTORATION_SLOPE`.
    """
    slope = min(targets.std() / (predictions.std() + 1e-9), MAX_RESTORATION_SLOPE)
    return float(slope), float(targets.mean() - slope * predictions.mean())


def fit_calibration(
    predictions: Float64Array, targets: Float64Array, rubric: Rubric
) -> Calibration:
    """Return a calibration that matches the severity, variance and levels of `targets`.

    Both arrays are normalized scores on `rubric`. `predictions` must be out-of-sample.
    """
    spline = _fit_monotone_spline(predictions, targets)
    return spline.compose(_fit_level_thresholds(spline(predictions), targets, rubric))


def _fit_monotone_spline(predictions: Float64Array, targets: Float64Array) -> Calibration:
    """Fit a linear spline by penalized least squares, then refit it with the variance restored."""
    identity = np.eye(len(SPLINE_KNOTS))
    basis = np.column_stack([np.interp(predictions, SPLINE_KNOTS, row) for row in identity])
    second_differences = np.diff(identity, 2, axis=0)
    penalties = np.vstack(
        [CURVATURE_PENALTY**0.5 * second_differences, IDENTITY_PENALTIES**0.5 * identity]
    )

    def fit_knot_values(values: Float64Array) -> Float64Array:
        solution = lsq_linear(
            np.vstack([basis, penalties]), np.r_[values, penalties @ SPLINE_KNOTS], bounds=(0, 1)
        )
        return np.maximum.accumulate(solution.x)

    fitted = basis @ fit_knot_values(targets)
    slope, _ = fit_variance_restoration(fitted, targets)
    restored = targets.mean() + slope * (fitted - fitted.mean())
    return Calibration(SPLINE_KNOTS, fit_knot_values(restored))


def _fit_level_thresholds(
    predictions: Float64Array, targets: Float64Array, rubric: Rubric
) -> Calibration:
    """Map to each cut-off the prediction at which examiners reach its level with probability 0.5.

    Where marks are coarser than the step, a true 1.0 becomes a C with an error of 0.13, but needs
    0.38 to become an A. Without this correction, nearly every wrong level would be too low.
    """
    target_ranks = rubric.get_level_ranks(rubric.denormalize_scores(targets))
    cutoffs = rubric.normalize_scores(rubric.cutoffs)
    min_level_width = np.diff(np.append(cutoffs, 1)).min()
    max_shift = min(rubric.step / rubric.span, min_level_width) * MAX_SHIFT_FRACTION
    knots = [(0.0, 0.0)]
    for rank, cutoff in enumerate(cutoffs[1:], 1):
        in_window = abs(predictions - cutoff) < CUTOFF_WINDOW_RADIUS
        reaches_level = target_ranks[in_window] >= rank
        minority_count = min(reaches_level.sum(), (~reaches_level).sum())
        if minority_count < MIN_MARKS_PER_SIDE or max_shift < 2 * RAMP_WIDTH:
            continue
        classifier = LogisticRegression(alpha=1e-3)
        classifier.fit(predictions[in_window, None] - cutoff, reaches_level)
        decision_boundary = -classifier.intercept_[0] / max(classifier.coef_[0, 0], 1e-6)
        shift = np.clip(decision_boundary, -max_shift, max_shift)
        start, end = cutoff + min(shift, 0) - RAMP_WIDTH, cutoff + max(shift, 0) + RAMP_WIDTH
        if start > knots[-1][0]:
            knots += [(start, start), (cutoff + shift, cutoff), (end, end)]
    inputs, outputs = np.array([*knots, (1.0, 1.0)]).T.copy()
    return Calibration(inputs, outputs)
