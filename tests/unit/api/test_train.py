"""The checks that `train` makes before it loads a model."""

import subprocess
import sys

import pandas as pd
import pytest

import interp_scorer
from interp_scorer import InputError
from tests.helpers import CORRECT_ANSWER, SAMPLE_ITEMS, run_cli


def write_marks(directory, row_count, change=lambda table: table):
    rows = [(index, "Q1", CORRECT_ANSWER, index % 3) for index in range(row_count)]
    table = pd.DataFrame(rows, columns=["candidate", "item", "transcript", "mark"])
    change(table).to_csv(directory / "m.csv", index=False)
    return directory / "m.csv"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table[:5], "takes 20"),
        (lambda table: table.assign(mark=1), "nothing to learn"),
        (lambda table: table.assign(mark=table["mark"] * 50), "--scale"),
        (lambda table: table.drop(columns="mark"), "needs a mark column"),
        (lambda table: table.drop(columns="transcript").assign(file="gone.wav"), "not found"),
        (
            lambda table: table.assign(candidate=1, item=["Q1", "Q2"] * 15, file="whole.wav"),
            "holds several answers",
        ),
    ],
)
def test_invalid_table_is_rejected_and_nothing_is_written(tmp_path, change, message):
    marks = write_marks(tmp_path, 30, change)
    result = run_cli("train", marks, "--items", SAMPLE_ITEMS, "--out", tmp_path / "model")
    assert (result.exit_code, message in result.output) == (2, True)
    assert not (tmp_path / "model").exists()


def test_marks_of_an_examiner_only_item_are_not_examples(tmp_path):
    (tmp_path / "items.csv").write_text("item,source,reference,examiner only\nQ1,Talk,,yes\n")
    with pytest.raises(InputError, match="there are 0"):
        interp_scorer.train(write_marks(tmp_path, 30), out=tmp_path / "model")


@pytest.mark.parametrize(
    ("options", "message"),
    [({"out": "."}, "not empty"), ({"device": "cuda:99"}, "no device"), ({"seed": -1}, "`seed`")],
)
def test_invalid_argument_is_rejected(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        interp_scorer.train(write_marks(tmp_path, 30), SAMPLE_ITEMS, **options)


def test_networks_without_the_train_extra_stop_at_once_with_the_command(tmp_path):
    script = "import sys; sys.modules['stanza'] = None; import interp_scorer.__main__"
    arguments = ["train", write_marks(tmp_path, 200), "--items", SAMPLE_ITEMS]
    process = subprocess.run(
        [sys.executable, "-c", script, *arguments], cwd=tmp_path, capture_output=True, text=True
    )
    assert process.returncode == 2
    assert 'pip install ".[train]"' in process.stderr
    assert "--max-method fusion" in process.stderr
    assert "Reading" not in process.stderr
