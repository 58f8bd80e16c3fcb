"""Whisper as four ONNX graphs.

| Graph | Computes |
|---|---|
| `encoder` | A hidden state for each 20 ms, from up to 30 s of samples |
| `memory` | Each decoder layer's cross-attention keys and values, from the encoder's states |
| `decoder` | Hidden states for new tokens, from the key-value cache and the `memory` outputs |
| `vocabulary` | Log-probabilities and the most probable token IDs, from the decoder's states |

The names of inputs, outputs and settings are part of the stored format. `heard_*` belong to
cross-attention, `written_mask` is the self-attention mask, and `places` are position IDs.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from interp_scorer.inference.alignment_heads import select_alignment_heads
from interp_scorer.inference.conversion.checkpoint import (
    GELU_ACTIVATIONS,
    Checkpoint,
    LayerWeights,
    check_config_value,
)
from interp_scorer.inference.conversion.graph import FLOAT, INT64, GraphBuilder
from interp_scorer.inference.conversion.spectrogram import add_log_mel_spectrogram

# The defaults of transformers' WhisperConfig, for the keys that config.json may omit.
CONFIG_DEFAULTS = {
    "vocab_size": 51865,
    "num_mel_bins": 80,
    "d_model": 384,
    "encoder_layers": 4,
    "encoder_attention_heads": 6,
    "decoder_layers": 4,
    "decoder_attention_heads": 6,
    "activation_function": "gelu",
}
MIN_MULTILINGUAL_VOCABULARY_SIZE = 51865
LAYER_NORM_EPSILON = 1e-5
TOP_TOKEN_COUNT = 12  # for each row


def convert_whisper(
    checkpoint: Checkpoint,
    stored_config: Mapping[str, Any],
    generation_config: Mapping[str, Any],
    output_directory: Path,
) -> dict[str, Any]:
    """Write the four graphs, and return the model's settings."""
    config = {**CONFIG_DEFAULTS, **stored_config}
    check_config_value(config, "activation_function", *GELU_ACTIVATIONS)
    base_model = checkpoint.select_base_model("model")
    decoder = base_model.select_module("decoder")
    _write_encoder(output_directory, base_model.select_module("encoder"), config)
    _write_cross_attention_projections(output_directory, decoder, config)
    _write_decoder(output_directory, decoder, config)
    if checkpoint.has_module("proj_out"):
        projection = checkpoint.read_layer("proj_out", has_bias=False)
    else:  # It is tied to the token embeddings.
        projection = decoder.read_layer("embed_tokens", has_bias=False)
    _write_output_projection(output_directory, projection)

    layer_count, head_count = config["decoder_layers"], config["decoder_attention_heads"]
    listed_heads = generation_config.get("alignment_heads") or []
    return {
        "kind": "speech",
        "layers": layer_count,
        "heads": head_count,
        "head_width": _get_head_size(config),
        "vocabulary": config["vocab_size"],
        "multilingual": config["vocab_size"] >= MIN_MULTILINGUAL_VOCABULARY_SIZE,
        "suppressed": generation_config.get("suppress_tokens") or [],
        "suppressed_first": generation_config.get("begin_suppress_tokens") or [],
        "aligning_heads": select_alignment_heads(listed_heads, layer_count, head_count),
    }


def _write_encoder(output_directory: Path, encoder: Checkpoint, config: Mapping[str, Any]) -> None:
    graph = GraphBuilder(output_directory, "encoder")
    add_node = graph.add_node
    samples = graph.add_input("samples", FLOAT, [1, 1, "count"])
    states = add_log_mel_spectrogram(graph, samples, config["num_mel_bins"])
    for name, stride in (("conv1", 1), ("conv2", 2)):
        states = add_node("Conv", states, *encoder.read_layer(name), pads=[1, 1], strides=[stride])
        states = add_node("Gelu", states)
    frame_count = add_node("Shape", states, start=2)
    positions = add_node("Slice", encoder.read_tensor("embed_positions.weight"), [0], frame_count)
    states = add_node("Add", add_node("Transpose", states, perm=[0, 2, 1]), positions)
    for index in range(config["encoder_layers"]):
        layer = encoder.select_module(f"layers.{index}")
        normalized = _add_layer_norm(graph, layer, "self_attn_layer_norm", states)
        context = graph.add_self_attention(
            normalized, _read_self_attention_projections(layer), config["encoder_attention_heads"]
        )
        attention_output = graph.add_linear(context, layer.read_layer("self_attn.out_proj"))
        states = _add_feed_forward(graph, layer, add_node("Add", states, attention_output))
    graph.write_graphs({"states": _add_layer_norm(graph, encoder, "layer_norm", states)})


def _write_cross_attention_projections(
    output_directory: Path, decoder: Checkpoint, config: Mapping[str, Any]
) -> None:
    graph = GraphBuilder(output_directory, "memory")
    states = graph.add_input("states", FLOAT, ["frames", config["d_model"]])
    head_size = _get_head_size(config)
    outputs = {}
    for index in range(config["decoder_layers"]):
        attention = decoder.select_module(f"layers.{index}.encoder_attn")
        keys = graph.add_linear(states, attention.read_layer("k_proj", has_bias=False))
        outputs[f"heard_keys{index}"] = _split_heads(graph, keys, head_size, (1, 2, 0))
        values = graph.add_linear(states, attention.read_layer("v_proj"))
        outputs[f"heard_values{index}"] = _split_heads(graph, values, head_size)
    graph.write_graphs(outputs)


def _write_decoder(output_directory: Path, decoder: Checkpoint, config: Mapping[str, Any]) -> None:
    """There is no batch axis: the self-attention mask says which tokens form one hypothesis."""
    graph = GraphBuilder(output_directory, "decoder", blockwise=True)
    add_node = graph.add_node
    head_count, head_size = config["decoder_attention_heads"], _get_head_size(config)
    token_ids = graph.add_input("tokens", INT64, ["rows"])
    position_ids = graph.add_input("places", INT64, ["rows"])
    self_attention_mask = graph.add_input("written_mask", FLOAT, ["rows", "written"])
    cross_attention_mask = graph.add_input("heard_mask", FLOAT, ["masks", "frames"])
    outputs = {}

    def add_attention(
        queries: str, transposed_keys: str, values: str, mask: str, output_layer: LayerWeights
    ) -> tuple[str, str]:
        """Return the attention weights and the projected output."""
        scores = add_node("MatMul", add_node("Mul", queries, head_size**-0.5), transposed_keys)
        weights = add_node("Softmax", add_node("Add", scores, mask))
        context = add_node("Transpose", add_node("MatMul", weights, values), perm=[1, 0, 2])
        return weights, graph.add_linear(add_node("Reshape", context, [0, -1]), output_layer)

    def append_to_cache(name: str, new_entries: str) -> str:
        cached = graph.add_input(name, FLOAT, [head_count, "past", head_size])
        outputs[f"next_{name}"] = add_node("Concat", cached, new_entries, axis=1)
        return outputs[f"next_{name}"]

    def add_self_attention(layer: Checkpoint, index: int, states: str) -> str:
        normalized = _add_layer_norm(graph, layer, "self_attn_layer_norm", states)
        projected = graph.add_linear(normalized, *_read_self_attention_projections(layer))
        queries, keys, values = graph.add_multi_output_node(
            3, "Split", _split_heads(graph, projected, head_size), axis=0, num_outputs=3
        )
        keys = append_to_cache(f"keys{index}", keys)
        values = append_to_cache(f"values{index}", values)
        keys = add_node("Transpose", keys, perm=[0, 2, 1])
        output_layer = layer.read_layer("self_attn.out_proj")
        _, output = add_attention(queries, keys, values, self_attention_mask, output_layer)
        return add_node("Add", states, output)

    def add_cross_attention(layer: Checkpoint, index: int, states: str) -> str:
        normalized = _add_layer_norm(graph, layer, "encoder_attn_layer_norm", states)
        keys = graph.add_input(f"heard_keys{index}", FLOAT, [head_count, head_size, "frames"])
        values = graph.add_input(f"heard_values{index}", FLOAT, [head_count, "frames", head_size])
        projected = graph.add_linear(normalized, layer.read_layer("encoder_attn.q_proj"))
        queries = _split_heads(graph, projected, head_size)
        output_layer = layer.read_layer("encoder_attn.out_proj")
        weights, output = add_attention(queries, keys, values, cross_attention_mask, output_layer)
        outputs[f"attention{index}"] = weights
        return add_node("Add", states, output)

    states = graph.add_embedding(decoder.read_tensor("embed_tokens.weight", np.float16), token_ids)
    positions = add_node("Gather", decoder.read_tensor("embed_positions.weight"), position_ids)
    states = add_node("Add", states, positions)
    for index in range(config["decoder_layers"]):
        layer = decoder.select_module(f"layers.{index}")
        states = add_self_attention(layer, index, states)
        states = add_cross_attention(layer, index, states)
        states = _add_feed_forward(graph, layer, states)
    graph.write_graphs({"states": _add_layer_norm(graph, decoder, "layer_norm", states), **outputs})


def _write_output_projection(output_directory: Path, projection: LayerWeights) -> None:
    graph = GraphBuilder(output_directory, "vocabulary", blockwise=True)
    vocabulary_size, hidden_size = projection.weight.shape
    states = graph.add_input("states", FLOAT, ["rows", hidden_size])
    mask = graph.add_input("mask", FLOAT, [vocabulary_size])
    logits = graph.add_node("Add", graph.add_linear(states, projection), mask)
    log_probs = graph.add_node("LogSoftmax", logits)
    _, top_token_ids = graph.add_multi_output_node(2, "TopK", log_probs, [TOP_TOKEN_COUNT])
    graph.write_graphs({"log_probabilities": log_probs, "likeliest": top_token_ids})


def _get_head_size(config: Mapping[str, Any]) -> int:
    return config["d_model"] // config["decoder_attention_heads"]


def _read_self_attention_projections(layer: Checkpoint) -> list[LayerWeights]:
    return [
        layer.read_layer("self_attn.q_proj"),
        layer.read_layer("self_attn.k_proj", has_bias=False),
        layer.read_layer("self_attn.v_proj"),
    ]


def _split_heads(
    graph: GraphBuilder, states: str, head_size: int, axis_order: Sequence[int] = (1, 0, 2)
) -> str:
    """Reshape to (rows, heads, `head_size`), then permute the axes to `axis_order`."""
    heads = graph.add_node("Reshape", states, [0, -1, head_size])
    return graph.add_node("Transpose", heads, perm=axis_order)


def _add_layer_norm(graph: GraphBuilder, module: Checkpoint, name: str, states: str) -> str:
    return graph.add_layer_norm(states, module.read_layer(name), LAYER_NORM_EPSILON)


def _add_feed_forward(graph: GraphBuilder, layer: Checkpoint, states: str) -> str:
    normalized = _add_layer_norm(graph, layer, "final_layer_norm", states)
    intermediate = graph.add_node("Gelu", graph.add_linear(normalized, layer.read_layer("fc1")))
    return graph.add_node("Add", states, graph.add_linear(intermediate, layer.read_layer("fc2")))
