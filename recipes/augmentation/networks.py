"""The Siamese baseline, and BERT fine-tuning for the paper's networks."""

import copy
from collections.abc import Mapping

import torch
from torch import Tensor, nn

from interp_scorer.indicators.network import INPUTS_KEY, PaddedBatch, get_final_states
from interp_scorer.training.network import PaddedBiLSTM


class SiameseScorer(nn.Module):
    """Encodes the response and the reference with one BiLSTM, and scores their similarity."""

    def __init__(self, embedding_width: int, hidden_size: int) -> None:
        super().__init__()
        self.projection = nn.Linear(embedding_width, hidden_size)
        self.lstm = PaddedBiLSTM(hidden_size, hidden_size)
        self.head = nn.Linear(4 * hidden_size, 1)

    def forward(self, batches: Mapping[str, PaddedBatch]) -> Tensor:
        response = self._encode_batch(batches["response"])
        reference = self._encode_batch(batches["reference"])
        pair_features = torch.cat([(response - reference).abs(), response * reference], -1)
        return self.head(pair_features)[:, 0].sigmoid()

    def _encode_batch(self, batch: PaddedBatch) -> Tensor:
        states = self.lstm(self.projection(batch.embeddings), batch.mask)
        return get_final_states(states, batch.mask, torch)


class FineTunedScorer(nn.Module):
    """A trainable copy of `bert`, followed by `scorer`. Its inputs hold token IDs.

    The inputs named in `pooled_inputs` reach `scorer` as one mean-pooled embedding.
    """

    def __init__(self, bert: nn.Module, scorer: nn.Module, pooled_inputs: tuple[str, ...]) -> None:
        super().__init__()
        # Under this name, `train_network` trains it at `projection_learning_rate`.
        self.add_module(INPUTS_KEY, copy.deepcopy(bert).requires_grad_(True))
        self.scorer = scorer
        self.pooled_inputs = pooled_inputs

    def forward(self, batches: Mapping[str, PaddedBatch]) -> Tensor:
        bert = self.get_submodule(INPUTS_KEY)
        embedded = {
            name: embed_token_ids(bert, token_ids, is_pooled=name in self.pooled_inputs)
            for name, token_ids in batches.items()
        }
        return self.scorer(embedded)


def embed_token_ids(bert: nn.Module, token_ids: PaddedBatch, is_pooled: bool) -> PaddedBatch:
    """Return each token's last hidden state, or each text's mean state if `is_pooled`."""
    input_ids, mask = token_ids.embeddings[..., 0].long(), token_ids.mask
    states = bert(input_ids=input_ids, attention_mask=mask).last_hidden_state
    if is_pooled:
        mean_states = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        states, mask = mean_states[:, None], mask[:, :1]
    return PaddedBatch(states, states[..., :0], mask)
