import numpy as np
import pytest

from interp_scorer.data.rubric import DEFAULT_RUBRIC
from interp_scorer.training.calibration import (
    MAX_RESTORATION_SLOPE,
    fit_calibration,
    fit_variance_restoration,
)

PREDICTIONS = np.linspace(0, 1, 400)


def test_variance_restoration_matches_mean_and_std_of_targets():
    shrunk = 0.1 + 0.6 * PREDICTIONS
    slope, intercept = fit_variance_restoration(shrunk, PREDICTIONS)
    np.testing.assert_allclose(slope * shrunk + intercept, PREDICTIONS, atol=1e-6)


def test_variance_restoration_caps_slope_for_constant_predictions():
    slope, intercept = fit_variance_restoration(np.full(400, 0.3), PREDICTIONS)
    assert slope == MAX_RESTORATION_SLOPE
    assert slope * 0.3 + intercept == pytest.approx(PREDICTIONS.mean())


def test_calibration_learns_severity_of_strict_examiner():
    targets = (PREDICTIONS - 0.2).clip(min=0)
    calibration = fit_calibration(PREDICTIONS, targets, DEFAULT_RUBRIC)
    np.testing.assert_allclose(calibration(PREDICTIONS), targets, atol=0.03)


def test_calibration_is_non_decreasing_for_anticorrelated_targets():
    calibration = fit_calibration(PREDICTIONS, 1 - PREDICTIONS, DEFAULT_RUBRIC)
    assert (np.diff(calibration(PREDICTIONS)) >= -1e-12).all()


def test_level_errors_are_balanced_for_marks_coarser_than_step():
    targets = np.repeat([0, 0.25, 0.5, 0.75, 1], 200)
    predictions = (targets + np.random.default_rng(0).normal(0, 0.06, 1000)).clip(0, 1)
    calibrated = fit_calibration(predictions, targets, DEFAULT_RUBRIC)(predictions)
    expected_ranks, uncalibrated_ranks, calibrated_ranks = (
        DEFAULT_RUBRIC.get_level_ranks(DEFAULT_RUBRIC.denormalize_scores(scores))
        for scores in (targets, predictions, calibrated)
    )
    assert (uncalibrated_ranks - expected_ranks).mean() < -0.06
    assert (calibrated_ranks - expected_ranks).mean() == pytest.approx(0, abs=0.02)
