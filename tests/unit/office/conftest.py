import shutil
from contextlib import closing

import pytest

import interp_scorer
from tests.fakes import create_fake_executor
from tests.office_client import create_client, create_office, write_transcript_exam


@pytest.fixture
def client(tmp_path):
    with closing(create_office(tmp_path / "我的 考试")) as office:
        yield create_client(office)


@pytest.fixture
def new_exam(client):
    return client.select_exam("/exams", name="期末 口译")


@pytest.fixture(scope="session")
def command_exam_directory(tmp_path_factory):
    """An exam that `score` made, with a roster that only its run has. Do not change it."""
    root = tmp_path_factory.mktemp("office")
    table, roster = write_transcript_exam(root / "exam"), root / "names.csv"
    roster.write_text(
        "candidate,name,absent\n001,张三,\n002,李四,\n003,王五,\n004,赵六,是", "utf-8"
    )
    interp_scorer.score(
        table,
        out=root / "exam" / "results",
        roster=roster,
        pass_mark=1,
        executor=create_fake_executor(),
    )
    return root / "exam"


@pytest.fixture
def scored_exam(client, command_exam_directory, tmp_path):
    """A copy of that exam, opened in the app."""
    directory = shutil.copytree(command_exam_directory, tmp_path / "旧考试")
    return client.select_exam("/open", path=f'"{directory / "results"}"')
