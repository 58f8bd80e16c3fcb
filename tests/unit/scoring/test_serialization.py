import json
import shutil

import pytest

from interp_scorer import ModelError
from interp_scorer.io.model_directory import WEIGHTS_FILE
from interp_scorer.scoring.serialization import DEFAULT_MODEL_DIRECTORY, load_model, save_model
from tests.fakes import get_default_model


def test_model_round_trips(tmp_path):
    save_model(get_default_model(), tmp_path)
    reloaded = load_model(tmp_path)
    save_model(reloaded, tmp_path / "again")
    assert load_model(tmp_path / "again").checksum == reloaded.checksum
    original_weights = (DEFAULT_MODEL_DIRECTORY / WEIGHTS_FILE).read_bytes()
    assert (tmp_path / WEIGHTS_FILE).read_bytes() == original_weights


def test_damaged_or_newer_model_is_rejected(tmp_path):
    directory = shutil.copytree(DEFAULT_MODEL_DIRECTORY, tmp_path / "model")
    (directory / WEIGHTS_FILE).write_bytes(b"truncated")
    with pytest.raises(ModelError, match="not a usable model"):
        load_model(directory)
    (directory / "model.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(ModelError, match="newer"):
        load_model(directory)


def test_shipped_weights_are_under_40_mb():
    paths = DEFAULT_MODEL_DIRECTORY.parents[1].rglob("*.safetensors")
    assert 0 < sum(path.stat().st_size for path in paths) < 40e6


def test_default_model_stores_its_checksum():
    assert "sha256" in json.loads((DEFAULT_MODEL_DIRECTORY / "model.json").read_bytes())
