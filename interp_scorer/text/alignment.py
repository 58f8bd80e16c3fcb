"""Token-level similarity between two encoded texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from interp_scorer.data.arrays import Float32Array, as_float32, normalize_vectors
from interp_scorer.text.encoder import TextEmbeddings, TextEncoder
from interp_scorer.text.lexicon import is_content_word, stem_word
from interp_scorer.text.numbers import Token, collect_values

FUNCTION_WORD_WEIGHT = 0.15  # relative to a content word
MAX_PHRASE_TOKENS = 5


@dataclass(frozen=True)
class EncodedText:
    """A normalized text. `stems` and `weights` have one element per token."""

    tokens: Sequence[Token]
    embeddings: TextEmbeddings
    stems: list[str]
    weights: Float32Array  # higher for content words; they sum to 1

    @property
    def token_texts(self) -> list[str]:
        return [token.text for token in self.tokens]

    @cached_property
    def phrase_embeddings(self) -> Float32Array:
        """A unit vector for each n-gram of up to `MAX_PHRASE_TOKENS` tokens."""
        contextual = self.embeddings.contextual
        prefix_sums = np.vstack([contextual[:1] * 0, contextual.cumsum(0)])
        phrase_sums = [
            prefix_sums[length:] - prefix_sums[:-length] for length in self._phrase_lengths
        ]
        return normalize_vectors(np.vstack(phrase_sums))

    @property
    def phrase_ranges(self) -> list[range]:
        """The token indices of each row of `phrase_embeddings`."""
        return [
            range(start, start + length)
            for length in self._phrase_lengths
            for start in range(len(self.tokens) - length + 1)
        ]

    @property
    def _phrase_lengths(self) -> range:
        return range(1, min(MAX_PHRASE_TOKENS, len(self.tokens)) + 1)


def encode_text(tokens: Sequence[Token], encoder: TextEncoder) -> EncodedText:
    """Return `tokens`, which must not be empty, with their embeddings, stems and weights."""
    words = [token.text for token in tokens]
    weights = as_float32([1.0 if is_content_word(word) else FUNCTION_WORD_WEIGHT for word in words])
    stems = [stem_word(word) for word in words]
    return EncodedText(tokens, encoder.encode_words(words), stems, weights / weights.sum())


def compute_similarities(left: EncodedText, right: EncodedText) -> Float32Array:
    """Return the similarity of every pair of tokens, with shape (left tokens, right tokens, 3).

    The three channels are an exact match of stem or numeric value (0 or 1), the cosine of the
    lexical embeddings, and the cosine of the contextual embeddings.
    """
    exact_matches = as_float32(
        [[left_stem == right_stem for right_stem in right.stems] for left_stem in left.stems]
    )
    for row, token in enumerate(left.tokens):
        if token.is_number:
            exact_matches[row] = as_float32(
                [token.matches_values(collect_values([other])) for other in right.tokens]
            )
    return np.stack(
        [
            exact_matches,
            left.embeddings.lexical @ right.embeddings.lexical.T,
            left.embeddings.contextual @ right.embeddings.contextual.T,
        ],
        axis=-1,
    )


def compute_coverage(text: EncodedText, similarities: Float32Array) -> Float32Array:
    """Return the weighted mean of each token's best match, for each channel of `similarities`.

    `similarities` has one row per token of `text`.
    """
    return text.weights @ similarities.max(1)


def compute_text_similarity(
    response: EncodedText, reference: EncodedText, similarities: Float32Array
) -> float:
    """Return a score by which to rank references: recall, precision and sentence cosine, summed.

    `similarities` has one row per token of `reference`.
    """
    recall = compute_coverage(reference, similarities)
    precision = compute_coverage(response, similarities.swapaxes(0, 1))
    sentence_cosine = response.embeddings.sentence @ reference.embeddings.sentence
    return float((recall + precision).mean() + sentence_cosine)
