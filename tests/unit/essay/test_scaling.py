import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from interp_scorer.essay.scaling import apply_scaling, fit_scaling


@given(st.lists(st.floats(-3, 3), min_size=2, unique=True))
def test_scaling_is_monotonic_and_within_range(predictions):
    scaling = fit_scaling(np.array([0.4, 0.6]), np.array([0, 1.0]))
    scores = apply_scaling(scaling, np.sort(predictions))
    assert (np.diff(scores) >= 0).all() and scores[0] > 0 and scores[-1] < 1


def test_scaling_restores_variance_and_skips_missing_predictions():
    scaling = fit_scaling(np.array([0.3, np.nan, 0.7]), np.array([0.2, 1.0, 0.8]))
    assert apply_scaling(scaling, np.array([0.3, 0.7])) == pytest.approx([0.2, 0.8])
