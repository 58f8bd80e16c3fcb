"""Classify the replacement of one phrase by another, by what it does to the meaning."""

import itertools
import re
from collections.abc import Iterator
from functools import lru_cache

from interp_scorer.text.contrasts import are_antonyms, are_contrasting
from interp_scorer.text.lexicon import NEGATIONS, is_content_word, stem_base_form, stem_word
from interp_scorer.text.normalization import normalize_text
from interp_scorer.text.numbers import Token

# The closed word classes, within which learners choose the wrong word.
_WORD_CLASSES = {
    word: word_class
    for word_class, words in {
        "determiner": """a an the this that these those some any each every much many few little
            less fewer other another""",
        "pronoun": """i me my mine we us our ours you your yours he him his she her hers it its
            they them their theirs there""",
        "auxiliary": """be am is are was were been being have has had having do does did will
            would shall should can could may might must""",
        "preposition": """of to in on at by for from with as into onto about than over under
            after before during since until between among through across off out up down""",
        "conjunction": "and or but so if because although though while also very too",
        "relative": "who whom whose which what when where how",
    }.items()
    for word in words.split()
}

_DERIVATIONAL_SUFFIXES = (
    "ly er or est able ful al ic ical y ive ment ness ion ese ce se ty ity th".split()
)
MIN_BASE_LETTERS = 3  # before a derivational suffix

_POLARITY_PREFIXES = ("", "un", "in", "im", "il", "ir", "dis", "non", "de", "ex", "mis")
MIN_ROOT_LETTERS = 4  # after a polarity prefix

_QUANTITY_WORDS = frozenset("first second third hundreds thousands millions billions".split())

_TEEN_OR_TENS = re.compile(r"(?<!\d)(\d\d)?(?:1([3-9])|([3-9])0)(?!\d)")
_CONFUSABLE_WORDS = {
    word: other
    for pair in """million/billion can/can't thirteen/thirty fourteen/forty fifteen/fifty
    sixteen/sixty seventeen/seventy eighteen/eighty nineteen/ninety""".split()
    for word, other in itertools.permutations(pair.split("/"))
}


@lru_cache(50_000)
def get_content_stems(phrase: str) -> frozenset[str]:
    """Return the stems of the content words of `phrase`, ignoring all inflection."""
    return frozenset(map(stem_base_form, _get_content_words(phrase)))


def may_repair_grammar(original: str, replacement: str) -> bool:
    """Return whether the edit could correct a learner's error rather than a recognition error.

    It could if it changes a word's form, adds a function word, or exchanges two of one word class.
    """
    old_words, new_words = (
        {token.text for token in _normalize_phrase(phrase)} for phrase in (original, replacement)
    )
    removed, added = old_words - new_words, new_words - old_words
    if any(itertools.starmap(_are_forms_of_one_word, itertools.product(old_words, added))):
        return True
    if removed & NEGATIONS and added & NEGATIONS:
        return True
    if not added <= _WORD_CLASSES.keys():
        return False
    if not added or not removed:
        return True
    added_classes = {_WORD_CLASSES[word] for word in added}
    return removed <= _WORD_CLASSES.keys() and not added_classes.isdisjoint(
        _WORD_CLASSES[word] for word in removed
    )


def has_common_word(original: str, replacement: str) -> bool:
    """Return whether the phrases overlap after normalization, as "2,000" and "two thousand" do."""
    return not set(_get_content_words(original)).isdisjoint(_get_content_words(replacement))


def is_contrastive(original: str, replacement: str) -> bool:
    """Return whether the edit adds or changes a number or negation, or reverses a word.

    Candidates often make these errors, so the item is no evidence of which reading was spoken.
    """
    old_words, new_words = set(_get_content_words(original)), set(_get_content_words(replacement))
    old_numbers, new_numbers = _find_quantities(original), _find_quantities(replacement)
    is_insertion = set(original.lower().split()) < set(replacement.lower().split())
    return (
        bool((old_numbers or is_insertion) and new_numbers and old_numbers != new_numbers)
        or NEGATIONS.isdisjoint(old_words) != NEGATIONS.isdisjoint(new_words)
        or any(itertools.starmap(_are_opposites, itertools.product(old_words, new_words)))
    )


def iter_confusable_words(word: str) -> Iterator[str]:
    """Yield words that differ from `word` in little but meaning, as 15 and 50 do."""
    if other := _CONFUSABLE_WORDS.get(word.lower()):
        yield other
    for match in _TEEN_OR_TENS.finditer(word):
        digits = f"{match[2]}0" if match[2] else f"1{match[3]}"
        yield word[: match.end() - 2] + digits + word[match.end() :]


@lru_cache(50_000)
def _normalize_phrase(phrase: str) -> list[Token]:
    return normalize_text(phrase)


def _get_content_words(phrase: str) -> list[str]:
    return [token.text for token in _normalize_phrase(phrase) if is_content_word(token.text)]


def _find_quantities(phrase: str) -> set[str]:
    return {
        token.text
        for token in _normalize_phrase(phrase)
        if (token.value_sets and is_content_word(token.text)) or token.text in _QUANTITY_WORDS
    }


def _are_forms_of_one_word(first_word: str, second_word: str) -> bool:
    return not _find_bases(first_word).isdisjoint(_find_bases(second_word))


@lru_cache(50_000)
def _find_bases(word: str) -> frozenset[str]:
    """Return the stems of `word`, with and without each derivational suffix that it may have."""
    singular = word.removesuffix("s")
    bases = (
        singular.removesuffix(suffix)
        for suffix in _DERIVATIONAL_SUFFIXES
        if singular.endswith(suffix)
    )
    long_bases = (base for base in bases if len(base) >= MIN_BASE_LETTERS)
    return frozenset(map(stem_base_form, (word, *long_bases)))


@lru_cache(50_000)
def _are_opposites(first_word: str, second_word: str) -> bool:
    first_stem, second_stem = stem_word(first_word), stem_word(second_word)
    return first_stem != second_stem and (
        are_contrasting(first_stem, second_stem)
        or are_antonyms(first_word, second_word)
        or not _find_roots(first_word).isdisjoint(_find_roots(second_word))
    )


def _find_roots(word: str) -> set[str]:
    """Return the stems of `word` without each polarity prefix that it may have."""
    roots = (word.removeprefix(prefix) for prefix in _POLARITY_PREFIXES)
    return {stem_word(root) for root in roots if len(root) >= MIN_ROOT_LETTERS}
