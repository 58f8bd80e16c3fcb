import json

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import save_file

from interp_scorer.inference.conversion.checkpoint import Checkpoint

VALUES = np.array([0.5, -2.0, 3.0], np.float32)


@pytest.mark.parametrize("dtype", [np.float32, np.float16, ml_dtypes.bfloat16])
def test_tensor_is_read_as_float32(tmp_path, dtype):
    save_file({"weight": VALUES.astype(dtype)}, tmp_path / "model.safetensors")
    tensor = Checkpoint.from_directory(tmp_path).read_tensor("weight")
    np.testing.assert_array_equal(tensor, VALUES, strict=True)


def test_shards_are_read_through_their_index(tmp_path):
    weight_map = {"dense.weight": "model-1.safetensors", "dense.bias": "model-2.safetensors"}
    (tmp_path / "model.safetensors.index.json").write_text(json.dumps({"weight_map": weight_map}))
    save_file({"dense.weight": VALUES}, tmp_path / "model-1.safetensors")
    save_file({"dense.bias": -VALUES}, tmp_path / "model-2.safetensors")
    layer = Checkpoint.from_directory(tmp_path).read_layer("dense")
    np.testing.assert_array_equal(layer, [VALUES, -VALUES])


@pytest.mark.parametrize("prefix", ["", "bert."])
def test_legacy_layer_norm_names_are_read_with_or_without_prefix(tmp_path, prefix):
    tensors = {f"{prefix}LayerNorm.gamma": VALUES, f"{prefix}LayerNorm.beta": -VALUES}
    save_file(tensors, tmp_path / "model.safetensors")
    layer = Checkpoint.from_directory(tmp_path).select_base_model("bert").read_layer("LayerNorm")
    np.testing.assert_array_equal(layer, [VALUES, -VALUES])
