import re

import click
import pytest
from click.testing import CliRunner

import interp_scorer
from interp_scorer.cli import display
from interp_scorer.cli.main import main
from interp_scorer.cli.messages import LANGUAGE_VARIABLE
from interp_scorer.cli.options import message_language_option
from tests.fakes import create_fake_executor
from tests.helpers import SAMPLE_ITEMS, write_mixed_exam


def invoke_command(arguments, language_variable=None, group=main):
    arguments = list(map(str, arguments))
    return CliRunner().invoke(group, arguments, env={LANGUAGE_VARIABLE: language_variable}).output


def invoke_in_chinese(function):
    command = click.command("run")(message_language_option(function))
    return invoke_command(["run", "--language", "zh"], group=click.Group(commands=[command]))


@pytest.mark.parametrize(
    ("options", "language_variable", "expected"),
    [
        ([], None, "Error: "),
        (["--language", "zh"], None, "错误："),
        ([], "zh", "错误："),
        (["--language", "en"], "zh", "Error: "),
    ],
)
def test_option_overrides_environment(tmp_path, options, language_variable, expected):
    assert invoke_command(["recover", tmp_path, *options], language_variable).startswith(expected)


def test_chinese_error_names_options(tmp_path):
    output = invoke_command(["suggest", SAMPLE_ITEMS, "--out", tmp_path / "a.txt"], "zh")
    assert output.startswith("错误：--out 须是")


def test_log_is_translated(tmp_path):
    table = tmp_path / "a.csv"
    table.write_text("candidate,item,transcript,座位\n1,Q1,yes,3\n", encoding="utf-8")
    output = invoke_command(["check", table, "--items", SAMPLE_ITEMS], "zh")
    assert "a.csv：已忽略以下列：座位" in output


def test_progress_is_translated():
    def report_progress():
        with display.show_progress() as on_progress:
            on_progress(2, 2)

    output = invoke_in_chinese(report_progress)
    assert "正在评分 100%" in output
    assert "剩余 00:00" in output


def test_run_summary_is_translated(tmp_path):
    table, executor = write_mixed_exam(tmp_path), create_fake_executor()
    run = interp_scorer.score(table, SAMPLE_ITEMS, tmp_path / "out", executor=executor)
    output = invoke_in_chinese(lambda: display.print_run_summary(run))
    assert "已评分" in output
    assert not re.search("scored|provisional|responses|Levels|Totals|Failed", output)


def test_inspect_is_translated(fake_scored_run):
    output = invoke_command(["inspect", fake_scored_run, "7", "q2"], "zh")
    for expected in ("考生 007，题目 Q2", "译错", "语速"):
        assert expected in output
