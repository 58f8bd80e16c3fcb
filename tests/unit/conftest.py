import shutil
from pathlib import Path

import pytest

import interp_scorer
from tests.helpers import SAMPLE_ITEMS, write_mixed_exam


@pytest.fixture(scope="session")
def fake_scored_run(tmp_path_factory):
    """The directory of a run of `write_mixed_exam`, scored by fakes. Do not change it."""
    from tests.fakes import create_fake_executor

    table = write_mixed_exam(tmp_path_factory.mktemp("考试"))
    run = interp_scorer.score(
        table, SAMPLE_ITEMS, table.with_name("out"), executor=create_fake_executor()
    )
    return run.folder


@pytest.fixture
def run_directory(fake_scored_run, tmp_path):
    """A copy of that run, which a test may change."""
    return Path(shutil.copytree(fake_scored_run, tmp_path / "out"))


@pytest.fixture(scope="session")
def fake_rescored_run(tmp_path_factory):
    """The directory of `score_rescored_run`. Do not change it."""
    from tests.unit.export.rescored_run import score_rescored_run

    return score_rescored_run(tmp_path_factory.mktemp("rescored"))


@pytest.fixture
def rescored_run_directory(fake_rescored_run, tmp_path):
    """A copy of that run, which a test may change."""
    return Path(shutil.copytree(fake_rescored_run, tmp_path / "rescored"))
