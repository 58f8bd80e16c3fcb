import numpy as np
import pytest

from interp_scorer.asr.timing import count_syllables, measure_timing, recount_words
from interp_scorer.data.transcription import SpeechTiming

SPEECH_MASK = np.repeat([False, True, False, True, False], [500, 100, 50, 100, 500])


def test_timing_includes_pauses_but_not_leading_or_trailing_silence():
    timing = measure_timing(SPEECH_MASK, "It opens in May.")
    assert (timing.word_count, timing.syllable_count, timing.pause_count) == (4, 5, 1)
    assert (timing.mean_word_duration, timing.mean_pause, timing.phonation_ratio) == (0.5, 0.5, 0.8)


def test_timing_is_none_without_speech_or_words():
    assert measure_timing(np.zeros(100, bool), "It opens in May.") is None
    assert measure_timing(SPEECH_MASK, "...") is None


def test_recount_words_counts_chinese_characters_and_preserves_durations():
    timing = SpeechTiming(1, 1, 2.0, 0.5, 1)
    assert recount_words(timing, "The 图书馆 opens") == SpeechTiming(5, 6, 2.0, 0.5, 1)


@pytest.mark.parametrize(
    ("word", "expected"), [("the", 1), ("table", 2), ("opened", 2), ("boxes", 2), ("7", 2)]
)
def test_syllable_count_is_estimated_from_spelling(word, expected):
    assert count_syllables(word) == expected
