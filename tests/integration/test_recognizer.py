"""Speech recognition and word alignment with the default Whisper model."""

import numpy as np
import pytest

from interp_scorer.asr.decoder import ENCODER_STATES_PER_SECOND
from interp_scorer.asr.recognizer import WhisperRecognizer
from interp_scorer.asr.whisper import FULL_WINDOW_SECONDS, DecodingResult
from interp_scorer.asr.word_alignment import align_words
from interp_scorer.data.flags import Flag
from interp_scorer.io.audio import SAMPLE_RATE, Audio, read_audio
from interp_scorer.text.normalization import join_tokens, normalize_text
from tests.helpers import DATA_DIRECTORY, generate_beep, generate_silence

MANDARIN_PATH = DATA_DIRECTORY / "mandarin.mp3"
TIME_SECONDS = np.arange(4 * SAMPLE_RATE) / SAMPLE_RATE


class LoopingWhisper:
    """Delegates to `whisper`, but decodes a repetition loop on any shortened window."""

    def __init__(self, whisper):
        self._whisper = whisper

    def __getattr__(self, name):
        return getattr(self._whisper, name)

    def decode_text(self, encoder_output, *args, **kwargs):
        if len(encoder_output.window_states) < FULL_WINDOW_SECONDS * ENCODER_STATES_PER_SECOND:
            return DecodingResult("the new library " * 9, -0.1, 0.0, reached_token_limit=True)
        return self._whisper.decode_text(encoder_output, *args, **kwargs)


def normalize_english_text(transcription):
    return join_tokens(normalize_text(transcription.english_text))


@pytest.fixture(scope="module")
def long_recording_clips(read_samples):
    """A Mandarin prompt with a beep, then answers that span two chunks."""
    mandarin = read_audio(MANDARIN_PATH).samples
    prompt = np.r_[mandarin, generate_silence(0.5), generate_beep(), generate_silence(1)]
    return [prompt, *map(read_samples, ["001_Q1", "001_Q2", "001_Q3", "004_Q2", "002_Q1"])]


@pytest.fixture(scope="module")
def long_transcription(recognizer, long_recording_clips):
    return recognizer.transcribe_audio(Audio(np.concatenate(long_recording_clips)))


@pytest.mark.parametrize("gain", [1, 0.02])
def test_answer_is_transcribed_at_any_gain(recognizer, read_samples, gain):
    transcription = recognizer.transcribe_audio(Audio(read_samples("001_Q1") * gain))
    text = normalize_english_text(transcription)
    assert "opens in september and it can take 2000 readers" in text
    assert transcription.flags == ()
    assert 0.2 < transcription.fluency_features.timing.mean_word_duration < 0.5


def test_recording_over_30_seconds_is_transcribed_in_full(long_recording_clips, long_transcription):
    assert sum(map(len, long_recording_clips[1:])) > FULL_WINDOW_SECONDS * SAMPLE_RATE
    text = normalize_english_text(long_transcription)
    phrases = ["2000 readers", "15 percent", "full refund", "health", "200 readers"]
    offsets = [text.index(phrase) for phrase in phrases]
    assert offsets == sorted(offsets)


@pytest.mark.parametrize(
    "samples",
    [
        np.zeros_like(TIME_SECONDS),
        np.sin(2 * np.pi * 800 * TIME_SECONDS) * (TIME_SECONDS % 1 < 0.4),
        np.random.default_rng(0).normal(size=len(TIME_SECONDS)) * np.exp(-8 * (TIME_SECONDS % 0.7)),
    ],
    ids=["silence", "beeps", "knocks"],
)
def test_non_speech_audio_has_no_english_text(recognizer, samples):
    transcription = recognizer.transcribe_audio(Audio(0.2 * samples.astype(np.float32)))
    assert transcription.english_text == ""
    assert set(transcription.flags) - {Flag.NO_SIGNAL} == {Flag.NO_SPEECH}


def test_mandarin_is_timed_but_not_translated(recognizer):
    transcription = recognizer.transcribe_audio(read_audio(MANDARIN_PATH))
    assert (transcription.english_text, transcription.flags) == ("", (Flag.NOT_ENGLISH,))
    assert transcription.fluency_features.timing.syllable_count > 10


def test_repetition_loop_is_decoded_again_on_full_window(whisper, read_samples):
    recognizer = WhisperRecognizer(LoopingWhisper(whisper))
    transcription = recognizer.transcribe_audio(Audio(read_samples("001_Q1")))
    assert "2000 readers" in normalize_english_text(transcription)
    assert transcription.flags == ()


def test_words_are_aligned_after_prompt_and_across_chunks(
    long_recording_clips, long_transcription, whisper
):
    clips, transcription = long_recording_clips, long_transcription
    audio = Audio(np.concatenate(clips))
    aligned = align_words(audio, transcription, transcription.english_text.split(), whisper)
    sentence_starts = [start for word, start, _ in aligned if word in ("The", "As", "If", "I")]
    answer_starts = np.cumsum([len(clip) for clip in clips[:-1]]) / SAMPLE_RATE
    leading_silence_seconds = 0.4
    assert sentence_starts == pytest.approx(list(answer_starts + leading_silence_seconds), abs=0.25)
