"""Embed texts of any length with a pretrained transformer, frozen or fine-tuned."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel, AutoTokenizer

from interp_scorer.essay.papers.caching import cache_with_lock
from interp_scorer.training.transformer import load_pretrained

MAX_WINDOW_TOKENS = 2048  # for a model that sets no limit, such as XLNet
MAX_BATCH_TOKENS = 8192


class TransformerEncoder(nn.Module):
    """Maps each text to one vector. A text that exceeds the model's window is split and averaged.

    `name` is a hub ID or a directory. A window's vector is the mean of its last hidden states, or
    with `use_cls` the state of its [CLS] token. The weights are frozen until `requires_grad_()`.
    """

    def __init__(self, name: str, use_cls: bool = False) -> None:
        super().__init__()
        self._use_cls = use_cls
        # `model` is part of the stored names of a fine-tuned encoder's arrays.
        self.model, self._tokenizer = load_pretrained(
            name, AutoModel, AutoTokenizer.from_pretrained
        )
        special_ids = self._tokenizer("")["input_ids"]
        sample = self._tokenizer("a", return_special_tokens_mask=True)
        prefix_length = sample["special_tokens_mask"].index(0)
        self._prefix_ids = special_ids[:prefix_length]
        self._suffix_ids = special_ids[prefix_length:]
        self._max_content_tokens = self._get_window_size() - len(special_ids)

    def forward(self, texts: Sequence[str]) -> Tensor:
        encodings = self._tokenizer(list(texts), add_special_tokens=False, verbose=False)
        windows = [
            (text_index, window)
            for text_index, token_ids in enumerate(encodings["input_ids"])
            for window in self._split_into_windows(token_ids)
        ]
        windows.sort(key=lambda indexed_window: -len(indexed_window[1]))
        sums = torch.zeros(len(texts), self.model.config.hidden_size, device=self.model.device)
        window_counts = sums.new_tensor(np.bincount([text_index for text_index, _ in windows]))
        while windows:
            _, longest_window = windows[0]
            batch_size = max(MAX_BATCH_TOKENS // len(longest_window), 1)
            text_indices, batch = zip(*windows[:batch_size], strict=True)
            windows = windows[batch_size:]
            sums = sums.index_add(
                0, torch.tensor(text_indices, device=sums.device), self._embed_windows(batch)
            )
        return sums / window_counts[:, None]

    def _get_window_size(self) -> int:
        if self._tokenizer.model_max_length <= MAX_WINDOW_TOKENS:
            return self._tokenizer.model_max_length
        # The tokenizer states no limit. RoBERTa models reserve two of their position embeddings.
        position_count = getattr(self.model.config, "max_position_embeddings", -1)
        return position_count - 2 if 0 < position_count <= MAX_WINDOW_TOKENS else MAX_WINDOW_TOKENS

    def _split_into_windows(self, token_ids: list[int]) -> list[list[int]]:
        """Return windows of near-equal length, each with the model's special tokens."""
        window_count = max(math.ceil(len(token_ids) / self._max_content_tokens), 1)
        return [
            [*self._prefix_ids, *content_ids.tolist(), *self._suffix_ids]
            for content_ids in np.array_split(np.array(token_ids, int), window_count)
        ]

    def _embed_windows(self, windows: Sequence[list[int]]) -> Tensor:
        sequences = [torch.tensor(window) for window in windows]
        input_ids = pad_sequence(
            sequences, batch_first=True, padding_value=self._tokenizer.pad_token_id or 0
        ).to(self.model.device)
        attention_mask = pad_sequence(
            [torch.ones_like(sequence) for sequence in sequences], batch_first=True
        ).to(self.model.device)
        states = self.model(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        is_pooled = input_ids == self._tokenizer.cls_token_id if self._use_cls else attention_mask
        pooling_weights = is_pooled.float()
        return (states * pooling_weights[..., None]).sum(1) / pooling_weights.sum(1, keepdim=True)


class FrozenEncoder:
    """A `TransformerEncoder` that is never trained, and so caches each text's embedding."""

    def __init__(self, name: str, device: str, use_cls: bool = False) -> None:
        self._encoder = TransformerEncoder(name, use_cls).to(device)
        self._cached_embeddings: dict[str, Tensor] = {}

    @torch.no_grad()
    def embed_texts(self, texts: Sequence[str]) -> Tensor:
        if new_texts := sorted(set(texts) - self._cached_embeddings.keys()):
            self._cached_embeddings.update(zip(new_texts, self._encoder(new_texts), strict=True))
        return torch.stack([self._cached_embeddings[text] for text in texts])


@cache_with_lock
def load_frozen_encoder(name: str, device: str, use_cls: bool = False) -> FrozenEncoder:
    """Return the process's one `FrozenEncoder` for these arguments."""
    return FrozenEncoder(name, device, use_cls)
