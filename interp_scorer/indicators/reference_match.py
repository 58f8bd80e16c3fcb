"""Reduce the deductions for a response that is worded like a reference, and so is correct."""

import itertools
from collections.abc import Sequence
from functools import lru_cache

from interp_scorer.data.items import Item
from interp_scorer.text.normalization import normalize_text
from interp_scorer.text.numbers import Token

# Indexed by the number of bigrams that no reference has. One error creates one or two of them.
GRAMMAR_PENALTY_FACTORS = (0.02, 0.7, 1.0)

type Words = tuple[str, ...]
type Bigram = tuple[str, str]


def compute_penalty_factors(item: Item, tokens: Sequence[Token]) -> dict[str, float]:
    """Return, for each text indicator, the fraction of its networks' deduction that applies."""
    references, reference_bigrams = _index_references(item)
    words = tuple(token.text for token in tokens)
    novel_count = sum(bigram not in reference_bigrams for bigram in _list_bigrams(words))
    meaning_factor = 0.0 if words in references else 1.0
    grammar_factor = GRAMMAR_PENALTY_FACTORS[min(novel_count, len(GRAMMAR_PENALTY_FACTORS) - 1)]
    return {"keywords": meaning_factor, "content": meaning_factor, "grammar": grammar_factor}


@lru_cache(256)
def _index_references(item: Item) -> tuple[list[Words], set[Bigram]]:
    """Return the normalized words of each reference, and the bigrams of all of them."""
    references = [tuple(token.text for token in normalize_text(text)) for text in item.references]
    return references, {bigram for words in references for bigram in _list_bigrams(words)}


def _list_bigrams(words: Words) -> list[Bigram]:
    """Return the bigrams of `words`, with an empty string for the start and the end."""
    return list(itertools.pairwise(["", *words, ""]))
