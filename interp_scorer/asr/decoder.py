"""Run Whisper's decoder graphs, with a key-value cache that all hypotheses have in common.

The strings passed to a graph or read from `settings` belong to the converted model's format.
"""

import math
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from interp_scorer.asr.beam_search import TokenPrediction
from interp_scorer.data.arrays import Float32Array
from interp_scorer.inference.runtime import GraphSession, OnnxModel

ENCODER_STATES_PER_SECOND = 50
MASKED = -np.inf  # in an additive mask, where 0 leaves a position visible


@dataclass(frozen=True, eq=False)
class EncoderOutput:
    window_states: Float32Array  # one vector per 20 ms of the window, including its padding
    duration_seconds: float  # of the audio, without the padding

    @property
    def audio_states(self) -> Float32Array:
        """The states of the audio, without those of the padding."""
        return self.window_states[: math.ceil(self.duration_seconds * ENCODER_STATES_PER_SECOND)]


class Decoder:
    """Whisper's decoder. It is thread-safe, but each `DecoderState` belongs to one thread."""

    def __init__(self, model: OnnxModel) -> None:
        self._model = model
        self._cross_attention_graph = model.load_graph("memory")
        self._layers_graph = model.load_graph("decoder")
        self._output_graph = model.load_graph("vocabulary")
        self._thread_cache = threading.local()

    def create_state(
        self, encoder_output: EncoderOutput, state_spans: Sequence[tuple[int, int]] = ()
    ) -> DecoderState:
        """Return a state without tokens that attends to `encoder_output`.

        With `state_spans`, a step decodes one token per span, and each token attends only to its
        span of the encoder states.
        """
        state_count = len(encoder_output.window_states)
        state_spans = state_spans or [(0, state_count)]
        cross_attention_mask = np.full((len(state_spans), state_count), MASKED, np.float32)
        for row, (start, end) in zip(cross_attention_mask, state_spans, strict=True):
            row[start:end] = 0
        cross_attention_inputs = {
            **self._project_encoder_output(encoder_output),
            "heard_mask": cross_attention_mask,
        }
        return DecoderState(self._layers_graph, self._model.settings, cross_attention_inputs)

    def predict_tokens(
        self, hidden_states: Float32Array, vocabulary_mask: Float32Array
    ) -> list[TokenPrediction]:
        """Return the next-token distribution for each row of `hidden_states`.

        `vocabulary_mask` is added to the logits.
        """
        outputs = self._output_graph.run({"states": hidden_states, "mask": vocabulary_mask})
        rows = outputs["log_probabilities"], outputs["likeliest"]
        return list(map(TokenPrediction, *rows, strict=True))

    def _project_encoder_output(self, encoder_output: EncoderOutput) -> dict[str, Any]:
        """Return every layer's cross-attention keys and values, by graph input name.

        They are 24 times the size of the encoder states, so a thread caches only the latest.
        """
        cache = self._thread_cache
        if getattr(cache, "encoder_output", None) is not encoder_output:
            cache.encoder_output = cache.projections = None  # free the memory first
            outputs = self._cross_attention_graph.run({"states": encoder_output.window_states})
            cache.projections = {
                name: self._model.copy_to_device(array) for name, array in outputs.items()
            }
            cache.encoder_output = encoder_output
        return cache.projections


class DecoderState:
    """The key-value cache of a tree of tokens, whose nodes are indexed in the order of decoding.

    A token attends only to itself and its ancestors. Hypotheses therefore store a common prefix
    once, and the cache is never reordered when their ranking changes.
    """

    def __init__(
        self,
        graph: GraphSession,
        settings: Mapping[str, Any],
        cross_attention_inputs: dict[str, Any],
    ) -> None:
        self._graph = graph
        self._cross_attention_inputs = cross_attention_inputs
        self._alignment_heads = settings["aligning_heads"]  # pairs of layer and head index
        empty_cache = np.zeros((settings["heads"], 0, settings["head_width"]), np.float32)
        self._kv_cache = {
            f"{prefix}{layer}": empty_cache
            for layer in range(settings["layers"])
            for prefix in ("keys", "values")
        }
        self._node_paths: list[list[int]] = []  # for each node, the indices from its root to it

    def decode_step(
        self, tokens: Sequence[int], parent_indices: Sequence[int | None]
    ) -> Float32Array:
        """Add a node for each of `tokens`, and return their hidden states.

        `parent_indices` has the node that each token follows, or None for the start of a sequence.
        """
        return self._run_graph(tokens, parent_indices)["states"]

    def decode_prompt(self, tokens: Sequence[int]) -> Float32Array:
        """Add `tokens` to an empty state as one sequence, and return their hidden states."""
        return self.decode_step(tokens, _get_sequence_parents(tokens))

    def compute_cross_attention(self, tokens: Sequence[int]) -> Float32Array:
        """Add `tokens` to an empty state as one sequence, and return their attention weights.

        The shape is alignment heads x tokens x encoder states.
        """
        heads = [(f"attention{layer}", head) for layer, head in self._alignment_heads]
        output_names = sorted({name for name, _ in heads})
        outputs = self._run_graph(tokens, _get_sequence_parents(tokens), output_names)
        return np.stack([outputs[name][head] for name, head in heads])

    def _run_graph(
        self,
        tokens: Sequence[int],
        parent_indices: Sequence[int | None],
        extra_output_names: Sequence[str] = (),
    ) -> dict[str, Float32Array]:
        node_count = len(self._node_paths) + len(tokens)
        attention_mask = np.full((len(tokens), node_count), MASKED, np.float32)
        position_ids = []
        for row, parent_index in zip(attention_mask, parent_indices, strict=True):
            ancestors = [] if parent_index is None else self._node_paths[parent_index]
            path = [*ancestors, len(self._node_paths)]
            self._node_paths.append(path)
            row[path] = 0
            position_ids.append(len(ancestors))
        token_inputs = {
            "tokens": np.array(tokens, np.int64),
            "places": np.array(position_ids, np.int64),
            "written_mask": attention_mask,
        }
        cache_output_names = {name: f"next_{name}" for name in self._kv_cache}
        outputs = self._graph.run(
            self._cross_attention_inputs | self._kv_cache | token_inputs,
            ["states", *cache_output_names.values(), *extra_output_names],
        )
        self._kv_cache = {name: outputs[output] for name, output in cache_output_names.items()}
        return outputs


def _get_sequence_parents(tokens: Sequence[int]) -> list[int | None]:
    return [None, *range(len(tokens) - 1)]
