import numpy as np
import pytest

from interp_scorer.asr.segmentation import FramedAudio
from interp_scorer.asr.signal_quality import measure_signal_quality
from interp_scorer.asr.speaker_embedding import analyze_voice, compute_change_score
from interp_scorer.review.voice_comparison import MIN_VOICE_SIMILARITY
from tests.helpers import generate_noise, generate_silence

# Candidates 001 and 003 have one synthetic voice, and 002 and 004 have another.


def analyze_samples(samples):
    return analyze_voice(FramedAudio.from_samples(samples))


def compute_cosine(first, second):
    return np.dot(first, second) / (np.linalg.norm(first) * np.linalg.norm(second))


def test_embedding_identifies_voice_regardless_of_words_and_gain(read_samples):
    reference, same_voice, other_voice = (
        analyze_samples(gain * read_samples(name)).embedding
        for name, gain in [("001_Q1", 1), ("001_Q2", 0.02), ("002_Q1", 1)]
    )
    assert compute_cosine(reference, same_voice) > MIN_VOICE_SIMILARITY
    assert compute_cosine(reference, other_voice) < MIN_VOICE_SIMILARITY


def test_signal_quality_has_quantized_embedding(read_samples):
    quality = measure_signal_quality(FramedAudio.from_samples(read_samples("001_Q1")))
    assert len(quality.speaker_embedding) == 64
    assert all(type(value) is int and abs(value) <= 127 for value in quality.speaker_embedding)
    assert not quality.has_second_voice


def test_embedding_is_empty_with_too_little_speech(read_samples):
    click = np.r_[generate_silence(1), generate_noise(0.15), generate_silence(1)]
    for samples in (
        generate_silence(0),
        generate_silence(2),
        click,
        read_samples("001_Q1")[:14_000],
    ):
        voice = analyze_samples(samples)
        assert (voice.embedding, voice.has_second_voice) == ((), False)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["002_Q2", "001_Q1"], True),
        (["001_Q1", "001_Q2", "002_Q2", "001_Q3"], True),
        (["001_Q1", "001_Q2", "001_Q3"] * 4, False),
    ],
)
def test_speaker_change_is_detected(read_samples, names, expected):
    samples = np.concatenate([read_samples(name) for name in names])
    assert analyze_samples(samples).has_second_voice == expected


def test_overlapping_speech_is_detected(read_samples):
    first, second = (read_samples(name)[:60_000] for name in ("001_Q1", "004_Q2"))
    assert analyze_samples(first / first.std() + second / second.std()).has_second_voice


@pytest.mark.parametrize("step_count", [1, 30, 500])
def test_change_score_of_constant_vectors_is_zero(step_count):
    vectors = np.ones((step_count, 8), np.float32)
    assert compute_change_score(vectors) == pytest.approx(0, abs=1e-3)
