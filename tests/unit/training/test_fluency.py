from dataclasses import replace

import numpy as np
import pytest

from interp_scorer.data.transcription import FluencyFeatures, SpeechTiming
from interp_scorer.training.fluency import fit_fluency_model


def generate_ratings(count):
    """Return fluency features, and targets that decrease with the duration of the speech."""
    generator = np.random.default_rng(0)
    durations = generator.uniform(2.5, 6, count)
    features = [
        FluencyFeatures(SpeechTiming(10, 14, seconds, seconds / 5, 2), encoder_mean, "whisper")
        for seconds, encoder_mean in zip(durations, generator.normal(size=(count, 4)), strict=True)
    ]
    return features, (6 - durations) / 3.5


@pytest.mark.parametrize("recognizer_name", ["whisper", "other"])
def test_model_learns_speed_with_any_recognizer(recognizer_name):
    features, targets = generate_ratings(500)
    model = fit_fluency_model(features, targets)
    predictions = [
        model.predict(replace(response, recognizer_name=recognizer_name)) for response in features
    ]
    assert model.recognizer_name == "whisper"
    assert np.corrcoef(predictions, targets)[0, 1] > 0.95
    assert model.calibration_knots.shape[1] > 2
    assert (np.diff(model.calibration_knots) >= 0).all()


def test_calibration_is_identity_with_too_few_ratings():
    assert fit_fluency_model(*generate_ratings(30)).calibration_knots.tolist() == [[0, 1], [0, 1]]
