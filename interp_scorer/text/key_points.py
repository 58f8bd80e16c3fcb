"""Derive key points for an item whose sheet lists none."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

from interp_scorer.data.items import Item, KeyPoint
from interp_scorer.text.lexicon import is_content_word
from interp_scorer.text.meaning_units import CONJUNCTIONS, split_clauses
from interp_scorer.text.normalization import collect_content_stems, join_tokens, normalize_text
from interp_scorer.text.numbers import Token

MAX_KEY_POINT_TOKENS = 3

# These carry meaning within a phrase, as in "over 500 workers", but are no key point alone.
_PREPOSITIONS = frozenset(
    """above across after against along amid among around before behind below beneath beside
    between beyond despite down during except including inside near off onto out outside over per
    since through throughout till toward towards under until up upon via within""".split()
)


def ensure_key_points(item: Item) -> Item:
    """Return `item` if it has key points or only examiners mark it, or else a copy with some.

    Derived key points are the phrases of consecutive content words in the most central reference.
    None crosses a clause, or consists only of prepositions.
    """
    if item.key_points or item.is_examiner_only:
        return item
    reference = _select_central_reference(item.references)
    phrases = [
        join_tokens(phrase)
        for clause in itertools.chain(*split_clauses(reference))
        for is_content, group in itertools.groupby(normalize_text(clause), _is_content_token)
        if is_content
        for phrase in _split_evenly(list(group))
        if not _PREPOSITIONS.issuperset(token.text for token in phrase)
    ]
    wordings = dict.fromkeys(phrases or [join_tokens(normalize_text(reference))])
    return replace(item, key_points=tuple(KeyPoint((wording,)) for wording in wordings))


def _is_content_token(token: Token) -> bool:
    return is_content_word(token.text) and token.text not in CONJUNCTIONS


def _select_central_reference(references: Sequence[str]) -> str:
    """Return the reference whose content stems overlap most with those of the others."""
    stem_sets = [collect_content_stems(normalize_text(reference)) for reference in references]
    overlaps = [
        sum(len(stems & other_stems) for other_stems in stem_sets) / (len(stems) or 1)
        for stems in stem_sets
    ]
    return references[overlaps.index(max(overlaps))]


def _split_evenly(tokens: list[Token]) -> list[list[Token]]:
    """Split `tokens` into the minimum number of phrases of up to `MAX_KEY_POINT_TOKENS`."""
    phrase_count = math.ceil(len(tokens) / MAX_KEY_POINT_TOKENS)
    boundaries = [len(tokens) * index // phrase_count for index in range(phrase_count + 1)]
    return [tokens[start:end] for start, end in itertools.pairwise(boundaries)]
