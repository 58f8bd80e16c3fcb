"""The encoding of an item, computed once and reused for all of its responses."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import softmax

from interp_scorer.data.arrays import Float32Array, normalize_vectors
from interp_scorer.data.items import Item, KeyPoint
from interp_scorer.text.alignment import (
    EncodedText,
    compute_coverage,
    compute_similarities,
    encode_text,
)
from interp_scorer.text.encoder import TextEmbeddings, TextEncoder
from interp_scorer.text.key_points import ensure_key_points
from interp_scorer.text.normalization import build_item_vocabulary, normalize_text
from interp_scorer.text.numbers import NumberValues, Token, collect_values

ALIGNMENT_INVERSE_TEMPERATURE = 12.0


@dataclass(frozen=True)
class EncodedKeyPoint:
    key_point: KeyPoint
    wordings: list[EncodedText]
    source: TextEmbeddings | None  # None if the item sheet lists no source words for it
    # For each reference, a distribution over its tokens that locates this key point.
    reference_alignments: list[Float32Array]

    @property
    def numeric_wordings(self) -> list[EncodedText]:
        """The wordings that contain a number."""
        return [
            wording for wording in self.wordings if any(token.is_number for token in wording.tokens)
        ]


@dataclass(frozen=True)
class EncodedItem:
    item: Item
    source: TextEmbeddings
    references: list[EncodedText]
    key_points: list[EncodedKeyPoint]
    number_values: NumberValues  # of every number in a reference or a key point's wording
    stems: frozenset[str]  # of every word in a reference or a listed key point's wording

    @cached_property
    def numeric_texts(self) -> list[Sequence[Token]]:
        """The references, and the wordings with a number that no reference has."""
        references = [reference.tokens for reference in self.references]
        values = collect_values(token for tokens in references for token in tokens)
        return references + [
            wording.tokens
            for key_point in self.key_points
            for wording in key_point.wordings
            if any(token.is_number and not token.matches_values(values) for token in wording.tokens)
        ]


def encode_item(item: Item, encoder: TextEncoder) -> EncodedItem:
    """Encode the source, references and key points, deriving key points if `item` has none."""
    references = [_normalize_and_encode(reference, encoder) for reference in item.references]
    key_points = [
        _encode_key_point(key_point, references, encoder)
        for key_point in ensure_key_points(item).key_points
    ]
    texts = [*references, *(wording for key_point in key_points for wording in key_point.wordings)]
    return EncodedItem(
        item=item,
        source=encoder.encode_words([item.source]),
        references=references,
        key_points=key_points,
        number_values=collect_values(token for text in texts for token in text.tokens),
        stems=build_item_vocabulary(item).stems,
    )


def _encode_key_point(
    key_point: KeyPoint, references: list[EncodedText], encoder: TextEncoder
) -> EncodedKeyPoint:
    wordings = [_normalize_and_encode(wording, encoder) for wording in key_point.wordings]
    source = encoder.encode_words([key_point.source]) if key_point.source else None
    alignments = [_align_with_reference(wordings, reference) for reference in references]
    return EncodedKeyPoint(key_point, wordings, source, alignments)


def _normalize_and_encode(text: str, encoder: TextEncoder) -> EncodedText:
    # A wording such as "oh" is only a filler, so it normalizes to no tokens.
    return encode_text(normalize_text(text) or [Token(text.lower())], encoder)


def _align_with_reference(wordings: list[EncodedText], reference: EncodedText) -> Float32Array:
    """Return the soft alignment of the best-matching wording to the tokens of `reference`."""
    similarities = [compute_similarities(wording, reference).mean(-1) for wording in wordings]
    coverages = np.stack(list(map(compute_coverage, wordings, similarities, strict=True)))
    best_index = int(coverages.argmax())
    attention = softmax(ALIGNMENT_INVERSE_TEMPERATURE * similarities[best_index], 1)
    return normalize_vectors(wordings[best_index].weights @ attention, order=1)
