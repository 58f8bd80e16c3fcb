import ast
import re
from pathlib import Path

import pytest

import interp_scorer
from interp_scorer.cli.display import show_progress
from interp_scorer.cli.main import main
from interp_scorer.cli.messages import rewrite_code_spans

PACKAGE_DIRECTORY = Path(interp_scorer.__file__).parent


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Choose another `out`", "Choose another --out"),
        ("add `same_exam=True`", "add --same-exam"),
        ('use `model="default"`', "use --model default"),
        ("`pass_mark=1.5` `items=C:\\a b.csv`", "--pass-mark 1.5 --items C:\\a b.csv"),
        ("name `groups`", "name --group"),
        ('run `finalise("a, b (2)", undo=True)`', 'run interp-score finalise "a, b (2)" --undo'),
        ("run `download_models(mirror=URL)`", "run interp-score models download --mirror URL"),
        ("candidate `007` and `print(1)`", "candidate `007` and `print(1)`"),
    ],
)
def test_parameters_and_calls_become_options_and_commands(message, expected):
    assert rewrite_code_spans(message, main) == expected


def test_library_strings_name_no_option():
    strings = [
        (path.name, node.value)
        for path in PACKAGE_DIRECTORY.rglob("*.py")
        if path.parent.name != "cli"
        for statement in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(statement, ast.Raise | ast.Yield | ast.Assign | ast.Call)
        for node in ast.walk(statement)
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    assert strings
    assert not [pair for pair in strings if re.search(r"(?<!\S)(?<!install.py )--[a-z]", pair[1])]


def test_progress_bar_needs_no_running_command(capsys):
    with show_progress("Synthesizing") as on_progress:
        on_progress(1, 2)
    assert "Synthesizing" in capsys.readouterr().err
