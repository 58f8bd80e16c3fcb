import json

import pandas as pd
import pytest

from interp_scorer.errors import ModelError
from interp_scorer.essay.ensemble import Ensemble
from interp_scorer.essay.scorer import EssayModel
from interp_scorer.essay.serialization import SETTINGS_FILE, load_essay_model, save_essay_model


@pytest.fixture
def model_directory(fitted_scorer, tmp_path):
    model = EssayModel("ensemble", Ensemble(seed=3), {"菜园": fitted_scorer[0]}, frozenset([5, 7]))
    save_essay_model(model, pd.DataFrame({"label": ["菜园"]}), tmp_path)
    return tmp_path


def test_round_trip_preserves_settings_and_scores(model_directory, fitted_scorer, processed_essays):
    model = load_essay_model(model_directory)
    assert (model.method, model.training_hashes) == (Ensemble(seed=3), {5, 7})
    expected = fitted_scorer[0].score_essay(processed_essays[0])
    assert model.scorers["菜园"].score_essay(processed_essays[0]) == expected


@pytest.mark.parametrize("file_name", ["weights.safetensors", SETTINGS_FILE])
def test_damaged_model_is_rejected(model_directory, file_name):
    path = model_directory / file_name
    path.write_bytes(path.read_bytes()[:-9] + bytes(9))
    with pytest.raises(ModelError, match="not a usable model directory"):
        load_essay_model(model_directory)


def test_changed_rubric_is_rejected(model_directory):
    path = model_directory / SETTINGS_FILE
    settings = json.loads(path.read_bytes())
    settings["prompts"][0]["rubric"]["maximum"] += 1
    path.write_text(json.dumps(settings))
    with pytest.raises(ModelError, match="damaged"):
        load_essay_model(model_directory)


def test_newer_format_is_rejected(model_directory):
    path = model_directory / SETTINGS_FILE
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"format_version": 99}))
    with pytest.raises(ModelError, match="newer interp-score"):
        load_essay_model(model_directory)


def test_directory_without_a_model_is_rejected(tmp_path):
    with pytest.raises(ModelError, match="has no essay-model"):
        load_essay_model(tmp_path)
