import numpy as np
import pytest

from interp_scorer.essay.kernels import fit_gaussian_process, fit_kernel_weights, fit_ranker
from interp_scorer.evaluation.agreement import compute_pearson

INPUTS = np.random.default_rng(0).normal(size=(40, 3)).astype(np.float32)
TARGETS = INPUTS[:, 0] + 5.0


def test_out_of_sample_prediction_equals_refitting_without_the_essay():
    kernel = INPUTS @ INPUTS.T
    refit = fit_gaussian_process(kernel[1:, 1:], TARGETS[1:])
    expected = kernel[0, 1:] @ refit.dual_coefficients + refit.bias
    predictions = fit_gaussian_process(kernel, TARGETS).out_of_sample_predictions
    assert predictions[0] == pytest.approx(expected, 1e-3)


def test_informative_kernel_gets_more_weight():
    informative, irrelevant = (np.outer(column, column) for column in INPUTS.T[:2])
    weights = fit_kernel_weights([informative, irrelevant], [1, 1], TARGETS)
    assert weights[0] > 2 * weights[1]


def test_ranker_recovers_the_order_from_rounded_targets():
    kernel = np.outer(INPUTS[:, 0], INPUTS[:, 0])
    assert compute_pearson(kernel @ fit_ranker(kernel, TARGETS.round(), 0), TARGETS) > 0.99
