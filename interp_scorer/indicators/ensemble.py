"""The NumPy backend of the network, which runs all of an indicator's trained networks at once."""

from collections.abc import Mapping, Sequence

import numpy as np
import scipy.special

from interp_scorer.data.arrays import BoolArray, Float32Array, as_float32
from interp_scorer.indicators.network import (
    BACKWARD_LSTM_KEY,
    CONDITIONING_INPUTS,
    CONDITIONING_LSTMS_KEY,
    FORWARD_LSTM_KEY,
    RESPONSE_LSTM_KEY,
    AttentionNetwork,
    NetworkOutput,
    PaddedBatch,
)
from interp_scorer.indicators.network_input import InputShape, NetworkInput
from interp_scorer.inference.lstm import BiLSTM


class NetworkEnsemble(AttentionNetwork):
    """Networks of the same `shape`. `members` holds each one's weights, as a torch state dict.

    The weights are stacked along the batch axis, so one input is broadcast to all members.
    """

    array_module = np
    special_module = scipy.special

    def __init__(self, shape: InputShape, members: Sequence[Mapping[str, Float32Array]]) -> None:
        self.shape = shape
        self.members = members
        stacked = {name: np.stack([member[name] for member in members]) for name in members[0]}
        # Vectors get a time axis to broadcast over. Matrices are transposed to (inputs, outputs).
        self._weights = {
            name: array[:, None] if array.ndim == 2 else array.mT for name, array in stacked.items()
        }
        conditioning_lstm_names = [
            f"{CONDITIONING_LSTMS_KEY}.{name}" for name in CONDITIONING_INPUTS if name in shape
        ]
        self._lstms = {
            name: BiLSTM.from_torch_weights(
                stacked, f"{name}.{FORWARD_LSTM_KEY}.{{}}_l0", f"{name}.{BACKWARD_LSTM_KEY}.{{}}_l0"
            )
            for name in (RESPONSE_LSTM_KEY, *conditioning_lstm_names)
        }

    def predict_members(self, network_input: NetworkInput) -> NetworkOutput:
        """Return the output for one segment, with a row for each member."""
        batch = {
            name: PaddedBatch(
                embeddings=as_float32(sequence.embeddings)[None],
                scalar_features=sequence.scalar_features[None],
                mask=np.ones((1, len(sequence.scalar_features)), bool),
            )
            for name, sequence in network_input.items()
        }
        return self.compute_outputs(batch)

    def get_statistic(self, name: str) -> Float32Array:
        return self._weights[name]

    def apply_linear(self, name: str, inputs: Float32Array) -> Float32Array:
        return inputs @ self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]

    def apply_lstm(self, name: str, inputs: Float32Array, mask: BoolArray) -> Float32Array:
        return self._lstms[name](inputs)  # a single input has no padding to mask
