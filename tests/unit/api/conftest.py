"""A scored exam, and a second model to score it with."""

import shutil
from dataclasses import replace

import pytest

from interp_scorer.scoring.serialization import save_model
from tests.exam_directory import Exam
from tests.fakes import get_default_model
from tests.helpers import (
    SAMPLE_ITEMS,
)
from tests.run_database import update_run


@pytest.fixture(scope="session")
def original_exam(tmp_path_factory):
    exam = Exam(tmp_path_factory.mktemp("exam") / "考试")
    exam.audio.mkdir(parents=True)
    shutil.copyfile(SAMPLE_ITEMS, exam.directory / "items.csv")
    for name in ("001_Q1", "001_Q2", "002_Q1"):
        exam.add_recording(name, name)
    exam.score(allow_recognition=True)
    return exam


@pytest.fixture
def exam(original_exam, tmp_path):
    """A copy of the scored exam, whose run records the new directory as its input."""
    directory = tmp_path / "考试"
    shutil.copytree(original_exam.directory, directory, copy_function=shutil.copyfile)
    exam = Exam(directory)
    input_path = str(exam.audio.resolve()).replace("'", "''")
    update_run(exam.out, f"UPDATE run SET value = '{input_path}' WHERE name = 'input'")
    return exam


@pytest.fixture(scope="session")
def other_model(tmp_path_factory):
    directory = tmp_path_factory.mktemp("model")
    save_model(replace(get_default_model(), training_summary={"method": "other"}), directory)
    return directory
