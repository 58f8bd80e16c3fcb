"""An essay's embedding: mean-pooled hidden states of the frozen NLI model."""

import math
import threading
from functools import cache, lru_cache

import numpy as np

from interp_scorer.data.arrays import Float32Array
from interp_scorer.inference.registry import DEFAULT_NLI_MODEL
from interp_scorer.inference.runtime import TextModel

MAX_WINDOW_TOKENS = 160
POOLED_LAYERS = (6, 8)

_load_lock = threading.Lock()


@cache
def _load_model() -> TextModel:
    return TextModel(DEFAULT_NLI_MODEL, layer_count=max(POOLED_LAYERS))


@lru_cache(64)  # the default method and the guards both embed each essay
def embed_text(text: str) -> Float32Array:
    """Return the mean hidden state over `POOLED_LAYERS` and all tokens.

    The text is split into windows of equal length, so nothing is truncated.
    """
    with _load_lock:
        model = _load_model()
    start_id, *token_ids, end_id = model.tokenizer.encode(text.replace("\n", " ")).ids
    window_count = max(math.ceil(len(token_ids) / MAX_WINDOW_TOKENS), 1)
    windows = np.array_split(np.array(token_ids, int), window_count)
    outputs = (model.run([[start_id, *window, end_id]]) for window in windows)
    sums = [output[f"layer{layer}"][0].sum(0) for output in outputs for layer in POOLED_LAYERS]
    token_count = len(token_ids) + 2 * window_count
    return np.sum(sums, 0) / (len(POOLED_LAYERS) * token_count)
