"""Build an ONNX graph whose linear layers have int8 weights."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from interp_scorer.data.arrays import Float32Array
from interp_scorer.inference.conversion.checkpoint import LayerWeights
from interp_scorer.inference.conversion.quantization import (
    build_hadamard_rotation,
    quantize_symmetric,
    rotate_weights,
)
from interp_scorer.inference.layout import FLOAT32, INT8, PRECISIONS, get_graph_path

FLOAT, INT64 = TensorProto.FLOAT, TensorProto.INT64
CONTRIB_DOMAIN = "com.microsoft"  # ONNX Runtime's extensions to the standard operators
CONTRIB_OPERATORS = {"DynamicQuantizeMatMul", "MatMulNBits", "MultiHeadAttention"}
OPSET_VERSIONS = {"": 20, CONTRIB_DOMAIN: 1}
IR_VERSION = 10
# A larger constant goes to the weights file, aligned to a page so that it can be memory-mapped.
PAGE_SIZE_BYTES = 4096
MAX_BLOCK_SIZE = 256  # input channels that have one scale, in blockwise quantization
MAX_ROTATION_SIZE = 64  # input channels that one Hadamard matrix mixes
UINT8_ZERO_POINT = 128


class GraphBuilder:
    """Builds the graph `name` in each precision, with one weights file for both.

    Methods that add nodes take and return the names of values in the graph. `blockwise` selects
    blockwise quantization for the linear layers, which is fast only for inputs with few rows.
    """

    def __init__(self, output_directory: Path, name: str, blockwise: bool = False) -> None:
        self._output_directory = output_directory
        self._name = name
        self._blockwise = blockwise
        self._active_precisions: Sequence[str] = PRECISIONS
        self._nodes: dict[str, list[onnx.NodeProto]] = {precision: [] for precision in PRECISIONS}
        self._inputs: list[onnx.ValueInfoProto] = []
        self._constants: list[TensorProto] = []
        self._value_count = 0

    def add_input(self, name: str, element_type: int, shape: Sequence[int | str]) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, element_type, shape))
        return name

    def add_node(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node with one output. An input that is not a value's name becomes a constant."""
        return self.add_multi_output_node(1, operator, *inputs, **attributes)[0]

    def add_multi_output_node(
        self, output_count: int, operator: str, *inputs: Any, **attributes: Any
    ) -> list[str]:
        input_names = [
            value if isinstance(value, str) else self.add_constant(value) for value in inputs
        ]
        output_names = [self._generate_name() for _ in range(output_count)]
        domain = CONTRIB_DOMAIN if operator in CONTRIB_OPERATORS else None
        for precision in self._active_precisions:
            self._nodes[precision].append(
                helper.make_node(operator, input_names, output_names, domain=domain, **attributes)
            )
        return output_names

    def add_constant(self, value: Any) -> str:
        """Add an array, list or number as an initializer. float64 is stored as float32."""
        array = np.asarray(value)
        if array.dtype == np.float64:
            array = array.astype(np.float32)
        name = self._generate_name()
        if array.nbytes > PAGE_SIZE_BYTES:
            self._constants.append(self._write_external_tensor(array, name))
        else:
            self._constants.append(numpy_helper.from_array(array, name))
        return name

    def add_layer_norm(self, states: str, layer: LayerWeights, epsilon: float) -> str:
        return self.add_node("LayerNormalization", states, *layer, epsilon=epsilon)

    def add_embedding(self, table: NDArray[np.float16], token_ids: str) -> str:
        """Look up rows of a table that is stored in float16, and cast them to float32."""
        return self.add_node("Cast", self.add_node("Gather", table, token_ids), to=FLOAT)

    def add_linear(self, states: str, *layers: LayerWeights) -> str:
        """Apply `layers` in one product, and return their concatenated outputs.

        Each row of `states` is quantized on its own scale, so it barely affects the other rows.
        """
        weight = np.concatenate([layer.weight for layer in layers])
        bias = np.concatenate([layer.bias for layer in layers])
        if self._blockwise:
            return self._add_blockwise_linear(states, weight, self.add_constant(bias))
        return self.add_node("Add", self._add_rotated_matmul(states, weight), bias)

    def add_self_attention(
        self, states: str, projections: Sequence[LayerWeights], head_count: int
    ) -> str:
        """Add unmasked multi-head attention. `projections` are for queries, keys and values."""
        projected = self.add_linear(states, *projections)
        inputs = self.add_multi_output_node(3, "Split", projected, axis=-1, num_outputs=3)
        return self.add_node("MultiHeadAttention", *inputs, num_heads=head_count)

    def write_graphs(self, outputs: Mapping[str, str]) -> None:
        """Write one file per precision. `outputs` maps each output's name to a value."""
        output_nodes = [
            helper.make_node("Identity", [value], [name]) for name, value in outputs.items()
        ]
        output_infos = [onnx.ValueInfoProto(name=name) for name in outputs]
        opsets = [helper.make_opsetid(*opset) for opset in OPSET_VERSIONS.items()]
        for precision, nodes in self._nodes.items():
            graph = helper.make_graph(
                nodes + output_nodes, self._name, self._inputs, output_infos, self._constants
            )
            model = helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
            path = get_graph_path(self._output_directory, self._name, precision)
            path.write_bytes(model.SerializeToString())

    def _add_blockwise_linear(self, states: str, weight: Float32Array, bias: str) -> str:
        """Quantize each block of input channels on its own scale."""
        add_node = self.add_node
        output_size, input_size = weight.shape
        block_size = math.gcd(input_size, MAX_BLOCK_SIZE)
        integers, block_scales = quantize_symmetric(weight.reshape(output_size, -1, block_size))
        quantized = self.add_constant(
            (integers.astype(np.int16) + UINT8_ZERO_POINT).astype(np.uint8)
        )
        scales = self.add_constant(block_scales)
        with self._restrict_to_precision(INT8):
            flat_scales = add_node("Reshape", scales, [output_size, -1])
            add_node(
                "MatMulNBits",
                *(states, quantized, flat_scales, "", "", bias),  # "" omits an optional input.
                K=input_size,
                N=output_size,
                bits=8,
                block_size=block_size,
                accuracy_level=4,  # The activations are quantized to int8 too.
            )
        with self._restrict_to_precision(FLOAT32):
            unsigned = add_node("Cast", quantized, to=FLOAT)
            blocks = add_node("Mul", add_node("Sub", unsigned, float(UINT8_ZERO_POINT)), scales)
            add_node("Gemm", states, add_node("Reshape", blocks, [output_size, -1]), bias, transB=1)
        return self._merge_precisions()

    def _add_rotated_matmul(self, states: str, weight: Float32Array) -> str:
        """Rotate activations and weights by one Hadamard matrix, then multiply them in int8.

        A few of a transformer's channels are outliers, beside which the rest would round to zero.
        The rotation distributes them over a group of channels, and does not change the product.
        """
        add_node = self.add_node
        group_size = math.gcd(weight.shape[1], MAX_ROTATION_SIZE)
        rotation = build_hadamard_rotation(group_size)
        groups = add_node("MatMul", add_node("Reshape", states, [-1, group_size]), rotation)
        rotated = add_node("Reshape", groups, add_node("Shape", states))
        integers, row_scales = quantize_symmetric(rotate_weights(weight, rotation))
        quantized = self.add_constant(integers.T)
        scales = self.add_constant(row_scales[:, 0])
        with self._restrict_to_precision(INT8):
            # DynamicQuantizeMatMul has one scale for all rows, so each row is normalized first.
            row_min = add_node("ReduceMin", rotated, [-1])
            row_max = add_node("ReduceMax", rotated, [-1])
            magnitude = add_node("Max", row_max, add_node("Neg", row_min), 1e-6)
            normalized = add_node("Div", rotated, magnitude)
            product = add_node("DynamicQuantizeMatMul", normalized, quantized, scales)
            add_node("Mul", product, magnitude)
        with self._restrict_to_precision(FLOAT32):
            dequantized = add_node("Mul", add_node("Cast", quantized, to=FLOAT), scales)
            add_node("MatMul", rotated, dequantized)
        return self._merge_precisions()

    @contextmanager
    def _restrict_to_precision(self, precision: str) -> Iterator[None]:
        """Add the block's nodes only to the graph of `precision`."""
        self._active_precisions = [precision]
        yield
        self._active_precisions = PRECISIONS

    def _merge_precisions(self) -> str:
        """Give the last value of each precision's graph the same name, and return it."""
        name = self._generate_name()
        for nodes in self._nodes.values():
            nodes[-1].output[0] = name
        return name

    def _write_external_tensor(self, array: NDArray[Any], name: str) -> TensorProto:
        """Append `array` to the weights file, and return a tensor that refers to it."""
        path = self._output_directory / f"{self._name}.weights"
        with path.open("ab") as file:
            file.write(bytes(-file.tell() % PAGE_SIZE_BYTES))
            offset = file.tell()
            file.write(np.ascontiguousarray(array).data)
        reference = {"location": path.name, "offset": offset, "length": array.nbytes}
        return TensorProto(
            name=name,
            dims=array.shape,
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=TensorProto.EXTERNAL,
            external_data=[{"key": key, "value": str(value)} for key, value in reference.items()],
        )

    def _generate_name(self) -> str:
        self._value_count += 1
        return f"v{self._value_count}"
