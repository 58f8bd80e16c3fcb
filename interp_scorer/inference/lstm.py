"""A bidirectional LSTM in NumPy, so that scoring runs trained networks without torch."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from interp_scorer.data.arrays import Float32Array


class BiLSTM(NamedTuple):
    """The weights of one bidirectional layer.

    Each array has shape (2 directions, ..., inputs, 4 * hidden size), where the optional middle
    axis stacks the networks of an ensemble. The gates are in torch's order: input, forget, cell,
    output.
    """

    input_weights: Float32Array
    recurrent_weights: Float32Array
    bias: Float32Array

    @classmethod
    def from_torch_weights(
        cls, weights: Mapping[str, Float32Array], forward_pattern: str, backward_pattern: str
    ) -> Self:
        """Read a state dict. Each pattern formats torch's parameter names, as `lstm.{}_l0` does."""

        def stack_directions(name: str) -> Float32Array:
            patterns = (forward_pattern, backward_pattern)
            return np.stack([weights[pattern.format(name)] for pattern in patterns])

        return cls(
            input_weights=stack_directions("weight_ih").mT.copy(),
            recurrent_weights=stack_directions("weight_hh").mT.copy(),
            bias=(stack_directions("bias_ih") + stack_directions("bias_hh"))[..., None, :],
        )

    def __call__(
        self, inputs: Float32Array, initial_state: tuple[Float32Array, Float32Array] | None = None
    ) -> Float32Array:
        """Return the forward and backward hidden states of each time step, concatenated.

        `inputs` has shape (..., time steps, features). `initial_state` is the hidden state and the
        cell state, both zero by default.
        """
        projected = np.stack([inputs, inputs[..., ::-1, :]]) @ self.input_weights + self.bias
        size = self.recurrent_weights.shape[-2]
        outputs = np.zeros((*projected.shape[:-1], size), np.float32)
        zeros = np.zeros_like(outputs[..., :1, :])
        hidden, cell = initial_state or (zeros, zeros)
        for step in range(inputs.shape[-2]):
            logits = projected[..., step : step + 1, :] + hidden @ self.recurrent_weights
            gates = expit(logits)
            input_gate, forget_gate = gates[..., :size], gates[..., size : 2 * size]
            output_gate = gates[..., 3 * size :]
            cell = forget_gate * cell + input_gate * np.tanh(logits[..., 2 * size : 3 * size])
            hidden = output_gate * np.tanh(cell)
            outputs[..., step : step + 1, :] = hidden
        return np.concatenate([outputs[0], outputs[1][..., ::-1, :]], -1)
