"""BERT, RoBERTa and DeBERTa as a chain of ONNX graphs, each with `LAYERS_PER_GRAPH` layers.

The sequences in a batch have equal lengths, so the graphs have no attention mask.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from interp_scorer.inference.conversion import deberta
from interp_scorer.inference.conversion.checkpoint import (
    GELU_ACTIVATIONS,
    Checkpoint,
    check_config_value,
)
from interp_scorer.inference.conversion.graph import FLOAT, INT64, GraphBuilder
from interp_scorer.inference.layout import LAYERS_PER_GRAPH

# The defaults of transformers' configuration classes, for the keys that config.json may omit.
BERT_DEFAULTS = {
    "hidden_size": 768,
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
    "hidden_act": "gelu",
    "layer_norm_eps": 1e-12,
    "max_position_embeddings": 512,
    "position_embedding_type": "absolute",
    "position_biased_input": True,
    "type_vocab_size": 2,
    "is_decoder": False,
    "num_labels": 2,
}
ROBERTA_DEFAULTS = BERT_DEFAULTS | {"pad_token_id": 1}
# For each model type: the module that holds the encoder under a task head, and the defaults.
TEXT_MODEL_TYPES = {
    "bert": ("bert", BERT_DEFAULTS),
    "roberta": ("roberta", ROBERTA_DEFAULTS),
    "xlm-roberta": ("roberta", ROBERTA_DEFAULTS),
    "deberta-v2": ("deberta", BERT_DEFAULTS | deberta.CONFIG_DEFAULTS),
}


def convert_text_model(
    checkpoint: Checkpoint, stored_config: Mapping[str, Any], output_directory: Path
) -> dict[str, Any]:
    """Write the graphs `layers0`, `layers4` and so on, and return the model's settings.

    Only DeBERTa's sequence classification head is converted. Other task heads are ignored.
    """
    base_name, defaults = TEXT_MODEL_TYPES[stored_config["model_type"]]
    config = {**defaults, **stored_config}
    _check_config(config)
    base_model = checkpoint.select_base_model(base_name)
    is_deberta = base_name == "deberta"
    has_classifier = is_deberta and all(map(checkpoint.has_module, ("pooler", "classifier")))
    layer_count = config["num_hidden_layers"]

    for first_layer in range(0, layer_count, LAYERS_PER_GRAPH):
        graph = GraphBuilder(output_directory, f"layers{first_layer}")
        if first_layer == 0:
            token_ids = graph.add_input("input", INT64, ["texts", "tokens"])
            states = _add_embeddings(graph, base_model, config, token_ids)
        else:
            states = graph.add_input("input", FLOAT, ["texts", "tokens", config["hidden_size"]])
        disentangled_attention = (
            deberta.DisentangledAttention(graph, base_model, config, states) if is_deberta else None
        )
        end_layer = min(first_layer + LAYERS_PER_GRAPH, layer_count)
        outputs = {}
        for index in range(first_layer, end_layer):
            layer = base_model.select_module(f"encoder.layer.{index}")
            states = _add_encoder_layer(graph, layer, config, states, disentangled_attention)
            outputs[f"layer{index + 1}"] = states
        if has_classifier and end_layer == layer_count:
            outputs["logits"] = deberta.add_classifier(graph, checkpoint, states)
        graph.write_graphs(outputs)

    return {
        "kind": "text",
        "layers": layer_count,
        "labels": _get_label_ids(config),
        "tokens": config["max_position_embeddings"] - _get_position_offset(config),
    }


def _check_config(config: Mapping[str, Any]) -> None:
    check_config_value(config, "hidden_act", *GELU_ACTIVATIONS)
    check_config_value(config, "position_embedding_type", "absolute")
    check_config_value(config, "is_decoder", False)
    if config["model_type"] == "deberta-v2":
        deberta.check_config(config)


def _get_label_ids(config: Mapping[str, Any]) -> dict[str, int]:
    if config.get("label2id"):
        return config["label2id"]
    if config.get("id2label"):
        return {label: int(index) for index, label in config["id2label"].items()}
    return {f"LABEL_{index}": index for index in range(config["num_labels"])}


def _get_position_offset(config: Mapping[str, Any]) -> int:
    """Return the first token's position ID. RoBERTa's positions start after its padding ID."""
    is_roberta = config["model_type"] in ("roberta", "xlm-roberta")
    return config["pad_token_id"] + 1 if is_roberta else 0


def _add_embeddings(
    graph: GraphBuilder, base_model: Checkpoint, config: Mapping[str, Any], token_ids: str
) -> str:
    """Add the embedding layer. Every token has token type 0."""
    embeddings = base_model.select_module("embeddings")
    word_table = embeddings.read_tensor("word_embeddings.weight", np.float16)
    states = graph.add_embedding(word_table, token_ids)
    if config["position_biased_input"]:
        table = embeddings.read_tensor("position_embeddings.weight")[_get_position_offset(config) :]
        if config["type_vocab_size"]:
            table = table + embeddings.read_tensor("token_type_embeddings.weight")[0]
        token_count = graph.add_node("Shape", token_ids, start=1)
        states = graph.add_node("Add", states, graph.add_node("Slice", table, [0], token_count))
    return graph.add_layer_norm(
        states, embeddings.read_layer("LayerNorm"), config["layer_norm_eps"]
    )


def _add_encoder_layer(
    graph: GraphBuilder,
    layer: Checkpoint,
    config: Mapping[str, Any],
    states: str,
    disentangled_attention: deberta.DisentangledAttention | None,
) -> str:
    def add_output(module: str, inputs: str, residual: str) -> str:
        projected = graph.add_linear(inputs, layer.read_layer(f"{module}.dense"))
        return graph.add_layer_norm(
            graph.add_node("Add", projected, residual),
            layer.read_layer(f"{module}.LayerNorm"),
            config["layer_norm_eps"],
        )

    attention = layer.select_module("attention.self")
    if disentangled_attention:
        context = disentangled_attention.add_layer(attention, states)
    else:
        projections = [attention.read_layer(name) for name in ("query", "key", "value")]
        context = graph.add_self_attention(states, projections, config["num_attention_heads"])
    states = add_output("attention.output", context, states)
    intermediate = graph.add_linear(states, layer.read_layer("intermediate.dense"))
    return add_output("output", graph.add_node("Gelu", intermediate), states)
