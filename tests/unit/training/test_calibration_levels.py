"""A fitted calibration respects the rubric's scale and levels."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from interp_scorer.data.rubric import DEFAULT_RUBRIC
from interp_scorer.training.calibration import fit_calibration


@given(st.integers(0, 10_000), st.integers(20, 400), st.floats(0, 0.5))
@settings(max_examples=75)
def test_calibration_is_non_decreasing_and_within_scale(seed, response_count, noise_std):
    rng = np.random.default_rng(seed)
    predictions = rng.random(response_count)
    noise = rng.normal(0, noise_std, response_count)
    targets = np.round(4 * (predictions**2 + noise).clip(0, 1)) / 4
    curve = fit_calibration(predictions, targets, DEFAULT_RUBRIC)(np.linspace(0, 1, 200))
    assert (np.diff(curve) >= -1e-9).all()
    assert 0 <= curve[0] <= curve[-1] <= 1


def test_calibration_reduces_level_errors_for_half_point_marks():
    rng = np.random.default_rng(0)
    targets = rng.integers(0, 5, 4000) / 4
    predictions = (targets + rng.normal(0, 0.07, 4000)).clip(0, 1)
    calibrated = fit_calibration(predictions, targets, DEFAULT_RUBRIC)(predictions)

    def compute_error_rate(normalized_scores):
        ranks = DEFAULT_RUBRIC.get_level_ranks(2 * normalized_scores)
        return (ranks != DEFAULT_RUBRIC.get_level_ranks(2 * targets)).mean()

    assert compute_error_rate(calibrated) < 0.7 * compute_error_rate(predictions)
