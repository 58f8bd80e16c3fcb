import numpy as np
import pytest
from scipy import signal

from interp_scorer.asr.vad import (
    HIGH_PASS_CUTOFF_HZ,
    apply_high_pass_filter,
    detect_voice_activity,
    find_runs,
)
from interp_scorer.io.audio import SAMPLE_RATE
from tests.helpers import generate_noise, generate_silence


def count_speech_frames(samples):
    return detect_voice_activity(samples).speech_mask.sum()


@pytest.mark.parametrize(
    "samples",
    [generate_silence(5), generate_noise(5), generate_noise(0.05), generate_silence(3) + 0.2],
    ids=["silence", "noise", "short noise", "dc offset"],
)
def test_silence_and_stationary_noise_have_no_speech(samples):
    assert count_speech_frames(samples) == 0


def test_speech_duration_is_invariant_to_gain_and_surrounding_noise(read_samples):
    answer = read_samples("001_Q1")
    padded = np.r_[generate_silence(10), answer, generate_silence(10)]
    noise = generate_noise(len(padded) / SAMPLE_RATE + 1, 0.003)[: len(padded)]
    for variant in (answer * 0.02, padded + noise):
        assert count_speech_frames(variant) == pytest.approx(count_speech_frames(answer), rel=0.1)


def test_high_pass_filter_matches_scipy_butterworth(read_samples):
    samples = read_samples("001_Q1")
    sections = signal.butter(2, HIGH_PASS_CUTOFF_HZ, "highpass", fs=SAMPLE_RATE, output="sos")
    expected = signal.sosfilt(sections, samples.astype(float))
    np.testing.assert_allclose(apply_high_pass_filter(samples), expected, atol=1e-6)


def test_find_runs_includes_runs_at_both_ends():
    assert find_runs(np.array([True, True, False, True])) == [(0, 2), (3, 4)]
