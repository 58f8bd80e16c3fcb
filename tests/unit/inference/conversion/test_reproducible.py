import numpy as np
import pytest

from interp_scorer.inference.conversion.checkpoint import LayerWeights
from interp_scorer.inference.conversion.reproducible import apply_layer_norm, apply_linear


@pytest.mark.parametrize("width", [12, 200, 768])
def test_layer_norm_matches_its_formula(width):
    generator = np.random.default_rng(0)
    inputs = generator.standard_normal((5, width), np.float32) + 3
    weight, bias = generator.standard_normal((2, width), np.float32)
    centered = inputs - inputs.mean(1, keepdims=True)
    expected = centered / np.sqrt(inputs.var(1, keepdims=True) + 1e-7) * weight + bias
    outputs = apply_layer_norm(inputs, LayerWeights(weight, bias), 1e-7)
    np.testing.assert_allclose(outputs, expected, atol=1e-5, strict=True)


def test_linear_matches_its_formula():
    generator = np.random.default_rng(0)
    inputs, weight = generator.standard_normal((2, 40, 200), np.float32)
    bias = generator.standard_normal(40, np.float32)
    outputs = apply_linear(inputs, LayerWeights(weight, bias))
    np.testing.assert_allclose(outputs, inputs @ weight.T + bias, atol=1e-4, strict=True)
