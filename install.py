"""Create `.venv` with the Python version in `.python-version`, and install the project into it.

Run it with any Python 3. Arguments replace pip's default target, as in `install.py -e ".[dev]"`.
`--gpu` replaces ONNX Runtime with its CUDA build, which later runs of this script preserve.
ONNX Runtime has no build for the newest Python yet, so uv finds the required version on this
machine, or downloads it.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT_DIRECTORY = Path(__file__).resolve().parent
VENV_DIRECTORY = PROJECT_DIRECTORY / ".venv"
GPU_OPTION = "--gpu"
# `cuda` has the CUDA runtime, cuRAND, cuFFT and NVRTC. `cudnn` has cuDNN, which requires cuBLAS.
GPU_REQUIREMENT = "onnxruntime-gpu[cuda,cudnn]"
PRINT_VERSION = "import sys; print(*sys.version_info[:2], sep='.')"


def get_interpreter(venv_directory: Path) -> Path:
    return venv_directory / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def has_version(interpreter: Path, version: str) -> bool:
    if not interpreter.is_file():
        return False
    process = subprocess.run([interpreter, "-c", PRINT_VERSION], capture_output=True, text=True)
    return process.stdout.strip() == version


def run_command(*arguments: object) -> None:
    subprocess.run(list(map(str, arguments)), cwd=PROJECT_DIRECTORY, check=True)


def create_venv(version: str) -> None:
    venv_arguments = ("-m", "venv", "--clear", VENV_DIRECTORY)
    if has_version(Path(sys.executable), version):
        run_command(sys.executable, *venv_arguments)
        return
    print(f"interp-score needs Python {version}. Finding or downloading it with uv.", flush=True)
    with tempfile.TemporaryDirectory() as directory:
        bootstrap = get_interpreter(Path(directory))
        run_command(sys.executable, "-m", "venv", directory)
        run_command(bootstrap, "-m", "pip", "install", "--quiet", "uv")
        uv_options = ("--no-project", "--system-certs", "--python", version)
        run_command(bootstrap, "-m", "uv", "run", *uv_options, "python", *venv_arguments)


def has_package(interpreter: Path, name: str) -> bool:
    process = subprocess.run([interpreter, "-m", "pip", "show", name], capture_output=True)
    return process.returncode == 0


def plan_pip_commands(arguments: list[str], has_gpu_runtime: bool) -> list[list[str]]:
    """Return the arguments of each pip command to run, given this script's `arguments`."""
    targets = [argument for argument in arguments if argument != GPU_OPTION]
    commands = [["install", *(targets or ["."])]]
    if has_gpu_runtime or GPU_OPTION in arguments:
        # Both builds own the same files, so uninstalling one breaks the other. The download comes
        # first, so that the CPU build still works if it fails.
        commands += [
            ["install", "--upgrade", GPU_REQUIREMENT],
            ["uninstall", "--yes", "onnxruntime"],
            ["install", "--force-reinstall", "--no-deps", "onnxruntime-gpu"],
        ]
    return commands


def main() -> None:
    version = (PROJECT_DIRECTORY / ".python-version").read_text(encoding="utf-8").strip()
    interpreter = get_interpreter(VENV_DIRECTORY)
    try:
        if not has_version(interpreter, version):
            create_venv(version)
    except subprocess.CalledProcessError:
        sys.exit(f"Could not set up Python {version}. Install it, and run this command again.")
    try:
        for command in plan_pip_commands(sys.argv[1:], has_package(interpreter, "onnxruntime-gpu")):
            run_command(interpreter, "-m", "pip", *command)
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)


if __name__ == "__main__":
    main()
