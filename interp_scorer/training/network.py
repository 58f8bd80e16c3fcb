"""The torch backend of the indicators' network, for training."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from interp_scorer.data.arrays import Float32Array, as_float32
from interp_scorer.indicators.network import (
    ATTENTION_HIDDEN_KEY,
    ATTENTION_KEY,
    ATTENTION_OUTPUT_KEY,
    BACKWARD_LSTM_KEY,
    CONDITIONING_INPUTS,
    CONDITIONING_LSTMS_KEY,
    CREDIT_MLP_KEY,
    CREDIT_SUMMARY_SIZE,
    CREDITS_KEY,
    FORWARD_LSTM_KEY,
    HEAD_KEY,
    INPUTS_KEY,
    MEAN_KEY,
    MLP_HIDDEN_KEY,
    MLP_OUTPUT_KEY,
    PROJECTION_KEY,
    RESPONSE_LSTM_KEY,
    STD_KEY,
    AttentionNetwork,
    PaddedBatch,
)
from interp_scorer.indicators.network_input import InputShape, NetworkInput


def collate_inputs(
    examples: Sequence[NetworkInput], device: torch.device | None = None
) -> dict[str, PaddedBatch]:
    """Return, by input name, the sequences of `examples` as padded float32 tensors on `device`."""

    def pad_arrays(arrays: Sequence[Float32Array]) -> Tensor:
        tensors = [torch.as_tensor(array) for array in arrays]
        return pad_sequence(tensors, batch_first=True).to(device, torch.float32)

    batch = {}
    for name in examples[0]:
        sequences = [example[name] for example in examples]
        embeddings = pad_arrays([sequence.embeddings for sequence in sequences])
        scalar_features = pad_arrays([sequence.scalar_features for sequence in sequences])
        lengths = torch.tensor([len(sequence.scalar_features) for sequence in sequences])
        mask = torch.arange(scalar_features.shape[1]) < lengths[:, None]
        batch[name] = PaddedBatch(embeddings, scalar_features, mask.to(device))
    return batch


class AttentionScorer(nn.Module, AttentionNetwork):
    """One trainable network. Its submodules are registered under their names in a stored model."""

    array_module = torch
    special_module = torch.special

    def __init__(self, shape: InputShape, hidden_size: int = 32, projection_size: int = 24) -> None:
        super().__init__()
        self.shape = shape
        input_layers = {
            name: _create_input_layer(embedding_width, scalar_count, projection_size)
            for name, (embedding_width, scalar_count) in shape.items()
        }
        self.add_module(INPUTS_KEY, nn.ModuleDict(input_layers))
        widths = {name: projection_size + scalar_count for name, (_, scalar_count) in shape.items()}

        conditioning_lstms = {
            name: PaddedBiLSTM(widths[name], projection_size // 4)
            for name in CONDITIONING_INPUTS
            if name in shape
        }
        self.add_module(CONDITIONING_LSTMS_KEY, nn.ModuleDict(conditioning_lstms))
        token_width = widths["response"] + len(conditioning_lstms) * projection_size // 2
        self.add_module(RESPONSE_LSTM_KEY, PaddedBiLSTM(token_width, hidden_size))
        attention_layers = {
            ATTENTION_HIDDEN_KEY: nn.Linear(2 * hidden_size, hidden_size),
            ATTENTION_OUTPUT_KEY: nn.Linear(hidden_size, 1),
        }
        self.add_module(ATTENTION_KEY, nn.ModuleDict(attention_layers))

        head_width = 2 * hidden_size + widths.get("overall", 0)
        if "expected" in shape:
            credit_mlp = _create_mlp(widths["expected"], 2 * hidden_size, 2)
            self.add_module(CREDITS_KEY, nn.ModuleDict({CREDIT_MLP_KEY: credit_mlp}))
            head_width += CREDIT_SUMMARY_SIZE
        self.add_module(HEAD_KEY, _create_mlp(head_width, 2 * hidden_size, 1))

    @classmethod
    def from_weights(cls, shape: InputShape, weights: Mapping[str, Float32Array]) -> Self:
        """Return the network of one member of a `NetworkEnsemble`, in evaluation mode."""
        network = cls(shape)
        network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        return network.eval()

    def to_weights(self) -> dict[str, Float32Array]:
        """Return the weights as a member of a `NetworkEnsemble`. They must be on the CPU."""
        return {name: tensor.numpy() for name, tensor in self.state_dict().items()}

    def fit_standardization(self, examples: Sequence[NetworkInput]) -> None:
        """Set the mean and standard deviation of every input column from `examples`."""
        for name, layer in self.get_submodule(INPUTS_KEY).named_children():
            stacked = np.vstack([np.hstack(example[name]) for example in examples])
            rows = torch.from_numpy(as_float32(stacked))
            std = rows.std(0)
            min_std = float(std.median()) / 2 + 1e-6  # a nearly constant column is not amplified
            layer.register_buffer(MEAN_KEY, rows.mean(0))
            layer.register_buffer(STD_KEY, std.clamp(min=min_std))

    def forward(self, batch: Mapping[str, PaddedBatch]) -> Tensor:
        """Return a normalized score for each example of a batch from `collate_inputs`."""
        return self.compute_outputs(batch).normalized_score

    def get_statistic(self, name: str) -> Tensor:
        return self.get_buffer(name)

    def apply_linear(self, name: str, inputs: Tensor) -> Tensor:
        return self.get_submodule(name)(inputs)

    def apply_lstm(self, name: str, inputs: Tensor, mask: Tensor) -> Tensor:
        return self.get_submodule(name)(inputs, mask)

    def apply_dropout(self, inputs: Tensor, rate: float) -> Tensor:
        return nn.functional.dropout(inputs, rate, self.training)


class PaddedBiLSTM(nn.Module):
    """A BiLSTM as two LSTMs on padded sequences, which a CPU runs faster than packed sequences."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        for key in (FORWARD_LSTM_KEY, BACKWARD_LSTM_KEY):
            self.add_module(key, nn.LSTM(input_size, hidden_size, batch_first=True))

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """Return both directions' states, concatenated. `mask` is False for trailing padding."""
        positions = torch.arange(mask.shape[1], device=mask.device)
        # This permutation reverses each sequence but leaves its padding at the end.
        reversal = ((mask.sum(1, keepdim=True) - 1 - positions) % len(positions))[..., None]
        reversed_inputs = inputs.take_along_dim(reversal, 1)
        reversed_states, _ = self.get_submodule(BACKWARD_LSTM_KEY)(reversed_inputs)
        backward_states = reversed_states.take_along_dim(reversal, 1)
        forward_states, _ = self.get_submodule(FORWARD_LSTM_KEY)(inputs)
        return torch.cat([forward_states, backward_states], -1)


def _create_input_layer(embedding_width: int, scalar_count: int, projection_size: int) -> nn.Module:
    layer = nn.Module()
    layer.register_buffer(MEAN_KEY, torch.zeros(embedding_width + scalar_count))
    layer.register_buffer(STD_KEY, torch.ones(embedding_width + scalar_count))
    layer.add_module(PROJECTION_KEY, nn.Linear(embedding_width, projection_size))
    return layer


def _create_mlp(input_size: int, hidden_size: int, output_size: int) -> nn.Module:
    return nn.ModuleDict(
        {
            MLP_HIDDEN_KEY: nn.Linear(input_size, hidden_size),
            MLP_OUTPUT_KEY: nn.Linear(hidden_size, output_size),
        }
    )
