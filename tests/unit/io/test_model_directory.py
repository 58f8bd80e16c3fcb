import numpy as np
import pytest

from interp_scorer.errors import ModelError
from interp_scorer.io.model_directory import (
    WEIGHTS_FILE,
    ModelFiles,
    add_prefix,
    decode_arrays,
    encode_arrays,
    read_model_directory,
    select_prefix,
    write_model_directory,
)

SETTINGS_FILE = "model.json"
SETTINGS = {"format_version": 2, "name": "口译"}
MATRIX = np.arange(6, dtype=np.float32).reshape(2, 3).T  # not contiguous
FILES = ModelFiles(SETTINGS, encode_arrays({"matrix": MATRIX}))


def load_model(directory, max_format_version=2):
    with read_model_directory(directory, SETTINGS_FILE, max_format_version) as files:
        return files.settings, decode_arrays(files.weights)["matrix"]


def test_settings_and_arrays_round_trip(tmp_path):
    write_model_directory(tmp_path / "new" / "model", SETTINGS_FILE, FILES)
    settings, matrix = load_model(tmp_path / "new" / "model")
    assert settings == SETTINGS
    np.testing.assert_array_equal(matrix, MATRIX, strict=True)


def test_newer_format_version_is_rejected(tmp_path):
    write_model_directory(tmp_path, SETTINGS_FILE, FILES)
    with pytest.raises(ModelError, match="newer interp-score"):
        load_model(tmp_path, max_format_version=1)


@pytest.mark.parametrize(
    ("file_name", "contents"),
    [
        (SETTINGS_FILE, b"{"),
        (SETTINGS_FILE, b"[]"),
        (WEIGHTS_FILE, b"corrupt"),
        (WEIGHTS_FILE, encode_arrays({"other": MATRIX})),
    ],
    ids=["invalid JSON", "wrong JSON type", "invalid safetensors", "missing array"],
)
def test_malformed_file_raises_model_error(tmp_path, file_name, contents):
    write_model_directory(tmp_path, SETTINGS_FILE, FILES)
    (tmp_path / file_name).write_bytes(contents)
    with pytest.raises(ModelError, match="not a usable model directory"):
        load_model(tmp_path)


def test_failure_to_write_weights_leaves_no_settings_file(tmp_path):
    (tmp_path / WEIGHTS_FILE).mkdir()
    with pytest.raises(ModelError, match="Cannot write a model"):
        write_model_directory(tmp_path, SETTINGS_FILE, FILES)
    assert not (tmp_path / SETTINGS_FILE).exists()


def test_select_prefix_matches_whole_name_component():
    arrays = add_prefix("network", {"bias": MATRIX}) | add_prefix("network2", {"scale": MATRIX})
    assert list(select_prefix("network", arrays)) == ["bias"]
