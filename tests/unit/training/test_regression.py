import numpy as np
import pytest

from interp_scorer.training.regression import cross_fit_regression
from tests.fake_features import FACTORY_REFERENCE, extract_fake_features

REFERENCE_WORDS = FACTORY_REFERENCE.split()
WORD_COUNTS = np.tile(np.arange(1, 9), 6)
TARGETS = WORD_COUNTS / 8
FOLDS = np.arange(len(TARGETS)) % 3


@pytest.fixture(scope="module")
def features():
    """The features of prefixes of the reference."""
    prefixes = [extract_fake_features(" ".join(REFERENCE_WORDS[:end])) for end in range(1, 9)]
    return [prefixes[word_count - 1] for word_count in WORD_COUNTS]


def test_regression_and_out_of_fold_predictions_fit_targets(features):
    regression, out_of_fold_predictions = cross_fit_regression(features, TARGETS, FOLDS)
    predictions = [regression.predict(response) for response in features]
    np.testing.assert_allclose(predictions, TARGETS, atol=0.15)
    np.testing.assert_allclose(out_of_fold_predictions, TARGETS, atol=0.2)


def test_out_of_fold_predictions_ignore_targets_of_same_fold(features):
    _, original = cross_fit_regression(features, TARGETS, FOLDS)
    _, changed = cross_fit_regression(features, np.where(FOLDS == 0, 0, TARGETS), FOLDS)
    np.testing.assert_array_equal(changed[FOLDS == 0], original[FOLDS == 0])
