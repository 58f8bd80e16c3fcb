import json
import shutil

import pytest

from interp_scorer import ModelError
from interp_scorer.execution.config import resolve_config
from interp_scorer.execution.run_models import copy_model_into_run, get_copy_directory
from interp_scorer.io.model_directory import WEIGHTS_FILE
from interp_scorer.scoring.serialization import load_model, save_model
from interp_scorer.storage.store import open_store
from tests.compatibility.helpers import FIXTURES
from tests.run_database import update_run

LEGACY_MODEL = FIXTURES / "model_format_3"  # it stores no checksum


def damage_weights(directory):
    path = directory / WEIGHTS_FILE
    contents = bytearray(path.read_bytes())
    contents[-3] ^= 1
    path.write_bytes(contents)


def use_model(run_directory, model_directory):
    """Make the model the run's, and return the directory of its copy."""
    checksum = load_model(model_directory).checksum
    copy_model_into_run(model_directory, checksum, run_directory)
    statement = f"UPDATE signatures SET settings = json_set(settings, '$.model', '{checksum}')"
    update_run(run_directory, statement)
    return get_copy_directory(run_directory, checksum)


def test_damaged_copy_is_replaced_by_its_source_or_refused(run_directory, tmp_path):
    source = shutil.copytree(LEGACY_MODEL, tmp_path / "model")
    damage_weights(use_model(run_directory, source))
    with open_store(run_directory) as store:
        store.set_model_source(source)
        assert resolve_config(store).get_model_directory() == source.resolve()
        damage_weights(source)
        with pytest.raises(ModelError, match=r"damaged.*Name the original"):
            resolve_config(store).get_model_directory()


def test_model_without_a_checksum_is_verified_against_the_runs_copy(run_directory, tmp_path):
    source = shutil.copytree(LEGACY_MODEL, tmp_path / "model")
    settings = json.loads((source / "model.json").read_bytes()) | {"training": {"responses": 60}}
    (source / "model.json").write_text(json.dumps(settings))
    use_model(run_directory, source)
    damage_weights(source)
    with open_store(run_directory) as store, pytest.raises(ModelError, match="is damaged"):
        resolve_config(store, source)


def test_saved_model_detects_changed_weights_and_settings(tmp_path):
    save_model(load_model(LEGACY_MODEL), tmp_path)
    damage_weights(tmp_path)
    with pytest.raises(ModelError, match="damaged"):
        load_model(tmp_path)
    save_model(load_model(LEGACY_MODEL), tmp_path)
    path = tmp_path / "model.json"
    path.write_bytes(path.read_bytes().replace(b'"maximum": 9', b'"maximum": 8'))
    with pytest.raises(ModelError, match="damaged"):
        load_model(tmp_path)
