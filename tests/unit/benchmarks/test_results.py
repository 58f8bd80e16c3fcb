import json
import os
import sys
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

import interp_scorer
from benchmarks.results import RESULTS_DIRECTORY_VARIABLE, write_results


@pytest.fixture(autouse=True)
def results_directory(tmp_path, monkeypatch):
    monkeypatch.setenv(RESULTS_DIRECTORY_VARIABLE, str(tmp_path / "results"))
    return tmp_path / "results"


def test_results_file_records_metrics_and_environment(results_directory, monkeypatch):
    monkeypatch.setenv("INTERP_SCORE_PRECISION", "float32")
    path = write_results("toy", {"r": 0.5})
    document = json.loads(path.read_bytes())
    assert path == results_directory / "toy.json"
    assert document["metrics"] == {"r": 0.5}
    assert document["release"] == interp_scorer.__version__
    assert document["command"] == sys.orig_argv
    assert document["precision"] == "float32"
    assert document["cpu"]
    assert 1 <= document["core_count"] <= os.cpu_count()
    assert datetime.now(UTC) - datetime.fromisoformat(document["date"]) < timedelta(minutes=1)


def test_numpy_and_non_finite_values_become_standard_json():
    metrics = {np.int64(50): {"r": np.float32("nan")}, "rows": (np.array([1, np.inf]), np.True_)}
    document = json.loads(write_results("toy", metrics).read_bytes())
    assert document["metrics"] == {"50": {"r": None}, "rows": [[1, None], True]}


def test_commit_is_null_without_git(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert json.loads(write_results("toy", {}).read_bytes())["commit"] is None


def test_second_run_replaces_results_file():
    write_results("toy", {"first": 1})
    document = json.loads(write_results("toy", {"second": 2}).read_bytes())
    assert document["metrics"] == {"second": 2}
