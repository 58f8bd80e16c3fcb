"""Word and sentence embeddings from a frozen multilingual BERT."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from tokenizers import Encoding

from interp_scorer.data.arrays import Float32Array, as_float32, normalize_vectors
from interp_scorer.inference.runtime import TextModel

MAX_TOKENS = 512  # subword tokens; a longer text is truncated
LEXICAL_LAYER = 3  # early layers represent the word itself, and late layers its context


@dataclass(frozen=True)
class TextEmbeddings:
    """Unit vectors. `lexical` and `contextual` have one row per word."""

    lexical: Float32Array
    contextual: Float32Array
    sentence: Float32Array


class TextEncoder:
    """Embeds pretokenized text. It sets the tokenizer of `model` to truncate at `MAX_TOKENS`."""

    def __init__(self, model: TextModel) -> None:
        self._model = model
        model.tokenizer.enable_truncation(MAX_TOKENS)

    def encode_words(self, words: Sequence[str]) -> TextEmbeddings:
        """Return the embeddings of one text. Pass unsegmented Chinese as a single word."""
        encoding = self._model.tokenizer.encode(list(words), is_pretokenized=True)
        outputs = self._model.run([encoding.ids])
        lexical_states = outputs[f"layer{LEXICAL_LAYER}"][0]
        last_states = outputs[f"layer{self._model.layer_count}"][0]
        return TextEmbeddings(
            lexical=normalize_vectors(pool_subwords(lexical_states, encoding, len(words))),
            contextual=normalize_vectors(pool_subwords(last_states, encoding, len(words))),
            sentence=normalize_vectors(last_states.mean(0)),
        )


def pool_subwords(
    states: Float32Array, encoding: Encoding, word_count: int, sequence_index: int = 0
) -> Float32Array:
    """Return the mean of each word's subword `states`, or zeros for a word lost to truncation.

    `sequence_index` selects the first or second text of a pair.
    """
    word_indices = np.array(
        [
            word_id if word_id is not None and sequence_id == sequence_index else -1
            for word_id, sequence_id in zip(encoding.word_ids, encoding.sequence_ids, strict=True)
        ]
    )
    membership = as_float32(word_indices == np.arange(word_count)[:, None])
    return normalize_vectors(membership, order=1) @ states
