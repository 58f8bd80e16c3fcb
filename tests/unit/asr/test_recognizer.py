import numpy as np
import pytest

from interp_scorer.asr.recognizer import WhisperRecognizer
from interp_scorer.data.flags import Flag
from interp_scorer.data.items import Item
from interp_scorer.io.audio import Audio
from tests.helpers import generate_silence
from tests.unit.asr.fake_whisper import FakeWhisper, create_result

FIRST = create_result("It opens in May.", -0.2)
SECOND = create_result("It holds many readers.", -0.4)


@pytest.fixture(scope="module")
def two_chunk_audio(read_samples):
    return Audio(np.tile(read_samples("001_Q1"), 6))


@pytest.mark.parametrize(
    ("text", "expected"), [("He likes rice.", Flag.UNCLEAR_SPEECH), ("Thank you.", Flag.NO_SPEECH)]
)
def test_short_low_confidence_text_is_noise_only_if_hallucinated(read_samples, text, expected):
    recognizer = WhisperRecognizer(FakeWhisper(create_result(text, -0.7, 0.3)))
    assert recognizer.transcribe_audio(Audio(read_samples("001_Q2"))).flags == (expected,)


def test_chunk_results_are_merged(two_chunk_audio):
    transcription = WhisperRecognizer(FakeWhisper(FIRST, SECOND)).transcribe_audio(two_chunk_audio)
    assert transcription.english_text == "It opens in May. It holds many readers."
    assert (transcription.log_probability, transcription.flags) == (-0.4, ())


def test_edits_of_later_chunk_have_offsets_into_joined_text(two_chunk_audio):
    whisper = FakeWhisper(FIRST, create_result("It holds many leaders."), word_costs={"readers": 1})
    item = Item("Q1", "", ("It holds many readers.",))
    transcription = WhisperRecognizer(whisper).transcribe_audio(two_chunk_audio, item=item)
    assert transcription.rescoring.first_pass_text == "It opens in May. It holds many leaders."
    assert transcription.english_text == "It opens in May. It holds many readers."
    assert transcription.text == transcription.rescoring.text == transcription.english_text


def test_chunk_dropped_as_noise_flags_unclear_speech(two_chunk_audio):
    recognizer = WhisperRecognizer(FakeWhisper(FIRST, create_result(".")))
    transcription = recognizer.transcribe_audio(two_chunk_audio)
    assert (transcription.text, transcription.flags) == (FIRST.text, (Flag.UNCLEAR_SPEECH,))


def test_typed_transcript_is_timed_without_decoding(read_samples):
    whisper = FakeWhisper()
    audio = Audio(read_samples("001_Q2"))
    transcription = WhisperRecognizer(whisper).transcribe_audio(audio, "Apple output fell.")
    assert transcription.english_text == "Apple output fell."
    assert transcription.fluency_features.timing.word_count == 3
    assert whisper.decode_calls == []


def test_damaged_silent_file_has_flags_and_no_text():
    audio = Audio(generate_silence(2), is_damaged=True)
    transcription = WhisperRecognizer(FakeWhisper()).transcribe_audio(audio)
    assert transcription.text == ""
    assert set(transcription.flags) == {Flag.NO_SPEECH, Flag.NO_SIGNAL, Flag.DAMAGED_FILE}
