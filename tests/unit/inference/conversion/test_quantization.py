import numpy as np

from interp_scorer.inference.conversion.quantization import (
    build_hadamard_rotation,
    quantize_symmetric,
    rotate_weights,
)


def test_rows_are_scaled_separately_and_zero_rows_stay_zero():
    integers, scales = quantize_symmetric(np.float32([[254, -100], [0.2, -1.27], [0, 0]]))
    assert integers.tolist() == [[127, -50], [20, -127], [0, 0]]
    np.testing.assert_allclose(scales[:, 0], [2, 0.01, 0], atol=1e-8)


def test_rotation_preserves_products():
    left, right = np.random.default_rng(0).standard_normal((2, 600, 128), np.float32)
    rotation = build_hadamard_rotation(64)
    product = rotate_weights(left, rotation) @ rotate_weights(right, rotation).T
    np.testing.assert_allclose(product, left @ right.T, atol=1e-3)


def test_rotation_distributes_an_outlier_evenly():
    outlier = np.eye(1, 64, 5, np.float32) * 80
    assert (np.abs(rotate_weights(outlier, build_hadamard_rotation(64))) == 10).all()
