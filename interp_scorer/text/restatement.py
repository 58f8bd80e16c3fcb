"""Restate a normalized response in its item's terms, wherever the two mean exactly the same."""

from collections.abc import Sequence
from functools import lru_cache

from interp_scorer.data.items import Item
from interp_scorer.text.approximations import restate_magnitudes
from interp_scorer.text.day_periods import restate_day_periods
from interp_scorer.text.digit_strings import restate_digit_strings
from interp_scorer.text.listed_wordings import restate_wordings, stem_tokens
from interp_scorer.text.names import expand_surnames, respell_names
from interp_scorer.text.normalization import collect_content_stems, normalize_text
from interp_scorer.text.numbers import Token
from interp_scorer.text.quantity_restatement import (
    remove_repeated_quantities,
    respell_numbers,
    restate_quantities,
    restate_wrong_ratios,
)
from interp_scorer.text.signs import restate_signs

MAX_PASSES = 4

_FORMAT_4_RULES = (
    expand_surnames,
    remove_repeated_quantities,
    restate_day_periods,
    restate_digit_strings,
    restate_magnitudes,
    restate_signs,
    restate_wrong_ratios,
)

type _Texts = list[list[Token]]


def restate_response(
    tokens: Sequence[Token], item: Item, restates_wordings: bool = True
) -> list[Token]:
    """Return `tokens` with names, listed wordings and quantities as the references have them.

    `tokens` come from `normalize_response`. Where the references differ, the one with the most
    words in common decides. The function is idempotent, and loads no model. Models before
    format 4 were fitted to listed wordings as spoken, and so do not set `restates_wordings`,
    which enables `_FORMAT_4_RULES` too.
    """
    # One change can enable another: "30 minutes early" to "half an hour early", a listed wording.
    restated = list(tokens)
    for _ in range(MAX_PASSES):
        previous, restated = restated, _restate_once(restated, item, restates_wordings)
        if restated == previous:
            break
    return restated


def _restate_once(tokens: Sequence[Token], item: Item, restates_wordings: bool) -> list[Token]:
    references, key_points = _normalize_item(item)
    references = _rank_references(references, tokens)
    texts = [*references, *(wording for wordings in key_points for wording in wordings)]
    restated = respell_names(tokens, texts)
    if restates_wordings:
        for apply_rule in _FORMAT_4_RULES:
            restated = apply_rule(restated, references)
        key_point_stems = [list(map(stem_tokens, wordings)) for wordings in key_points]
        restated = restate_wordings(restated, references, key_point_stems)
    restated = restate_quantities(restated, texts)
    return respell_numbers(restated, [token for text in references for token in text])


@lru_cache(256)
def _normalize_item(item: Item) -> tuple[_Texts, list[_Texts]]:
    """Return the tokens of each reference, and of each key point's non-empty wordings."""
    return list(map(normalize_text, item.references)), [
        list(filter(None, map(normalize_text, key_point.wordings))) for key_point in item.key_points
    ]


def _rank_references(references: _Texts, tokens: Sequence[Token]) -> _Texts:
    """Sort `references` by descending Jaccard similarity of their content stems to `tokens`."""
    stems = collect_content_stems(tokens)

    def compute_similarity(reference: list[Token]) -> float:
        reference_stems = collect_content_stems(reference)
        return len(stems & reference_stems) / (len(stems | reference_stems) or 1)

    return sorted(references, key=compute_similarity, reverse=True)
