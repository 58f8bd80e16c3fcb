"""The NLI model with a low-rank adapter, and heads that judge and locate each meaning unit.

`recipes/cross_encoder` trains both. The names of the arrays are stored in model directories.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_softmax, softmax

from interp_scorer.data.arrays import Float32Array, as_float32
from interp_scorer.inference.layout import LowRankUpdate
from interp_scorer.inference.runtime import TextModel
from interp_scorer.text.encoder import pool_subwords

MAX_TOKENS = 1024  # subword tokens in a pair of texts; `text.windows` stays well below it
UNIT_SEPARATOR = ","
# The last columns of `CrossEncoderOutput.word_log_probs`, for words that render no unit.
HARMLESS_COLUMN, INVENTED_COLUMN = -2, -1

type CrossEncoderWeights = Mapping[str, Float32Array]


class CrossEncoderOutput(NamedTuple):
    unit_probabilities: Float32Array  # a row per unit, and a column per `UnitVerdict`
    word_log_probs: Float32Array  # a row per response word, and a column per unit and two more
    estimates: Float32Array  # the fields of `MarkEstimates`


def get_adapter(weights: CrossEncoderWeights) -> dict[int, LowRankUpdate]:
    """Return the updates, by the index of their linear layer in the model."""
    indices = sorted(int(name.split(".")[1]) for name in weights if name.endswith(".down"))
    return {
        index: LowRankUpdate(weights[f"adapter.{index}.down"], weights[f"adapter.{index}.up"])
        for index in indices
    }


class CrossEncoder:
    """`model` must have the adapter of `weights`. Its tokenizer is set to truncate."""

    def __init__(self, model: TextModel, weights: CrossEncoderWeights) -> None:
        self._model = model
        model.tokenizer.enable_truncation(MAX_TOKENS)
        self._head_weights = {
            name: as_float32(array) for name, array in weights.items() if "adapter" not in name
        }

    def compare_words(
        self, response: Sequence[str], units: Sequence[Sequence[str]]
    ) -> CrossEncoderOutput:
        """Read the words of a response and of a reference's units together, in one pass."""
        reference = [word for unit in units for word in (*unit, UNIT_SEPARATOR)]
        encoding = self._model.tokenizer.encode(list(response), reference, is_pretokenized=True)
        [states] = self._model.run([encoding.ids])[f"layer{self._model.layer_count}"]
        hidden = np.maximum(self._apply_linear("hidden", states), 0)

        unit_indices = [index for index, unit in enumerate(units) for _ in range(len(unit) + 1)]
        token_units = np.array(
            [
                unit_indices[word_id] if word_id is not None and sequence_id == 1 else -1
                for word_id, sequence_id in zip(
                    encoding.word_ids, encoding.sequence_ids, strict=True
                )
            ]
        )
        unit_states = np.stack(
            [_pool_states(hidden[token_units == index]) for index in range(len(units))]
        )
        word_states = pool_subwords(hidden, encoding, len(response))
        keys = self._apply_linear("key", unit_states)
        pointer_logits = self._apply_linear("query", word_states) @ keys.T / keys.shape[1] ** 0.5
        word_logits = np.concatenate([pointer_logits, self._apply_linear("null", word_states)], 1)
        pair_state = np.concatenate([hidden[0], _pool_states(hidden)])
        return CrossEncoderOutput(
            unit_probabilities=softmax(self._apply_linear("verdict", unit_states), 1),
            word_log_probs=log_softmax(word_logits, 1),
            estimates=expit(self._apply_linear("estimates", pair_state)),
        )

    def _apply_linear(self, name: str, inputs: Float32Array) -> Float32Array:
        weights = self._head_weights
        return inputs @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]


def _pool_states(states: Float32Array) -> Float32Array:
    """Return the mean and the maximum of non-negative `states`, or zeros if there are none."""
    return np.concatenate([states.sum(0) / max(len(states), 1), states.max(0, initial=0)])
