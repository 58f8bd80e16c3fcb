import re

import pytest

from install import GPU_REQUIREMENT, PROJECT_DIRECTORY, plan_pip_commands


def test_arguments_replace_the_default_target():
    assert plan_pip_commands([], has_gpu_runtime=False) == [["install", "."]]
    assert plan_pip_commands(["-e", ".[dev]"], False) == [["install", "-e", ".[dev]"]]


@pytest.mark.parametrize(("arguments", "has_gpu_runtime"), [(["--gpu"], False), ([], True)])
def test_gpu_runtime_replaces_the_cpu_runtime(arguments, has_gpu_runtime):
    assert plan_pip_commands(arguments, has_gpu_runtime) == [
        ["install", "."],
        ["install", "--upgrade", GPU_REQUIREMENT],
        ["uninstall", "--yes", "onnxruntime"],
        ["install", "--force-reinstall", "--no-deps", "onnxruntime-gpu"],
    ]


def test_windows_launcher_has_crlf_lines_and_a_label_for_each_jump():
    text = (PROJECT_DIRECTORY / "start-windows.cmd").read_bytes().decode()
    assert text.startswith("@echo off\r\n")  # cmd.exe would misread a byte order mark
    assert text.count("\n") == text.count("\r\n")
    assert set(re.findall(r"goto (\w+)", text)) == set(re.findall(r"^:(\w+)", text, re.MULTILINE))
