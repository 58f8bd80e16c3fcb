"""Essay models and runs written by earlier releases give what release 0.4.1 gave."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import interp_scorer
from tests.compatibility.helpers import (
    FIXTURES,
    assert_table_matches,
    collect_json_paths,
    hash_files,
    read_text_table,
)

WORDNET_DIRECTORY = Path("/usr/share/wordnet")
MODELS = [
    "essay_format_1/model",
    "essay_format_1/mssf",
    "essay_format_1/discourse",
    "essay_format_2/ensemble",
    "essay_format_2/mssf",
    "essay_format_2/mssf_fine_tuned",
    "essay_format_2/discourse",
    "essay_format_2/discourse_fine_tuned",
]
RAW_SCORE_TOLERANCE = 0.01
FEATURE_TOLERANCE = 0.002
SCORING_SCRIPT = """
import pathlib, sys
import interp_scorer

fixtures = pathlib.Path(sys.argv[1])
for name in sys.argv[2:]:
    model_directory = fixtures / name
    try:
        interp_scorer.score_essays(model_directory.parent / "essays.csv", model_directory, name)
    except interp_scorer.InterpScoreError as error:
        print(name, error)
"""


def is_runnable(model_name):
    return "discourse" not in model_name or WORDNET_DIRECTORY.is_dir()


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    """Score with every model, each into a subdirectory of the model's name.

    This takes a subprocess, since a process keeps the encoder at the precision it was first loaded
    in. The models name their resources by paths relative to the working directory.
    """
    directory = tmp_path_factory.mktemp("essays")
    shutil.copytree(FIXTURES / "essay_resources", directory, dirs_exist_ok=True)
    if WORDNET_DIRECTORY.is_dir():
        (directory / "wordnet").symlink_to(WORDNET_DIRECTORY)
    subprocess.run(
        [sys.executable, "-c", SCORING_SCRIPT, FIXTURES, *filter(is_runnable, MODELS)],
        cwd=directory,
        env=os.environ | {"INTERP_SCORE_PRECISION": "float32"},
        check=True,
    )
    return directory


@pytest.mark.parametrize("name", MODELS)
def test_stored_essay_model_gives_stored_scores_and_features(name, output_directory):
    if not is_runnable(name):
        pytest.skip(f"WordNet is not installed in {WORDNET_DIRECTORY}")
    for file_name, tolerance in [
        ("scores.csv", RAW_SCORE_TOLERANCE),
        ("features.csv", FEATURE_TOLERANCE),
    ]:
        table = read_text_table(output_directory / name / file_name)
        assert_table_matches(table, FIXTURES / name / "expected" / file_name, tolerance)


def test_stored_essay_run_is_evaluated_without_being_modified(tmp_path):
    run_directory = shutil.copytree(FIXTURES / "essay_format_1" / "run", tmp_path / "run")
    hashes_before = hash_files(run_directory)
    scores = pd.read_csv(run_directory / "scores.csv")
    marks_path = FIXTURES / "essay_format_1" / "essays.csv"

    evaluation = interp_scorer.evaluate(run_directory, marks_path, tmp_path / "evaluation")

    errors = scores["score"] - pd.read_csv(marks_path)["mark"]
    assert evaluation.overall["rmse"].value == pytest.approx((errors**2).mean() ** 0.5, abs=1e-3)
    assert evaluation.overall["r_raw"].value == pytest.approx(
        scores["raw_score"].corr(pd.read_csv(marks_path)["mark"]), abs=1e-3
    )
    assert hash_files(run_directory) == hashes_before


def test_new_essay_run_writes_same_keys_and_model_checksum(output_directory):
    stored, new = (
        json.loads((directory / "essay-run.json").read_bytes())
        for directory in (FIXTURES / "essay_format_1/run", output_directory / MODELS[0])
    )

    assert collect_json_paths(new) == collect_json_paths(stored)
    assert new["signature"]["model"] == stored["signature"]["model"]
    for key in ("format_version", "prompts", "trained_on"):
        assert new[key] == stored[key]
