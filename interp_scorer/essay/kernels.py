"""Kernel methods: Gaussian process regression, kernel weighting and pairwise ranking.

Each `kernel` is the Gram matrix of the training essays. A fitted model is a vector of dual
coefficients, one for each of those essays.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.optimize import minimize
from scipy.special import expit

from interp_scorer.data.arrays import Float32Array, Float64Array

MIN_KERNEL_VARIANCE = 1e-6
BIAS_VARIANCE = 10  # a constant added to the kernel, so that the mean is fitted with the rest

WEIGHTING_ITERATIONS = 10
PRIOR_STRENGTH = 2.0
PRIOR_NOISE_VARIANCE = 0.3

MAX_RANKING_COMPONENTS = 400
MIN_EIGENVALUE = 1e-4
PAIRS_PER_ESSAY = 30
RANKING_L2_PENALTY = 0.1
MAX_RANKING_ITERATIONS = 40


class KernelFit(NamedTuple):
    """A new essay's prediction is its kernel row times `dual_coefficients`, plus `bias`."""

    dual_coefficients: Float64Array
    bias: float
    out_of_sample_predictions: Float64Array  # one for each training essay


def compute_kernel_variance(kernel: Float32Array) -> float:
    """Return the prior variance that `kernel` gives to a target, about the targets' mean."""
    return max(float(kernel.diagonal().mean() - kernel.mean()), MIN_KERNEL_VARIANCE)


def combine_kernels(kernels: Sequence[Float32Array], weights: Float64Array) -> Float32Array:
    """Return the weighted sum of `kernels`."""
    total = np.zeros_like(kernels[0])
    for kernel, weight in zip(kernels, weights.tolist(), strict=True):
        total += weight * kernel
    return total


def fit_kernel_weights(
    kernels: Sequence[Float32Array], prior_weights: Sequence[float], targets: Float64Array
) -> Float64Array:
    """Return each kernel's weight relative to the noise, by Gaussian process marginal likelihood.

    These are MacKay's fixed-point updates. With few essays the result stays near `prior_weights`.
    """
    covariances = [*kernels, np.eye(len(targets), dtype=np.float32)]  # the last is the noise
    weights = prior = PRIOR_NOISE_VARIANCE * np.array([*prior_weights, 1])
    z_scores = ((targets - targets.mean()) / targets.std()).astype(np.float32)
    for _ in range(WEIGHTING_ITERATIONS):
        precision = linalg.inv(combine_kernels(covariances, weights) + 1, assume_a="pos")
        dual = precision @ z_scores
        data_fit, complexity = np.array(
            [(dual @ kernel @ dual, np.vdot(precision, kernel)) for kernel in covariances]
        ).T
        weights = (weights**2 * data_fit + PRIOR_STRENGTH * prior) / (
            weights * complexity + PRIOR_STRENGTH
        )
    return weights[:-1] / weights[-1]


def fit_gaussian_process(kernel: Float32Array, targets: Float64Array) -> KernelFit:
    """Fit a regression with unit noise. Its out-of-sample predictions are leave-one-out."""
    precision = linalg.inv(kernel + np.eye(len(targets)) + BIAS_VARIANCE, assume_a="pos")
    dual = precision @ (targets - targets.mean())
    bias = targets.mean() + BIAS_VARIANCE * dual.sum()
    return KernelFit(dual, bias, targets - dual / precision.diagonal())


def fit_ranker(kernel: Float32Array, targets: Float64Array, seed: int) -> Float64Array:
    """Return the dual coefficients that minimize RankNet's logistic loss on random pairs.

    The loss is minimized over the leading components of kernel PCA.
    """
    essay_count = len(targets)
    centered = kernel - kernel.mean(0) - kernel.mean(1)[:, None] + kernel.mean()
    leading_range = (max(essay_count - MAX_RANKING_COMPONENTS, 0), essay_count - 1)
    eigenvalues, eigenvectors = linalg.eigh(centered, subset_by_index=leading_range)
    is_significant = eigenvalues > MIN_EIGENVALUE
    if not is_significant.any():
        return np.zeros(essay_count)
    scales, eigenvectors = np.sqrt(eigenvalues[is_significant]), eigenvectors[:, is_significant]
    inputs = eigenvectors * scales

    pairs = np.random.default_rng(seed).choice(essay_count, (2, 2 * PAIRS_PER_ESSAY * essay_count))
    better, worse = pairs[:, targets[pairs[0]] > targets[pairs[1]]]
    differences = (targets[better] - targets[worse]) / (targets.std() or 1)
    pair_weights = np.sqrt(differences) / PAIRS_PER_ESSAY

    def compute_loss_and_gradient(weights: Float64Array) -> tuple[float, Float64Array]:
        scores = inputs @ weights.astype(np.float32)
        margins = scores[better] - scores[worse]
        pair_gradients = pair_weights * expit(-margins)
        score_gradients = np.bincount(worse, pair_gradients, essay_count)
        score_gradients = score_gradients - np.bincount(better, pair_gradients, essay_count)
        penalty_gradient = RANKING_L2_PENALTY * weights
        loss = pair_weights @ np.logaddexp(0, -margins) + penalty_gradient @ weights / 2
        return loss, score_gradients.astype(np.float32) @ inputs + penalty_gradient

    solution = minimize(
        compute_loss_and_gradient,
        np.zeros(len(scales)),
        method="L-BFGS-B",
        jac=True,
        options={"maxiter": MAX_RANKING_ITERATIONS},
    )
    return eigenvectors @ (solution.x / scales)


def fit_ranker_folds(
    kernel: Float32Array, targets: Float64Array, fold_count: int, seed: int
) -> KernelFit:
    """Average the rankers of a cross-validation, each mapped linearly to the targets' scale."""
    essay_count = len(targets)
    folds = np.random.default_rng(seed).permutation(essay_count) % fold_count
    mean_dual, mean_bias, predictions = np.zeros(essay_count), 0.0, np.empty(essay_count)
    for fold in range(fold_count):
        train_mask = folds != fold
        dual = fit_ranker(kernel[np.ix_(train_mask, train_mask)], targets[train_mask], seed)
        scores = kernel[:, train_mask] @ dual
        design_matrix = np.column_stack([scores[train_mask], np.ones(len(dual))])
        slope, intercept = np.linalg.lstsq(design_matrix, targets[train_mask])[0]
        predictions[~train_mask] = slope * scores[~train_mask] + intercept
        mean_dual[train_mask] += slope * dual / fold_count
        mean_bias += intercept / fold_count
    return KernelFit(mean_dual, mean_bias, predictions)
