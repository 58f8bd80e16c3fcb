"""The fluency indicator: a linear model of speed, pauses and the recognizer's encoder states."""

import math
from dataclasses import dataclass

import numpy as np

from interp_scorer.data.arrays import Float64Array
from interp_scorer.data.transcription import FluencyFeatures, SpeechTiming
from interp_scorer.indicators.base import IndicatorOutput
from interp_scorer.indicators.features import ResponseFeatures


@dataclass(frozen=True)
class FluencyModel:
    """Two linear models. The last element of each weight vector is its intercept."""

    recognizer_name: str  # whose encoder states `encoder_weights` was fitted to
    timing_weights: Float64Array  # for the timing features alone, with any other recognizer
    encoder_weights: Float64Array  # for the timing features, then the mean encoder state
    # Two rows: outputs of `encoder_weights`, and their ratings, which saturate at both ends.
    calibration_knots: Float64Array

    def predict(self, features: FluencyFeatures) -> float:
        """Return a normalized score from 0 to 1."""
        timing_features = compute_timing_features(features.timing)
        if features.recognizer_name == self.recognizer_name:
            linear_output = np.r_[timing_features, features.encoder_mean, 1] @ self.encoder_weights
            normalized_score = np.interp(linear_output, *self.calibration_knots)
        else:
            normalized_score = np.r_[timing_features, 1] @ self.timing_weights
        return float(np.clip(normalized_score, 0, 1))


@dataclass(frozen=True)
class FluencyIndicator:
    """Scores a recorded response as a whole. Without fluency features the score is NaN."""

    model: FluencyModel
    name = "fluency"

    def predict(self, features: ResponseFeatures) -> IndicatorOutput:
        if features.fluency_features is None:
            return IndicatorOutput(math.nan)
        return IndicatorOutput(self.model.predict(features.fluency_features))


def compute_timing_features(timing: SpeechTiming) -> Float64Array:
    """Return clipped rates, and no totals: a complete response is longer, but not less fluent."""
    return np.array(
        [
            np.log(np.clip(timing.mean_word_duration, 0.2, 1.5)),
            np.log(np.clip(timing.articulation_rate, 0.8, 6)),
            np.log(np.clip(timing.speech_rate, 0.4, 6)),
            timing.phonation_ratio,
            np.log1p(min(timing.mean_pause, 3)),
            min(timing.pauses_per_syllable, 1),
        ]
    )
