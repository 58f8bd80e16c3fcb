import subprocess
import sys

import pytest

from interp_scorer.errors import InputError
from interp_scorer.essay.registry import create_method

# A module that is None in `sys.modules` cannot be found or imported.
WITHOUT_TORCH_SCRIPT = """
import sys
sys.modules["torch"] = None
from interp_scorer.essay.registry import create_method
create_method(sys.argv[1], {})
"""


def test_unknown_method_is_rejected():
    with pytest.raises(InputError, match="Choose from: ensemble, mssf, discourse"):
        create_method("bert", {})


def test_setting_of_another_method_is_rejected():
    with pytest.raises(InputError, match="does not take: `glove`"):
        create_method("ensemble", {"seed": 1, "glove": "vectors.txt"})


@pytest.mark.parametrize("method_name", ["mssf", "discourse"])
def test_published_method_without_torch_gives_the_install_command(method_name):
    command = [sys.executable, "-c", WITHOUT_TORCH_SCRIPT, method_name]
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    assert 'pip install ".[essay,train]"' in process.stderr.splitlines()[-1]
