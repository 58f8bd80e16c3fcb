"""Read GloVe word vectors from Stanford's text format."""

import csv
from collections.abc import Mapping

import numpy as np
import pandas as pd

from interp_scorer.data.arrays import Float32Array
from interp_scorer.errors import InputError
from interp_scorer.essay.papers.caching import cache_with_lock
from interp_scorer.messages import Message

type WordVectors = Mapping[str, Float32Array]


@cache_with_lock
def load_glove(path: str) -> WordVectors:
    """Return the vector of each word in the file at `path`, which may be compressed."""
    if not path:
        raise InputError(
            t"This method needs word vectors. Set `glove` to a file such as glove.6B.50d.txt"
        )
    try:
        table = pd.read_csv(
            path, sep=" ", header=None, index_col=0, quoting=csv.QUOTE_NONE, na_filter=False
        )
        vectors = table.to_numpy(np.float32)
        if not vectors.size:
            raise ValueError(Message(t"the file has no vectors"))
    except (OSError, ValueError) as error:
        raise InputError(t"Cannot read GloVe vectors from {path}: {error}") from error
    return dict(zip(table.index, vectors, strict=True))


def get_vector_size(word_vectors: WordVectors) -> int:
    return len(next(iter(word_vectors.values())))
