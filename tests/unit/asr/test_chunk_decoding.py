import numpy as np
import pytest

from interp_scorer.asr.chunk_decoding import decode_chunk, has_repetition_loop
from interp_scorer.data.flags import Flag
from tests.helpers import generate_beep, generate_silence
from tests.unit.asr.fake_whisper import MANDARIN_LOG_ODDS, FakeWhisper, create_result

ENGLISH = create_result("The library opens in May.")
LOOP = create_result("the new library " * 9, reached_token_limit=True)
ACCENT_LOG_ODDS = -4.0


def decode_with(whisper):
    samples = generate_silence(1)
    return decode_chunk(samples, whisper.encode_audio(samples), whisper)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The plant will hire workers. The plant will hire workers.", True),
        ("it is so so so so so so", True),
        ("the, the, the plant will, plant will hire", False),
    ],
)
def test_repetition_loop_is_distinguished_from_disfluency(text, expected):
    assert has_repetition_loop(text) == expected


def test_mandarin_is_never_decoded_as_english():
    whisper = FakeWhisper(create_result("图书馆五月开放"), log_odds=MANDARIN_LOG_ODDS)
    segment = decode_with(whisper)
    assert (segment.flag, segment.is_certain_mandarin) == (Flag.NOT_ENGLISH, True)
    assert [language for _, language, _ in whisper.decode_calls] == ["zh"]


@pytest.mark.parametrize(
    ("mandarin_log_probability", "expected"),
    [(-0.05, Flag.NOT_ENGLISH), (-1.0, Flag.UNCLEAR_SPEECH)],
)
def test_ambiguous_language_is_decided_by_log_probability(mandarin_log_probability, expected):
    mandarin = create_result("图书馆五月开放", mandarin_log_probability)
    assert decode_with(FakeWhisper(mandarin, ENGLISH, log_odds=ACCENT_LOG_ODDS)).flag == expected


def test_persistent_loop_is_decoded_with_repeats_banned_and_flagged():
    whisper = FakeWhisper(LOOP, LOOP, ENGLISH)
    segment = decode_with(whisper)
    assert (segment.text, segment.flag) == (ENGLISH.text, Flag.UNCLEAR_SPEECH)
    assert whisper.decode_calls[1:] == [(1500, "en", False), (1500, "en", True)]


@pytest.mark.parametrize(("has_speech", "expected"), [(False, Flag.NO_SPEECH), (True, None)])
def test_confident_short_text_is_noise_only_if_audio_has_no_speech(
    read_samples, has_speech, expected
):
    samples = np.tile(np.r_[generate_beep(600), generate_silence(0.4)], 4)
    if has_speech:
        samples = np.r_[samples, read_samples("001_Q1")]
    whisper = FakeWhisper(create_result("Toot! Toot!", no_speech_probability=0.4))
    assert decode_chunk(samples, whisper.encode_audio(samples), whisper).flag == expected
