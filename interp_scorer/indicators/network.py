"""The forward pass of the BiLSTM-attention network of the keyword, content and grammar indicators.

It is written once for two backends: NumPy for scoring (`indicators.ensemble`), and torch for
training (`training.network`).
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from types import ModuleType
from typing import Any, NamedTuple

from interp_scorer.indicators.network_input import InputShape

type Array = Any  # a NumPy array or a torch tensor

CONDITIONING_INPUTS = ("reference", "source")
CREDIT_SUMMARY_SIZE = 4
PROJECTION_DROPOUT = 0.3
HIDDEN_DROPOUT = 0.1
MAX_Z_SCORE = 6  # standardized scalar features are clipped to this magnitude

# The components of the weights' dotted names. They are keys in stored models and must not change.
#   inputs.<input name>.{mean, spread, project}
#   conditions.<input name>.{onward, backward}
#   reader.{onward, backward}
#   attention.{0, 2}
#   credits.judge.{0, 3}
#   head.{0, 3}
INPUTS_KEY, MEAN_KEY, STD_KEY, PROJECTION_KEY = "inputs", "mean", "spread", "project"
CONDITIONING_LSTMS_KEY, RESPONSE_LSTM_KEY = "conditions", "reader"
FORWARD_LSTM_KEY, BACKWARD_LSTM_KEY = "onward", "backward"
ATTENTION_KEY, ATTENTION_HIDDEN_KEY, ATTENTION_OUTPUT_KEY = "attention", "0", "2"
CREDITS_KEY, CREDIT_MLP_KEY, HEAD_KEY = "credits", "judge", "head"
MLP_HIDDEN_KEY, MLP_OUTPUT_KEY = "0", "3"


class PaddedBatch(NamedTuple):
    """A batch of `FeatureSequence`s, padded at the end. The leading axes are (batch, time)."""

    embeddings: Array
    scalar_features: Array
    mask: Array  # False for padding


class NetworkOutput(NamedTuple):
    """The first axis of each array is the batch, or the members of an ensemble."""

    normalized_score: Array  # from 0 to 1
    attention: Array  # a weight for each token of the response; they sum to 1
    credits: Array  # from 0 to 1 for each row of the `expected` input; empty without that input


class AttentionNetwork(ABC):
    """The architecture. A backend supplies the layers, addressed by their dotted names."""

    array_module: ModuleType  # `numpy` or `torch`
    special_module: ModuleType  # `scipy.special` or `torch.special`
    shape: InputShape

    @abstractmethod
    def get_statistic(self, name: str) -> Array:
        """Return the stored mean or standard deviation of an input's columns."""

    @abstractmethod
    def apply_linear(self, name: str, inputs: Array) -> Array: ...

    @abstractmethod
    def apply_lstm(self, name: str, inputs: Array, mask: Array) -> Array:
        """Return a BiLSTM's forward and backward states at each time step, concatenated."""

    def apply_dropout(self, inputs: Array, rate: float) -> Array:
        """Return `inputs` unchanged. A backend that trains overrides this."""
        return inputs

    def compute_outputs(self, batch: Mapping[str, PaddedBatch]) -> NetworkOutput:
        """Run the network on `batch`, which has an entry for each input name in `shape`."""
        projected = {name: self._project_input(name, batch[name]) for name in self.shape}
        states = self._encode_response(projected, batch)
        attention = self._compute_attention(states, batch["response"].mask)
        head_inputs = [attention[:, None] @ states]
        if "overall" in projected:
            head_inputs.append(projected["overall"])
        base_logit, credits = 0.0, attention[:, :0]
        if "expected" in projected:
            summary, credits = self._compute_credits(projected["expected"], batch["expected"].mask)
            head_inputs.append(summary[:, None])
            # The head predicts a residual on the logit of the mean credit.
            base_logit = self.special_module.logit(summary[:, 0].clip(1e-4, 1 - 1e-4))
        residual = self._apply_mlp(HEAD_KEY, self._concatenate_columns(*head_inputs))[:, 0, 0]
        return NetworkOutput(self.special_module.expit(base_logit + residual), attention, credits)

    def _project_input(self, name: str, batch: PaddedBatch) -> Array:
        """Standardize an input, and concatenate its projected embeddings and scalar features."""
        width, scalar_count = self.shape[name]
        prefix = f"{INPUTS_KEY}.{name}"
        mean = self.get_statistic(f"{prefix}.{MEAN_KEY}")
        std = self.get_statistic(f"{prefix}.{STD_KEY}")
        embeddings = (batch.embeddings[..., :width] - mean[..., :width]) / std[..., :width]
        scalars = (batch.scalar_features[..., :scalar_count] - mean[..., width:]) / std[..., width:]
        projected = self.apply_linear(f"{prefix}.{PROJECTION_KEY}", embeddings)
        return self._concatenate_columns(
            self.apply_dropout(projected, PROJECTION_DROPOUT),
            scalars.clip(-MAX_Z_SCORE, MAX_Z_SCORE),
        )

    def _encode_response(
        self, projected: Mapping[str, Array], batch: Mapping[str, PaddedBatch]
    ) -> Array:
        """Return a BiLSTM state for each token of the response.

        Summaries of the reference and the source are appended to every token first, as in the
        paper's equation 1.
        """
        token_count = projected["response"].shape[1]
        columns = [projected["response"]]
        for name in CONDITIONING_INPUTS:
            if name in projected:
                mask = batch[name].mask
                states = self.apply_lstm(f"{CONDITIONING_LSTMS_KEY}.{name}", projected[name], mask)
                summary = get_final_states(states, mask, self.array_module)[:, None]
                columns.append(self.array_module.tile(summary, (1, token_count, 1)))
        inputs = self._concatenate_columns(*columns)
        return self.apply_lstm(RESPONSE_LSTM_KEY, inputs, batch["response"].mask)

    def _compute_attention(self, states: Array, mask: Array) -> Array:
        """Return the additive attention weight of each time step."""
        hidden = self.apply_linear(f"{ATTENTION_KEY}.{ATTENTION_HIDDEN_KEY}", states)
        activations = self.array_module.tanh(hidden)
        logits = self.apply_linear(f"{ATTENTION_KEY}.{ATTENTION_OUTPUT_KEY}", activations)
        return self._apply_masked_softmax(logits[..., 0], mask)

    def _compute_credits(self, expected: Array, mask: Array) -> tuple[Array, Array]:
        """Return `CREDIT_SUMMARY_SIZE` statistics of the credits, and each row's credit.

        The first statistic is the mean credit, weighted by each row's predicted importance.
        """
        logits = self._apply_mlp(f"{CREDITS_KEY}.{CREDIT_MLP_KEY}", expected)
        credits, importance = self.special_module.expit(logits[..., 0] + 1), logits[..., 1]
        weights = self._apply_masked_softmax(self.array_module.tanh(importance), mask)
        mean = (weights * credits).sum(1)
        soft_minimum = (self._apply_masked_softmax(-5 * credits, mask) * credits).sum(1)
        log_total_deficit = self.array_module.log1p(((1 - credits) * mask).sum(1))
        summary = [mean, 4 * mean - 2, 4 * soft_minimum - 2, log_total_deficit]
        return self.array_module.stack(summary, -1), credits

    def _apply_mlp(self, name: str, inputs: Array) -> Array:
        hidden = self.apply_linear(f"{name}.{MLP_HIDDEN_KEY}", inputs)
        gelu = hidden * self.special_module.ndtr(hidden)
        activations = self.apply_dropout(gelu, HIDDEN_DROPOUT)
        return self.apply_linear(f"{name}.{MLP_OUTPUT_KEY}", activations)

    def _apply_masked_softmax(self, logits: Array, mask: Array) -> Array:
        return self.special_module.softmax(self.array_module.where(mask, logits, -math.inf), -1)

    def _concatenate_columns(self, *arrays: Array) -> Array:
        return self.array_module.concatenate(arrays, -1)


def get_final_states(states: Array, mask: Array, array_module: ModuleType) -> Array:
    """Return a BiLSTM's forward state at the last unpadded step and backward state at the first."""
    hidden_size = states.shape[-1] // 2
    forward_states = states[array_module.arange(len(states)), mask.sum(1) - 1, :hidden_size]
    return array_module.concatenate([forward_states, states[:, 0, hidden_size:]], -1)
