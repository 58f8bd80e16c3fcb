"""Agreement statistics between machine scores and human marks.

The optional `weights` are frequency weights, one per response. If they are a matrix with a row per
bootstrap resample, the result is an array with a value per resample. An undefined value is NaN.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from interp_scorer.data.arrays import Float64Array, IntArray
from interp_scorer.data.rubric import DEFAULT_RUBRIC, Rubric

Weights = Float64Array | None
FloatOrArray = Any  # depends on the shape of the weights

EPSILON = 1e-12  # a covariance or denominator up to this size is treated as zero


def compute_pearson(scores: ArrayLike, marks: ArrayLike, weights: Weights = None) -> FloatOrArray:
    """Return Pearson's correlation coefficient, r."""
    variance_product = _compute_variance(scores, weights) * _compute_variance(marks, weights)
    return divide_or_nan(
        _compute_covariance(scores, marks, weights), np.sqrt(variance_product.clip(min=0))
    )


def compute_qwk(scores: ArrayLike, marks: ArrayLike, weights: Weights = None) -> FloatOrArray:
    """Return the quadratic weighted kappa, in the form that needs no discrete categories.

    It is 2 cov(scores, marks) / (var(scores) + var(marks) + (mean(scores) - mean(marks))^2).
    """
    variance_sum = _compute_variance(scores, weights) + _compute_variance(marks, weights)
    mean_difference = compute_mean(scores, weights) - compute_mean(marks, weights)
    return divide_or_nan(
        2 * _compute_covariance(scores, marks, weights), variance_sum + mean_difference**2
    )


def compute_consistency(
    scores: ArrayLike, marks: ArrayLike, weights: Weights = None, rubric: Rubric = DEFAULT_RUBRIC
) -> FloatOrArray:
    """Return the fraction of responses whose score and mark have the same level."""
    return compute_mean(rubric.get_level_ranks(scores) == rubric.get_level_ranks(marks), weights)


def compute_rmse(scores: ArrayLike, marks: ArrayLike, weights: Weights = None) -> FloatOrArray:
    """Return the root mean square error."""
    errors = np.subtract(np.asarray(scores), np.asarray(marks))
    return np.sqrt(compute_mean(errors**2, weights))


def compute_smd(scores: ArrayLike, marks: ArrayLike, weights: Weights = None) -> FloatOrArray:
    """Return the standardized mean difference: (mean(scores) - mean(marks)) / std(marks)."""
    mean_difference = compute_mean(scores, weights) - compute_mean(marks, weights)
    return divide_or_nan(mean_difference, compute_std(marks, weights))


def compute_prmse(
    scores: ArrayLike, ratings: Float64Array, weights: Weights = None
) -> FloatOrArray:
    """Return the proportional reduction in mean squared error (Loukina et al. 2020).

    It is the fraction of the true scores' variance that `scores` explain. `ratings` has a row per
    response and a column per rater, with NaN for a missing rating. Some rows must have two ratings.
    """
    rating_counts, mean_ratings = np.isfinite(ratings).sum(1), np.nanmean(ratings, 1)
    weights = np.ones(len(rating_counts)) if weights is None else weights
    response_total, rating_total = weights.sum(-1), weights @ rating_counts
    within_squares = weights @ np.nansum((ratings - mean_ratings[:, None]) ** 2, 1)
    rater_variance = divide_or_nan(within_squares, rating_total - response_total)
    between_squares = rating_total * _compute_variance(mean_ratings, weights * rating_counts)
    true_variance = divide_or_nan(
        between_squares - (response_total - 1) * rater_variance,
        rating_total - weights @ rating_counts**2 / rating_total,
    )
    error_squares = weights @ (rating_counts * (mean_ratings - np.asarray(scores, float)) ** 2)
    true_mse = (error_squares - response_total * rater_variance) / rating_total
    return 1 - divide_or_nan(true_mse, true_variance)


def compute_confusion_matrix(scores: ArrayLike, marks: ArrayLike, rubric: Rubric) -> IntArray:
    """Return counts with a row per level of `marks` and a column per level of `scores`.

    The highest level comes first on both axes.
    """
    level_count = len(rubric.levels)
    counts = np.zeros((level_count, level_count), int)
    np.add.at(counts, (rubric.get_level_ranks(marks), rubric.get_level_ranks(scores)), 1)
    return counts[::-1, ::-1]


def compute_z_scores(values: ArrayLike) -> Float64Array:
    return divide_or_nan(np.asarray(values, float) - compute_mean(values), compute_std(values))


def compute_mean(values: ArrayLike, weights: Weights = None) -> FloatOrArray:
    values = np.asarray(values, float)
    return values.mean() if weights is None else divide_or_nan(weights @ values, weights.sum(-1))


def compute_std(values: ArrayLike, weights: Weights = None) -> FloatOrArray:
    """Return the sample standard deviation, with Bessel's correction."""
    count = np.size(values) if weights is None else weights.sum(-1)
    sum_of_squares = _compute_variance(values, weights).clip(min=0) * count
    return np.sqrt(divide_or_nan(sum_of_squares, count - 1))


def divide_or_nan(numerator: FloatOrArray, denominator: FloatOrArray) -> FloatOrArray:
    """Return the quotient, or NaN where `denominator` is at most `EPSILON`."""
    return numerator / np.where(denominator > EPSILON, denominator, np.nan)


def _compute_variance(values: ArrayLike, weights: Weights) -> FloatOrArray:
    return _compute_covariance(values, values, weights)


def _compute_covariance(left: ArrayLike, right: ArrayLike, weights: Weights) -> FloatOrArray:
    """Return the population covariance. The inputs are centered first, for numerical stability."""
    x, y = (np.asarray(values, float) - compute_mean(values) for values in (left, right))
    covariance = compute_mean(x * y, weights) - compute_mean(x, weights) * compute_mean(y, weights)
    is_nonzero = abs(covariance) > EPSILON
    return covariance * is_nonzero
