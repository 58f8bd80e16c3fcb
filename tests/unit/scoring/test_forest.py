import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from interp_scorer.scoring.forest import deserialize_forest, serialize_forest
from interp_scorer.scoring.serialization import DEFAULT_MODEL_DIRECTORY, load_model

NORMALIZED_SCORE = st.floats(0, 1)
# A tree with one split on column 1, and a tree that is a single leaf.
STORED_ARRAYS = {
    "roots": np.array([0, 3], np.int32),
    "left": np.array([1, 1, 2, 3], np.int32),
    "right": np.array([2, 1, 2, 3], np.int32),
    "feature": np.array([1, 0, 0, 0], np.int32),
    "threshold": np.array([0.5, 0, 0, 0]),
    "missing_goes_left": np.array([True, False, False, False]),
    "value": np.array([0.5, 0, 1, 0.5]),
}


@pytest.fixture(scope="module")
def default_model():
    return load_model(DEFAULT_MODEL_DIRECTORY)


@pytest.mark.parametrize(("value", "expected"), [(0.5, 0.25), (0.6, 0.75), (np.nan, 0.25)])
def test_prediction_is_mean_of_leaf_values(value, expected):
    assert deserialize_forest(STORED_ARRAYS).predict(np.array([[0, value]])).tolist() == [expected]


def test_serialization_round_trip_preserves_arrays():
    np.testing.assert_equal(serialize_forest(deserialize_forest(STORED_ARRAYS)), STORED_ARRAYS)


@given(
    scores=st.tuples(*[NORMALIZED_SCORE] * 3, NORMALIZED_SCORE | st.just(np.nan)),
    column=st.integers(0, 3),
    gain=NORMALIZED_SCORE,
)
def test_default_model_is_non_decreasing_in_each_indicator(default_model, scores, column, gain):
    improved_scores = np.array(scores)
    improved_scores[column] += gain * (1 - improved_scores[column])
    fused_scores = default_model.forest.predict(np.array([scores, improved_scores]))
    before, after = default_model.calibration(fused_scores)
    assert after >= before - 1e-9
