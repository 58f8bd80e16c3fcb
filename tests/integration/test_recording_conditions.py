"""Recordings with prompts, beeps, other speakers or a degraded signal, from audio to flags."""

from dataclasses import astuple

import numpy as np
import pytest
import soundfile

from interp_scorer.asr.segmentation import FramedAudio
from interp_scorer.asr.signal_quality import measure_signal_quality
from interp_scorer.asr.vad import SAMPLES_PER_FRAME
from interp_scorer.data.flags import Flag
from interp_scorer.data.responses import Recording, Response, ResponseKey
from interp_scorer.data.transcription import Transcription
from interp_scorer.io.audio import SAMPLE_RATE, Audio, read_audio
from interp_scorer.review.cohort import find_duplicate_recordings, find_faint_recordings
from interp_scorer.storage.records import ResponseRecord
from interp_scorer.storage.serializers import deserialize_transcription, serialize_transcription
from tests.helpers import (
    DATA_DIRECTORY,
    encode_audio,
    generate_beep,
    generate_noise,
    generate_silence,
)


@pytest.fixture(scope="module")
def mandarin():
    return read_audio(DATA_DIRECTORY / "mandarin.mp3").samples


@pytest.fixture(scope="module")
def answer(read_samples):
    return read_samples("001_Q2")


@pytest.fixture(scope="module")
def baseline(recognizer, answer):
    """The transcription of `answer` with nothing added."""
    return recognizer.transcribe_audio(Audio(answer))


def create_record(candidate, item="Q1"):
    key = ResponseKey(candidate, "", item)
    return ResponseRecord(key, fingerprint="", file=f"{candidate}_{item}.wav")


def measure_samples(samples):
    return measure_signal_quality(FramedAudio.from_samples(samples))


def test_prompt_and_beep_are_excluded_from_text_and_timing(recognizer, mandarin, answer, baseline):
    samples = np.r_[mandarin, generate_silence(0.5), generate_beep(), generate_silence(1), answer]
    transcription = recognizer.transcribe_audio(Audio(samples))
    assert (transcription.text, transcription.flags) == (baseline.text, ())
    assert transcription.prompt_text
    prompt_frames = len(mandarin) / SAMPLES_PER_FRAME
    assert transcription.excluded_spans[0][0] < 50 < prompt_frames
    assert transcription.speech_spans[0][0] > prompt_frames
    expected_timing = pytest.approx(astuple(baseline.fluency_features.timing), abs=0.2)
    assert astuple(transcription.fluency_features.timing) == expected_timing


def test_mandarin_in_answer_is_excluded_from_english_text(recognizer, mandarin, answer, baseline):
    transcription = recognizer.transcribe_audio(Audio(np.r_[answer, mandarin]))
    assert transcription.english_text == baseline.english_text
    assert transcription.flags == (Flag.MIXED_LANGUAGE,)


def test_prompt_without_answer_is_not_translated(recognizer, mandarin):
    samples = np.r_[mandarin, generate_beep(), generate_noise(3, 0.001)]
    transcription = recognizer.transcribe_audio(Audio(samples))
    assert (transcription.english_text, transcription.flags) == ("", (Flag.NOT_ENGLISH,))


def test_far_field_speaker_is_excluded_and_flagged(recognizer, read_samples, answer, baseline):
    samples = np.r_[answer, 0.06 * read_samples("001_Q1")]
    noise = generate_noise(20, 1e-4)[: len(samples)]
    transcription = recognizer.transcribe_audio(Audio(samples + noise))
    assert transcription.english_text == baseline.english_text
    assert transcription.flags == (Flag.SECOND_VOICE,)


def test_different_speaker_on_each_channel_is_flagged(recognizer, read_samples, tmp_path):
    path = tmp_path / "stereo.wav"
    left, right = (np.resize(read_samples(name), 80_000) for name in ("001_Q2", "002_Q1"))
    soundfile.write(path, np.c_[left, right], SAMPLE_RATE)
    assert Flag.SECOND_VOICE in recognizer.transcribe_audio(read_audio(path)).flags
    assert not read_audio(path, channel=2).other_channels


def test_english_before_beep_is_flagged(recognizer, read_samples, answer):
    samples = np.r_[read_samples("004_Q2"), generate_beep(), answer]
    assert Flag.EXTRA_SPEECH in recognizer.transcribe_audio(Audio(samples)).flags


def test_duplicate_recording_is_detected_after_reencoding(read_samples, tmp_path):
    path = tmp_path / "copy.m4a"
    encode_audio(path, np.r_[generate_silence(1.234), 0.4 * read_samples("001_Q1")], "ipod", "aac")
    recordings = {candidate: read_samples(f"{candidate}_Q1") for candidate in ("001", "002", "003")}
    recordings["copy"] = read_audio(path).samples
    cohort = [
        (create_record(candidate), measure_samples(samples))
        for candidate, samples in recordings.items()
    ]
    duplicates = find_duplicate_recordings(cohort)
    assert {(record.key.candidate, flag, note) for record, flag, note in duplicates} == {
        ("001", Flag.SAME_AUDIO, "the same audio as copy_Q1.wav"),
        ("copy", Flag.SAME_AUDIO, "the same audio as 001_Q1.wav"),
    }


def test_faint_recording_is_flagged_unless_cohort_has_same_level(read_samples):
    def find_faint_candidates(cohort):
        return [record.key.candidate for record, *_ in find_faint_recordings(cohort)]

    normal, faint = (measure_samples(gain * read_samples("001_Q1")) for gain in (1, 0.03))
    mixed_cohort = [(create_record("1"), normal), (create_record("2"), faint)]
    assert find_faint_candidates(mixed_cohort) == ["2"]
    faint_cohort = [(create_record(str(index)), faint) for index in range(60)]
    assert find_faint_candidates([*faint_cohort, (create_record("7", "Q2"), normal)]) == ["7"]


@pytest.mark.parametrize(
    ("degrade_signal", "flag"),
    [
        (lambda samples: (30 * samples).clip(-1, 1), Flag.CLIPPED),
        (lambda samples: samples + generate_noise(10, 0.09)[: len(samples)], Flag.NOISY),
    ],
    ids=["clipping", "noise"],
)
def test_degraded_signal_is_flagged_only_with_low_score(
    scorer, items, answer, degrade_signal, flag
):
    signal_quality = measure_samples(degrade_signal(answer))
    response = Response("1", items["Q2"], Recording(DATA_DIRECTORY, "a.wav"))
    for text, expected in {"The apples are dry.": True, items["Q2"].references[0]: False}.items():
        transcription = Transcription(text, text, signal_quality=signal_quality)
        score, _ = scorer.score_response(response, transcription)
        assert (flag in score.flags) == expected


def test_transcription_round_trips_through_serialization(baseline):
    serialized = serialize_transcription(baseline)
    restored = deserialize_transcription(serialized)
    assert serialize_transcription(restored) == serialized
    assert restored.signal_quality == baseline.signal_quality
