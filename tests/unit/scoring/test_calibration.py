import numpy as np

from interp_scorer.scoring.calibration import IDENTITY_CALIBRATION, Calibration

SCORES = np.linspace(0, 1, 101)


def test_identity_leaves_scores_unchanged():
    np.testing.assert_allclose(IDENTITY_CALIBRATION(SCORES), SCORES)


def test_composition_applies_inner_then_outer():
    inner = Calibration(np.array([0, 0.5, 1]), np.array([0, 0.2, 1]))
    outer = Calibration(np.array([0, 0.4, 1]), np.array([0.1, 0.7, 0.9]))
    np.testing.assert_allclose(inner.compose(outer)(SCORES), outer(inner(SCORES)))
