"""Load each pretrained model once for each precision in a pytest process.

Subprocesses do not use this cache, so the tests that start one cover loading.
"""

import copy
from contextlib import contextmanager

import pytest

from interp_scorer.asr.whisper import Whisper
from interp_scorer.inference.runtime import TextModel, get_cpu_precision
from interp_scorer.io.checksums import compute_sha256

_models = {}


class MemoizedWhisper(Whisper):
    """Runs the encoder once for each distinct input. Decoding is not cached."""

    def __init__(self, name, device):
        super().__init__(name, device=device)
        self._encoder_outputs = {}

    def encode_audio(self, samples, full_window=False):
        key = compute_sha256(samples.tobytes()), full_window
        if key not in self._encoder_outputs:
            self._encoder_outputs[key] = super().encode_audio(samples, full_window)
        return copy.copy(self._encoder_outputs[key])  # `get_token_tree` compares by identity


def load_whisper(name, thread_count=1, device="cpu"):
    """Return the shared `Whisper`. It uses one thread for any `thread_count`."""
    key = Whisper, name, device, get_cpu_precision()
    if key not in _models:
        _models[key] = MemoizedWhisper(name, device)
    return _models[key]


def load_text_model(name, device="cpu", adapter=None):
    """Return the shared `TextModel`. Its callers must set the same truncation on its tokenizer."""
    adapter_key = None
    if adapter is not None:
        adapter_key = tuple(
            (index, compute_sha256(update.down.tobytes() + update.up.tobytes()))
            for index, update in adapter.items()
        )
    key = TextModel, name, device, get_cpu_precision(), adapter_key
    if key not in _models:
        _models[key] = TextModel(name, device, adapter=adapter)
    return _models[key]


@contextmanager
def use_model_cache():
    """Make `load_scorer` and `load_feature_extractor` use the shared models."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("interp_scorer.execution.loading.Whisper", load_whisper)
        patch.setattr("interp_scorer.indicators.extractor.TextModel", load_text_model)
        yield
