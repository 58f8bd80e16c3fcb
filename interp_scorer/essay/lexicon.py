"""English spelling and word frequency, from pyspellchecker's word list."""

import math
import re
from functools import cache, lru_cache

from spellchecker import SpellChecker

# The word list is American. Each rule turns a British spelling into one that it may hold.
_BRITISH_TO_AMERICAN = [
    (re.compile(british), american)
    for british, american in [
        (r"(?<=\w\w)our", "or"),
        (r"(?<=\w\w[iy])s(?=e[drs]?s?$|ing$|ation|able$)", "z"),
        (r"(?<=[bt])re(?=s?$)", "er"),
        (r"(?<=\w\w[aeiu])ll(?=ed$|ing$|[eo]rs?$|ous$)", "l"),
        (r"(?<=def|off|lic)ence", "ense"),
        (r"gramme", "gram"),
        (r"^practis", "practic"),
    ]
]


@cache
def _load_word_counts() -> tuple[dict[str, int], int]:
    """Return the corpus count of each word, and their total."""
    frequencies = SpellChecker().word_frequency
    return dict(frequencies.dictionary), frequencies.total_words


@lru_cache(200_000)
def get_zipf_frequency(word: str) -> float:
    """Return log10 of the occurrences of `word` per billion words, or 0 if it is not listed."""
    word_counts, total_count = _load_word_counts()
    base = word.lower().removesuffix("'s")
    spellings = (base, *(pattern.sub(american, base) for pattern, american in _BRITISH_TO_AMERICAN))
    count = max(word_counts.get(spelling, 0) for spelling in spellings)
    return math.log10(count / total_count) + 9 if count else 0.0


def is_name_or_number(word: str) -> bool:
    """Return True also for an abbreviation, or a placeholder for a name such as @PERSON1."""
    if not word.replace("'", "").isalpha():
        return True
    return word[0].isupper() and not get_zipf_frequency(word)


def is_misspelled(word: str) -> bool:
    return not get_zipf_frequency(word) and not is_name_or_number(word)
