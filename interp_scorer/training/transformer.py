"""Load a pretrained transformer into torch, to fine-tune it or to use it as a reference."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from tokenizers import Encoding, Tokenizer
from transformers.utils import logging as transformers_logging

from interp_scorer.errors import ModelError
from interp_scorer.inference.download import download_model, fetch_model

_LOAD_LOCK = threading.Lock()  # transformers patches its own modules while it loads a model


def load_weights(model_directory: Path, auto_class: Any) -> Any:
    """Return the model as an `auto_class`, in float32, frozen and in evaluation mode."""
    transformers_logging.disable_progress_bar()
    transformers_logging.set_verbosity_error()  # its warnings list every unused head
    with _LOAD_LOCK:
        model = auto_class.from_pretrained(
            model_directory, dtype=torch.float32, local_files_only=True
        )
    return model.eval().requires_grad_(False)


def load_pretrained[AnyTokenizer](
    name: str, auto_class: Any, load_tokenizer: Callable[[Path], AnyTokenizer]
) -> tuple[Any, AnyTokenizer]:
    """Return the frozen model and the tokenizer that `name`, a hub ID or a directory, refers to.

    `load_tokenizer` is called with the model's directory. Raises `ModelError` on failure.
    """
    model_directory = fetch_model(name)
    if not any([*model_directory.glob("*.safetensors"), *model_directory.glob("*.bin")]):
        download_model(name, ["pytorch_model.bin"])  # older models publish no safetensors
    try:
        return load_weights(model_directory, auto_class), load_tokenizer(model_directory)
    except (OSError, ValueError) as error:
        raise ModelError(t"Could not load {name}: {error}") from error


def load_transformer(name: str, auto_class: Any, max_tokens: int) -> tuple[Any, Tokenizer]:
    """Return the frozen model, and a tokenizer that pads a batch and truncates to `max_tokens`."""
    model, tokenizer = load_pretrained(name, auto_class, _read_tokenizer_file)
    tokenizer.enable_truncation(max_tokens)
    tokenizer.enable_padding(pad_id=model.config.pad_token_id)
    return model, tokenizer


def run_model(model: Any, encodings: Sequence[Encoding]) -> Any:
    """Return the model's output, with every layer's hidden states, on the model's device."""
    input_ids = [encoding.ids for encoding in encodings]
    attention_mask = [encoding.attention_mask for encoding in encodings]
    return model(
        input_ids=torch.tensor(input_ids, device=model.device),
        attention_mask=torch.tensor(attention_mask, device=model.device),
        output_hidden_states=True,
    )


def _read_tokenizer_file(model_directory: Path) -> Tokenizer:
    return Tokenizer.from_str((model_directory / "tokenizer.json").read_text(encoding="utf-8"))
