"""Tf-idf over hashed n-grams. With hashing, a model directory holds no essay's phrases."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.preprocessing import normalize

from interp_scorer.data.arrays import Float32Array
from interp_scorer.essay.tokenization import TOKEN_PATTERN

MIN_DOCUMENT_FREQUENCY = 2

_HASHING_OPTIONS = {"n_features": 2**20, "alternate_sign": False, "norm": None, "dtype": np.float32}
_WORD_VECTORIZER = HashingVectorizer(
    ngram_range=(1, 2), token_pattern=TOKEN_PATTERN.pattern, **_HASHING_OPTIONS
)
_CHARACTER_VECTORIZER = HashingVectorizer(
    analyzer="char", ngram_range=(3, 5), lowercase=False, **_HASHING_OPTIONS
)


def count_word_ngrams(text: str) -> sparse.csr_array:
    """Return one row of sublinear term frequencies, 1 + log(count), of word 1-2-grams."""
    return _count_ngrams(_WORD_VECTORIZER, text)


def count_character_ngrams(text: str) -> sparse.csr_array:
    """Return one row of sublinear term frequencies, 1 + log(count), of character 3-5-grams."""
    return _count_ngrams(_CHARACTER_VECTORIZER, text)


def _count_ngrams(vectorizer: HashingVectorizer, text: str) -> sparse.csr_array:
    row = sparse.csr_array(vectorizer.transform([text.replace("\n", " ")]))
    row.data = 1 + np.log(row.data)
    return row


@dataclass(frozen=True)
class TfidfWeights:
    columns: NDArray[np.int32]  # the hash buckets in use
    idf: Float32Array  # the smoothed inverse document frequency of each

    @classmethod
    def fit(cls, rows: Sequence[sparse.csr_array]) -> Self:
        """Use the n-grams of at least `MIN_DOCUMENT_FREQUENCY` rows, or all if there are none."""
        document_frequencies = np.bincount(np.concatenate([row.indices for row in rows]))
        min_frequency = min(int(document_frequencies.max()), MIN_DOCUMENT_FREQUENCY)
        columns = np.flatnonzero(document_frequencies >= min_frequency).astype(np.int32)
        idf = 1 + np.log((len(rows) + 1) / (document_frequencies[columns] + 1))
        return cls(columns, idf.astype(np.float32))

    def transform(self, rows: Sequence[sparse.csr_array]) -> sparse.csr_array:
        """Return the tf-idf matrix of `rows`, with each row scaled to unit norm."""
        term_frequencies = sparse.vstack(rows, "csr")[:, self.columns]
        return normalize(sparse.csr_array(term_frequencies * self.idf))
