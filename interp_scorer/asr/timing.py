"""Speed and pause measures of one response."""

import re
from dataclasses import replace

from interp_scorer.asr.vad import find_runs
from interp_scorer.data.arrays import BoolArray
from interp_scorer.data.items import HAN_PATTERN
from interp_scorer.data.transcription import FRAMES_PER_SECOND, SpeechTiming

NUMERAL_SYLLABLE_COUNT = 2  # assumed for a digit or a symbol

_WORD_PATTERN = re.compile(r"[a-z']+|[1-9]|0+|%")  # each digit is roughly one spoken word
_VOWEL_GROUP_PATTERN = re.compile(r"[aeiouy]+")
_SILENT_SUFFIX_PATTERN = re.compile(
    r"(?<=[^aeiouyl])e$|(?<=[^aeiouytd])ed$|(?<=[^aeiouyscgxzhl])es$"
)
_HAN_PLACEHOLDER = " da "  # a Chinese character counts as a word of one syllable


def measure_timing(speech_mask: BoolArray, transcript: str) -> SpeechTiming | None:
    """Return the timing from the first speech frame to the last.

    The result is None if `speech_mask` has no speech or `transcript` has no words.
    """
    if not (speech_spans := find_runs(speech_mask)):
        return None
    speech_frames = int(speech_mask.sum())
    total_frames = speech_spans[-1][1] - speech_spans[0][0]
    timing = SpeechTiming(
        word_count=0,
        syllable_count=0,
        phonation_seconds=speech_frames / FRAMES_PER_SECOND,
        pause_seconds=(total_frames - speech_frames) / FRAMES_PER_SECOND,
        pause_count=len(speech_spans) - 1,
    )
    return recount_words(timing, transcript)


def recount_words(timing: SpeechTiming, transcript: str) -> SpeechTiming | None:
    """Return `timing` with the word and syllable counts of `transcript`, or None without words."""
    words = _WORD_PATTERN.findall(HAN_PATTERN.sub(_HAN_PLACEHOLDER, transcript).lower())
    if not words:
        return None
    return replace(timing, word_count=len(words), syllable_count=sum(map(count_syllables, words)))


def count_syllables(word: str) -> int:
    """Estimate the syllable count of a lowercase `word` from its spelling."""
    if not word[0].isalpha():
        return NUMERAL_SYLLABLE_COUNT
    return max(1, len(_VOWEL_GROUP_PATTERN.findall(_SILENT_SUFFIX_PATTERN.sub("", word))))
