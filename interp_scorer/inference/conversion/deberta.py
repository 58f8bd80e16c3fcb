"""What DeBERTa (He et al., 2021) adds to BERT: disentangled attention, and its classifier."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from interp_scorer.data.arrays import Float32Array, IntArray
from interp_scorer.inference.conversion.checkpoint import (
    GELU_ACTIVATIONS,
    Checkpoint,
    LayerWeights,
    check_config_value,
)
from interp_scorer.inference.conversion.graph import GraphBuilder
from interp_scorer.inference.conversion.reproducible import apply_layer_norm, apply_linear
from interp_scorer.messages import Message

# Where the defaults of transformers' DebertaV2Config differ from BERT's, or add to them.
CONFIG_DEFAULTS = {
    "hidden_size": 1536,
    "num_hidden_layers": 24,
    "num_attention_heads": 24,
    "layer_norm_eps": 1e-7,
    "type_vocab_size": 0,
    "relative_attention": False,
    "max_relative_positions": -1,
    "position_buckets": -1,
    "pos_att_type": None,
    "share_att_key": False,
    "norm_rel_ebd": "none",
    "conv_kernel_size": 0,
    "pooler_hidden_act": "gelu",
}
SWAP_HEADS_AND_TOKENS = [0, 2, 1, 3]
SWAP_LAST_AXES = [0, 1, 3, 2]


def check_config(config: Mapping[str, Any]) -> None:
    """Raise `ValueError` unless the architecture is that of DeBERTa-v3."""
    check_config_value(config, "relative_attention", True)
    check_config_value(config, "share_att_key", True)
    check_config_value(config, "conv_kernel_size", 0)
    check_config_value(config, "max_relative_positions", -1, config["max_position_embeddings"])
    check_config_value(config, "pos_att_type", ["p2c", "c2p"], ["c2p", "p2c"], "p2c|c2p", "c2p|p2c")
    check_config_value(config, "pooler_hidden_act", *GELU_ACTIVATIONS)
    if "embedding_size" in config:
        check_config_value(config, "embedding_size", config["hidden_size"])
    if not config["position_biased_input"]:
        check_config_value(config, "type_vocab_size", 0)
    if config["position_buckets"] <= 0:
        raise ValueError(
            Message(t"its config.json does not set position_buckets to a positive number")
        )


def compute_log_buckets(distances: IntArray, bucket_count: int, max_distance: int) -> IntArray:
    """Return the bucket of each signed distance between two tokens.

    A distance of up to `bucket_count // 2` is its own bucket. Longer ones are on a log scale.
    """
    exact_range = bucket_count // 2
    magnitudes = np.abs(distances).clip(min=exact_range)
    log_fractions = np.log(magnitudes / exact_range) / np.log((max_distance - 1) / exact_range)
    log_buckets = np.ceil(log_fractions * (exact_range - 1)).astype(int) + exact_range
    return np.where(magnitudes > exact_range, np.sign(distances) * log_buckets, distances)


def add_classifier(graph: GraphBuilder, checkpoint: Checkpoint, states: str) -> str:
    """Add the sequence classification head, which reads the first token, and return its logits."""
    first_token = graph.add_node("Gather", states, 0, axis=1)
    pooled = graph.add_linear(first_token, checkpoint.read_layer("pooler.dense"))
    activated = graph.add_node("Gelu", pooled)
    return graph.add_node("Gemm", activated, *checkpoint.read_layer("classifier"), transB=1)


class DisentangledAttention:
    """Adds self-attention that also scores each pair of tokens by their relative position.

    The constructor adds the position indices, which all layers of `graph` use. The relative
    position embeddings are projected during conversion, and a run reads only the rows that its
    sequence length can reach.
    """

    def __init__(
        self, graph: GraphBuilder, base_model: Checkpoint, config: Mapping[str, Any], states: str
    ) -> None:
        self._graph = graph
        self._head_count = config["num_attention_heads"]
        self._embeddings = _read_relative_embeddings(base_model.select_module("encoder"), config)

        # The embeddings have 2 * bucket_count rows, and row `bucket_count` is for distance 0.
        bucket_count, max_distance = config["position_buckets"], config["max_position_embeddings"]
        all_distances = np.arange(-max_distance, max_distance)
        buckets = compute_log_buckets(all_distances, bucket_count, max_distance)
        row_by_distance = (bucket_count + buckets).clip(0, 2 * bucket_count - 1)

        add_node = graph.add_node
        token_count = add_node("Shape", states, start=1, end=2)
        positions = add_node("Range", 0, add_node("Squeeze", token_count), 1)
        query_positions = add_node("Unsqueeze", add_node("Add", positions, max_distance), [1])
        rows = add_node("Gather", row_by_distance, add_node("Sub", query_positions, positions))
        self._start_row = add_node("Max", add_node("Sub", [bucket_count], token_count), [0])
        self._end_row = add_node("Add", [bucket_count], token_count)
        batch_size = add_node("Shape", states, end=1)
        batch_shape = add_node("Concat", batch_size, [self._head_count, 1, 1], axis=0)
        self._indices = add_node("Expand", add_node("Sub", rows, self._start_row), batch_shape)
        self._transposed_indices = add_node("Transpose", self._indices, perm=SWAP_LAST_AXES)

    def add_layer(self, attention: Checkpoint, states: str) -> str:
        """Add one layer's attention, and return its context vectors."""
        graph, add_node = self._graph, self._graph.add_node
        query_layer, key_layer, value_layer = (
            attention.read_layer(name) for name in ("query_proj", "key_proj", "value_proj")
        )
        head_size = len(query_layer.weight) // self._head_count
        projected = graph.add_linear(states, query_layer, key_layer, value_layer)
        heads = add_node("Reshape", projected, [0, 0, -1, head_size])
        heads = add_node("Transpose", heads, perm=SWAP_HEADS_AND_TOKENS)
        queries, keys, values = graph.add_multi_output_node(
            3, "Split", heads, axis=1, num_outputs=3
        )

        scores = add_node("MatMul", queries, add_node("Transpose", keys, perm=SWAP_LAST_AXES))
        content_to_position = self._add_position_scores(queries, key_layer, self._indices)
        scores = add_node("Add", scores, content_to_position)
        position_to_content = self._add_position_scores(keys, query_layer, self._transposed_indices)
        position_to_content = add_node("Transpose", position_to_content, perm=SWAP_LAST_AXES)
        scores = add_node("Add", scores, position_to_content)

        weights = add_node("Softmax", add_node("Mul", scores, (3 * head_size) ** -0.5))
        context = add_node("MatMul", weights, values)
        context = add_node("Transpose", context, perm=SWAP_HEADS_AND_TOKENS)
        return add_node("Reshape", context, [0, 0, -1])

    def _add_position_scores(self, states: str, projection: LayerWeights, indices: str) -> str:
        add_node = self._graph.add_node
        projected = apply_linear(self._embeddings, projection)
        table = projected.reshape(len(projected), self._head_count, -1).transpose(1, 2, 0)
        reachable = add_node("Slice", table, self._start_row, self._end_row, [2])
        return add_node("GatherElements", add_node("MatMul", states, reachable), indices, axis=3)


def _read_relative_embeddings(encoder: Checkpoint, config: Mapping[str, Any]) -> Float32Array:
    embeddings = encoder.read_tensor("rel_embeddings.weight")
    if "layer_norm" not in config["norm_rel_ebd"].lower():
        return embeddings
    return apply_layer_norm(embeddings, encoder.read_layer("LayerNorm"), config["layer_norm_eps"])
