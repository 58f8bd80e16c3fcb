import numpy as np
import onnxruntime
import pytest

from interp_scorer.inference.conversion.checkpoint import LayerWeights
from interp_scorer.inference.conversion.graph import FLOAT, GraphBuilder
from interp_scorer.inference.layout import PRECISIONS, get_graph_path


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize("blockwise", [False, True])
def test_quantized_linear_is_accurate_for_rows_of_any_magnitude(tmp_path, precision, blockwise):
    generator = np.random.default_rng(0)
    weight = generator.standard_normal((48, 128), np.float32)
    bias = generator.standard_normal(48, np.float32)
    inputs = generator.standard_normal((3, 128), np.float32) * np.float32([[1], [30], [1000]])
    graph = GraphBuilder(tmp_path, "linear", blockwise)
    states = graph.add_input("states", FLOAT, ["rows", 128])
    graph.write_graphs({"outputs": graph.add_linear(states, LayerWeights(weight, bias))})

    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.x64quantprecision", "1")  # for CPUs without VNNI
    session = onnxruntime.InferenceSession(get_graph_path(tmp_path, "linear", precision), options)
    [outputs] = session.run(None, {"states": inputs})
    expected = inputs @ weight.T + bias
    relative_errors = np.linalg.norm(outputs - expected, axis=1) / np.linalg.norm(expected, axis=1)
    assert relative_errors.max() < 0.02
