import numpy as np
import pytest

from interp_scorer.indicators.features import ResponseFeatures
from interp_scorer.scoring.regression import TYPICAL_TOKEN_COUNT, Regression, pool_features
from tests.fake_features import FACTORY_REFERENCE, extract_fake_features

# It reads only the first two length features: the length factor and the log of the token count.
REGRESSION = Regression(
    block_widths=np.array([2, 0, 0, 0, 0, 0, 0, 0]),
    mean=np.array([0, 1.0]),
    weights=np.array([0, 0.5]),
    intercept=np.array([0.25]),
)


def test_prediction_uses_leading_columns_scaled_by_length_factor():
    expected = 0.25 + 0.5 * (np.log(8) - 1) * np.sqrt(8 / TYPICAL_TOKEN_COUNT)
    assert REGRESSION.predict(extract_fake_features(FACTORY_REFERENCE)) == pytest.approx(expected)


def test_response_without_segments_scores_zero():
    assert REGRESSION.predict(ResponseFeatures([])) == 0


def test_half_precision_features_are_pooled_in_single_precision():
    blocks = pool_features(extract_fake_features(FACTORY_REFERENCE).to_half_precision())
    assert all(block.dtype == np.float32 and block.ndim == 1 for block in blocks)
