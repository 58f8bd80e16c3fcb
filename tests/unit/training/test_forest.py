import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor

from interp_scorer.training.forest import convert_forest, fit_forest


@pytest.fixture(scope="module")
def samples():
    """Inputs whose last column is partly missing, and targets that are all well above zero."""
    generator = np.random.default_rng(0)
    inputs = generator.uniform(0.3, 1, (200, 4))
    targets = 0.3 + 0.6 * inputs[:, :2].mean(1) + generator.normal(0, 0.03, 200)
    inputs[::2, 3] = np.nan
    return inputs, targets


@pytest.fixture(scope="module")
def fit_result(samples):
    return fit_forest(*samples)


def test_converted_forest_predicts_same_as_scikit_learn(samples):
    inputs, targets = samples
    regressor = RandomForestRegressor(20, min_samples_leaf=8, monotonic_cst=[1] * 4, random_state=0)
    regressor.fit(inputs, targets)
    np.testing.assert_allclose(convert_forest(regressor).predict(inputs), regressor.predict(inputs))


def test_out_of_bag_predictions_correlate_with_targets(samples, fit_result):
    (_, targets), (_, out_of_bag_predictions) = samples, fit_result
    assert np.corrcoef(out_of_bag_predictions, targets)[0, 1] > 0.8


def test_off_topic_input_scores_zero_without_off_topic_examples(fit_result):
    forest, _ = fit_result
    assert forest.predict(np.array([[0.02, 0.02, 0.9, 0.9]]))[0] < 0.05
