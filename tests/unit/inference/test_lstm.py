import numpy as np
from scipy.special import expit

from interp_scorer.inference.lstm import BiLSTM

PARAMETER_SHAPES = {"weight_ih": (8, 3), "weight_hh": (8, 2), "bias_ih": 8, "bias_hh": 8}


def run_reference_lstm(weights, direction, inputs, hidden, cell):
    """Apply the equations in the documentation of `torch.nn.LSTM`."""
    weight_ih, weight_hh, bias_ih, bias_hh = (
        weights[f"{direction}.{name}"] for name in PARAMETER_SHAPES
    )
    outputs = []
    for x in inputs:
        i, f, g, o = np.split(weight_ih @ x + bias_ih + weight_hh @ hidden + bias_hh, 4)
        cell = expit(f) * cell + expit(i) * np.tanh(g)
        hidden = expit(o) * np.tanh(cell)
        outputs.append(hidden)
    return np.array(outputs)


def test_bilstm_matches_reference_equations():
    generator = np.random.default_rng(0)
    weights = {
        f"{direction}.{name}": generator.standard_normal(shape, np.float32)
        for direction in ("forward", "backward")
        for name, shape in PARAMETER_SHAPES.items()
    }
    inputs = generator.standard_normal((5, 3), np.float32)
    hidden, cell = generator.standard_normal((2, 2, 1, 2), np.float32)
    lstm = BiLSTM.from_torch_weights(weights, "forward.{}", "backward.{}")

    forward = run_reference_lstm(weights, "forward", inputs, hidden[0, 0], cell[0, 0])
    backward = run_reference_lstm(weights, "backward", inputs[::-1], hidden[1, 0], cell[1, 0])
    expected = np.hstack([forward, backward[::-1]])
    np.testing.assert_allclose(lstm(inputs, (hidden, cell)), expected, atol=1e-6)
    np.testing.assert_array_equal(lstm(inputs), lstm(inputs, (hidden * 0, cell * 0)))
