import numpy as np
import pytest

from interp_scorer.training.forest import fit_forest
from recipes.default_model.fluency_splits import FLUENCY_RANGE, MAX_DEDUCTION, add_fluency_splits


@pytest.mark.parametrize(
    ("fluency", "factor"),
    [
        (np.nan, 1),
        (0.9, 1),
        (np.mean(FLUENCY_RANGE), 1 - MAX_DEDUCTION / 2),
        (0, 1 - MAX_DEDUCTION),
    ],
)
def test_only_low_fluency_lowers_prediction(fluency, factor):
    inputs = np.random.default_rng(0).random((30, 3))
    forest, _ = fit_forest(inputs, inputs[:, 1])
    predictions = add_fluency_splits(forest).predict(np.c_[inputs, np.full(30, fluency)])
    assert predictions == pytest.approx(factor * forest.predict(inputs), abs=1e-3)
