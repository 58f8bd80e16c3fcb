import math

import numpy as np
import pytest

from interp_scorer.data.transcription import FluencyFeatures, SpeechTiming
from interp_scorer.indicators.features import ResponseFeatures
from interp_scorer.indicators.fluency import (
    FluencyIndicator,
    FluencyModel,
    compute_timing_features,
)

TIMING = SpeechTiming(10, 14, phonation_seconds=3, pause_seconds=1, pause_count=2)
MODEL = FluencyModel(
    recognizer_name="whisper",
    timing_weights=np.array([0, 0, 0, 1, 0, 0, 0.0]),  # the phonation ratio
    encoder_weights=np.array([0, 0, 0, 0, 0, 0, 1, 0.0]),  # the only encoder state
    calibration_knots=np.array([[0, 0.5, 1], [0, 0.2, 1]]),
)


def create_features(encoder_state, recognizer_name="whisper"):
    return FluencyFeatures(TIMING, np.array([encoder_state], np.float32), recognizer_name)


@pytest.mark.parametrize(("encoder_state", "expected"), [(-3, 0), (0.5, 0.2), (3, 1)])
def test_encoder_model_is_calibrated_and_bounded(encoder_state, expected):
    assert MODEL.predict(create_features(encoder_state)) == pytest.approx(expected)


def test_other_recognizer_is_scored_by_timing_only():
    assert MODEL.predict(create_features(0.5, "other")) == 0.75


def test_timing_features_are_independent_of_response_length():
    doubled = SpeechTiming(20, 28, phonation_seconds=6, pause_seconds=2, pause_count=4)
    np.testing.assert_allclose(compute_timing_features(doubled), compute_timing_features(TIMING))


def test_indicator_is_nan_without_fluency_features():
    indicator = FluencyIndicator(MODEL)
    assert indicator.name == "fluency"
    assert math.isnan(indicator.predict(ResponseFeatures([])).score)
    assert indicator.predict(ResponseFeatures([], create_features(3))).score == 1
