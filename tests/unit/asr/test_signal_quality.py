import numpy as np
import pytest
import soundfile

from interp_scorer.asr.beeps import find_beeps
from interp_scorer.asr.segmentation import FramedAudio
from interp_scorer.asr.signal_quality import describe_signal_problems, is_cut_off, may_be_incomplete
from interp_scorer.io.audio import SAMPLE_RATE, Audio, read_audio
from tests.helpers import generate_noise, generate_silence


@pytest.fixture(scope="module")
def answer(read_samples):
    return read_samples("001_Q1")


@pytest.fixture(scope="module")
def mid_word_index(answer):
    """The index of the loudest sample in the last part of `answer`."""
    offset = 52_000
    return offset + int(np.convolve(answer[offset:] ** 2, np.ones(800), "same").argmax())


def detect_cut_off(audio):
    return is_cut_off(audio, FramedAudio.from_samples(audio.samples))


@pytest.mark.parametrize(("start", "end", "expected"), [(0, 3, True), (2, 9, True), (0, 9, False)])
def test_speech_crossing_span_boundary_is_cut_off(answer, tmp_path, start, end, expected):
    soundfile.write(tmp_path / "a.wav", np.r_[answer, generate_silence(9)], SAMPLE_RATE)
    assert detect_cut_off(read_audio(tmp_path / "a.wav", start, end)) == expected


def test_file_ending_mid_word_is_cut_off(answer, mid_word_index):
    assert detect_cut_off(Audio(answer[:mid_word_index]))
    assert not detect_cut_off(Audio(answer))


def test_trailing_noise_is_not_cut_off(answer):
    envelope = np.r_[np.ones(len(answer) - 4000), np.full(4000, 3)]
    noise = generate_noise(10, 0.02)[: len(answer)] * envelope
    assert not detect_cut_off(Audio((answer + noise).astype(np.float32)))


@pytest.mark.parametrize("defect", ["none", "late start", "signal loss", "dropout", "truncated"])
def test_missing_audio_is_detected(answer, mid_word_index, tmp_path, defect):
    head, tail = answer[:mid_word_index], answer[mid_word_index:]
    samples = {
        "late start": tail,
        "signal loss": np.r_[head, generate_silence(2)],
        "dropout": np.r_[head, generate_silence(0.5), tail[8000:]],
    }.get(defect, answer)
    soundfile.write(tmp_path / "a.wav", samples, SAMPLE_RATE)
    audio = read_audio(tmp_path / "a.wav", end=20 if defect == "truncated" else None)
    framed_audio = FramedAudio.from_samples(audio.samples)
    beep_mask = find_beeps(framed_audio.frames)
    assert may_be_incomplete(audio, framed_audio, beep_mask) == (defect != "none")


def test_clean_recording_has_no_signal_problems(answer):
    assert list(describe_signal_problems(Audio(answer))) == []


def test_each_signal_problem_has_one_message(answer, mid_word_index, read_samples):
    other_speaker = Audio(np.resize(read_samples("002_Q2"), len(answer)))
    audio_by_message = {
        "no signal": Audio(generate_silence(2)),
        "steady noise": Audio(generate_noise(2)),
        "runs over the start or the end": Audio(answer[:mid_word_index]),
        "damaged": Audio(answer[:mid_word_index], is_damaged=True),
        "stops before the answer's end": Audio(answer, is_truncated=True),
        "set `channel`": Audio(answer, other_channels=(other_speaker,)),
    }
    for expected, audio in audio_by_message.items():
        [message] = describe_signal_problems(audio)
        assert expected in message
