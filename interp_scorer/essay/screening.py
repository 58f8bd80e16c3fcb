"""Reduce an essay to the text that can earn marks: the writer's original, unrepeated English."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from interp_scorer.data.arrays import BoolArray
from interp_scorer.essay.flags import EssayFlag
from interp_scorer.essay.lexicon import get_zipf_frequency
from interp_scorer.essay.tokenization import (
    WORD_PATTERN,
    TokenizedText,
    normalize_text,
    split_sentences,
)
from interp_scorer.essay.word_lists import find_long_word_lists, has_content_word_run

MIN_REPEAT_WORDS = 12  # writers restate shorter runs in good faith
MAX_QUOTED_WORDS = 60  # from the prompt
MAX_TITLE_WORDS = 7  # a prompt this short can be part of the writer's sentence

# Fractions of an essay's words.
MAX_UNFLAGGED_REMOVAL_FRACTION = 0.2
MIN_ENGLISH_FRACTION = 0.2
MAX_COPIED_FRACTION = 0.8

MIN_COMMON_ZIPF_FREQUENCY = 3.5  # three occurrences in a million words
# The fraction of letters that are in common words. English has about 0.85.
MIN_ESSAY_COMMON_FRACTION = 0.4
MIN_SENTENCE_COMMON_FRACTION = 0.25
MIN_FUNCTION_WORD_FRACTION = 0.2
MIN_LANGUAGE_CHECK_WORDS = 6  # a shorter sentence is assumed to be English

_NON_LATIN_LETTER = re.compile(r"[^\W\d_a-zA-ZÀ-ɏ]")
_NON_LATIN_PASSAGE = re.compile(rf"(?:{_NON_LATIN_LETTER.pattern}[.,!?;:]*)+")
_CHARACTERS_PER_CHINESE_WORD = 2
_ENGLISH_ONLY_WORDS = frozenset(
    "the and you that it they my with have are this not can she when".split()
)
_FUNCTION_WORDS = _ENGLISH_ONLY_WORDS.union(
    "a i is to of in we he was for at on be but so if".split()
)


@dataclass(frozen=True)
class ScreeningResult:
    text: str  # empty if nothing can earn marks
    flags: tuple[EssayFlag, ...] = ()


def screen_essay(essay: str, prompt: str = "") -> ScreeningResult:
    """Remove repetitions, other languages, copies of `prompt` and word lists, in that order."""
    text = normalize_text(essay)
    if not any(map(str.isalpha, text)):
        return ScreeningResult("", (EssayFlag.EMPTY,))
    flags = []

    deduplicated = _remove_repetitions(text)
    if _is_large_removal(text, deduplicated):
        flags.append(EssayFlag.REPEATED)

    english = _remove_other_languages(deduplicated)
    if (
        not english
        or not _is_english(english, MIN_ESSAY_COMMON_FRACTION)
        or _estimate_word_count(english) < MIN_ENGLISH_FRACTION * _estimate_word_count(deduplicated)
    ):
        return ScreeningResult("", (EssayFlag.NOT_ENGLISH,))
    if _is_large_removal(deduplicated, english):
        flags.append(EssayFlag.MIXED_LANGUAGE)

    original, exceeds_quotation_limit = _remove_prompt_copies(english, prompt)
    if not _extract_alphabetic_words(original):
        return ScreeningResult("", (EssayFlag.COPIED_PROMPT,))
    if exceeds_quotation_limit and _is_large_removal(english, original):
        flags.append(EssayFlag.COPIED_PROMPT)

    tokenized = TokenizedText(original)
    list_mask = find_long_word_lists(tokenized)
    if not list_mask.any() and not has_content_word_run(tokenized.words):
        return ScreeningResult(original, tuple(flags))
    remainder = _remove_words(original, list_mask)
    return ScreeningResult(
        remainder if _extract_alphabetic_words(remainder) else "", (*flags, EssayFlag.WORD_LIST)
    )


def _remove_repetitions(text: str) -> str:
    first_period = _extract_first_period(text)
    return _remove_words(first_period, _find_repeated_runs(_extract_words(first_period)))


def _extract_first_period(text: str) -> str:
    """Return one copy, if `text` is the same string several times over, ignoring whitespace."""
    compact = "".join(text.split())
    period = (compact + compact).find(compact, 1)
    offsets = [offset for offset, character in enumerate(text) if not character.isspace()]
    return text[: offsets[period - 1] + 1]


def _find_repeated_runs(words: Sequence[str]) -> BoolArray:
    """Return a mask of the words in a run of `MIN_REPEAT_WORDS` that occurred earlier."""
    mask, earlier_runs = np.zeros(len(words), bool), set()
    for start in range(len(words) - MIN_REPEAT_WORDS + 1):
        run = tuple(words[start : start + MIN_REPEAT_WORDS])
        if run in earlier_runs:
            mask[start : start + MIN_REPEAT_WORDS] = True
        earlier_runs.add(run)
    return mask


def _remove_other_languages(text: str) -> str:
    """Remove other scripts, and sentences that are in another language or in none."""
    text = _NON_LATIN_PASSAGE.sub(" ", text)
    for sentence in split_sentences(text):
        words = _extract_alphabetic_words(sentence)
        if (
            len(words) >= MIN_LANGUAGE_CHECK_WORDS
            and _ENGLISH_ONLY_WORDS.isdisjoint(words)
            and not _is_english(sentence, MIN_SENTENCE_COMMON_FRACTION)
        ):
            # A space in `sentence` may be a line break in `text`.
            text = re.sub(r"\s".join(map(re.escape, sentence.split(" "))), "", text, count=1)
    return normalize_text(text) if _extract_alphabetic_words(text) else ""


def _is_english(text: str, min_common_fraction: float) -> bool:
    """Decide by common words, or else by function words, which poor spellers get right.

    Common words are weighted by length, since most short words of other languages are English
    words too.
    """
    words = _extract_alphabetic_words(text)
    common_words = [word for word in words if get_zipf_frequency(word) >= MIN_COMMON_ZIPF_FREQUENCY]
    if sum(map(len, common_words)) >= min_common_fraction * sum(map(len, words)):
        return True
    function_word_count = sum(word in _FUNCTION_WORDS for word in words)
    has_function_words = function_word_count >= MIN_FUNCTION_WORD_FRACTION * len(words)
    return has_function_words and not _ENGLISH_ONLY_WORDS.isdisjoint(words)


def _remove_prompt_copies(text: str, prompt: str) -> tuple[str, bool]:
    """Return the remaining text, and whether over `MAX_QUOTED_WORDS` words were copied.

    Within that limit, only copies of the whole prompt are removed. Nothing remains if nearly all
    of `text` is copied.
    """
    words, prompt_words = _extract_words(text), _extract_words(normalize_text(prompt))
    copied_mask = _find_repeated_runs(prompt_words + words)[len(prompt_words) :]
    exceeds_limit = bool(copied_mask.sum() > MAX_QUOTED_WORDS)
    if copied_mask.mean() > MAX_COPIED_FRACTION or words == prompt_words:
        return "", exceeds_limit
    removal_mask = copied_mask if exceeds_limit else _find_whole_copies(words, prompt_words)
    lines = _remove_words(text, removal_mask).splitlines()
    if prompt_words:  # a title is removed where it has a line to itself
        lines = [line for line in lines if _extract_words(line) != prompt_words]
    return "\n".join(lines), exceeds_limit


def _find_whole_copies(words: list[str], prompt_words: list[str]) -> BoolArray:
    """Return a mask of the words in a copy of the whole prompt, unless that is only a title."""
    mask = np.zeros(len(words), bool)
    if len(prompt_words) <= MAX_TITLE_WORDS:
        return mask
    for start, word in enumerate(words):
        end = start + len(prompt_words)
        if word == prompt_words[0] and words[start:end] == prompt_words:
            mask[start:end] = True
    return mask


def _remove_words(text: str, removal_mask: BoolArray) -> str:
    """Remove each masked word, with the punctuation that follows it."""
    boundaries = [0, *(match.start() for match in WORD_PATTERN.finditer(text)), len(text)]
    indices = np.flatnonzero([True, *~removal_mask])  # piece 0 precedes the first word
    pieces = (text[boundaries[index] : boundaries[index + 1]] for index in indices)
    return normalize_text("".join(pieces))


def _is_large_removal(before: str, after: str) -> bool:
    min_word_count = (1 - MAX_UNFLAGGED_REMOVAL_FRACTION) * _estimate_word_count(before)
    return _estimate_word_count(after) < min_word_count


def _estimate_word_count(text: str) -> float:
    latin_text, non_latin_count = _NON_LATIN_LETTER.subn(" ", text)
    return len(_extract_words(latin_text)) + non_latin_count / _CHARACTERS_PER_CHINESE_WORD


def _extract_words(text: str) -> list[str]:
    return [word.lower() for word in WORD_PATTERN.findall(text)]


def _extract_alphabetic_words(text: str) -> list[str]:
    """Return the lower-case words, without numbers and placeholders such as @PERSON1."""
    return [word for word in _extract_words(text) if word[0].isalpha()]
