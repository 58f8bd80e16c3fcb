"""Add a low-rank adapter (LoRA; Hu et al., 2022) to a converted graph, in memory.

The converted files stay as they are, so one cache serves models with any adapter or with none.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import onnx
from onnx import helper, numpy_helper

from interp_scorer.data.arrays import as_float32
from interp_scorer.inference.layout import LowRankUpdate


def build_adapted_graph(path: Path, updates: Mapping[int, LowRankUpdate]) -> bytes:
    """Return the graph in `path`, with `updates` added to its linear layers at those indices."""
    model = onnx.load(path, load_external_data=False)
    graph = model.graph
    layers = list(_find_linear_layers(graph.node))
    for index, update in updates.items():
        input_name, bias_node = layers[index]
        down, up, base, hidden, delta = (
            f"adapter{index}.{name}" for name in ("down", "up", "base", "hidden", "delta")
        )
        graph.initializer.extend(
            numpy_helper.from_array(as_float32(matrix), name)
            for matrix, name in zip(update, (down, up), strict=True)
        )
        output_name, bias_node.output[0] = bias_node.output[0], base
        graph.node.extend(  # ONNX Runtime sorts the nodes topologically
            [
                helper.make_node("MatMul", [input_name, down], [hidden]),
                helper.make_node("MatMul", [hidden, up], [delta]),
                helper.make_node("Add", [base, delta], [output_name]),
            ]
        )
    return model.SerializeToString()


def _find_linear_layers(nodes: Sequence[onnx.NodeProto]) -> Iterator[tuple[str, onnx.NodeProto]]:
    """Yield the input's name and the bias node of each layer of `GraphBuilder.add_linear`.

    Each starts by rotating its input: a Reshape, a MatMul, and a Shape of the same input.
    """
    for index, (first, second, third) in enumerate(zip(nodes, nodes[1:], nodes[2:], strict=False)):
        operators = first.op_type, second.op_type, third.op_type
        if operators == ("Reshape", "MatMul", "Shape") and first.input[0] == third.input[0]:
            yield first.input[0], next(node for node in nodes[index:] if node.op_type == "Add")
