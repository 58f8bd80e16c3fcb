import subprocess
import sys

import pytest

from interp_scorer.cli.score import parse_fraction
from tests.helpers import CORRECT_ANSWER, SAMPLE_AUDIO, SAMPLE_ITEMS, run_cli, write_responses


def test_command_that_cannot_start_names_the_cause_and_overwrites_nothing(run_directory, tmp_path):
    table = write_responses(tmp_path, [(1, "Q1", CORRECT_ANSWER)])
    (tmp_path / "scores.csv").write_text("mine")
    original_csv = (run_directory / "scores.csv").read_bytes()
    with_items = [table, "--items", SAMPLE_ITEMS]
    for arguments, message in [
        ([table, "--out", tmp_path / "new"], "No items.csv"),
        ([*with_items, "--out", run_directory], "add --same-exam"),
        ([*with_items, "--out", tmp_path], "would be overwritten. Choose another --out"),
        ([*with_items, "--out", run_directory, "--model", tmp_path], "not a usable model"),
        ([*with_items, "--out", tmp_path / "new", "--review-share", "20"], "--review-share must"),
        ([SAMPLE_AUDIO / "001_Q1.mp3"], "is a recording"),
        ([*with_items, "--out", table], "is a file"),
        (["init", tmp_path], "not empty"),
        (["dmeo"], "Did you mean 'demo'"),
    ]:
        result = run_cli(*arguments)
        assert result.exit_code == 2
        assert message in result.output
    assert (run_directory / "scores.csv").read_bytes() == original_csv
    assert (tmp_path / "scores.csv").read_text() == "mine"


def test_init_and_check_import_no_model_library(tmp_path):
    script = """
import sys
from interp_scorer.cli.main import main
main(["init", "exam"], standalone_mode=False)
main(["check", "exam/audio"], standalone_mode=False)
print({"torch", "transformers", "onnxruntime", "stanza"} & set(sys.modules))
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert output.splitlines()[-2:] == ["Ready to score.", "set()"]


@pytest.mark.parametrize("text", ["0.2", "20%", "20％"])
def test_fraction_may_be_a_percentage(text):
    assert parse_fraction(text) == 0.2
