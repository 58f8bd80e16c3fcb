"""Write a benchmark's metrics as JSON, with the environment in which they were measured."""

import json
import math
import os
import platform
import subprocess
import sys
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

import interp_scorer
from interp_scorer.inference.runtime import get_cpu_precision
from interp_scorer.io.atomic import write_atomically
from interp_scorer.parallel import count_available_cores

RESULTS_DIRECTORY_VARIABLE = "INTERP_SCORE_BENCHMARK_RESULTS"
DEFAULT_RESULTS_DIRECTORY = Path(__file__).with_name("results")
CPU_INFO_PATH = Path("/proc/cpuinfo")


def write_results(name: str, metrics: Mapping[Any, Any]) -> Path:
    """Write `metrics` to `<name>.json` in the results directory, and return that file's path.

    `metrics` may nest mappings, sequences and NumPy values. NaN and infinity are written as null.
    An earlier file of the same `name` is replaced.
    """
    document = {
        "benchmark": name,
        "release": interp_scorer.__version__,
        "commit": _find_git_commit(),
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
        "command": sys.orig_argv,
        "cpu": _read_cpu_name(),
        "core_count": count_available_cores(),
        "precision": get_cpu_precision(),
        "metrics": _to_json_value(metrics),
    }
    directory = Path(os.environ.get(RESULTS_DIRECTORY_VARIABLE) or DEFAULT_RESULTS_DIRECTORY)
    path = directory / f"{name}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, f"{json.dumps(document, indent=2, ensure_ascii=False)}\n".encode())
    return path


def _find_git_commit() -> str | None:
    """Return the checked-out commit, or None without git or outside a clone."""
    try:
        return subprocess.check_output(
            ["git", "rev-parse", "HEAD"],
            cwd=Path(__file__).parent,
            stderr=subprocess.DEVNULL,
            text=True,
        ).strip()
    except OSError, subprocess.CalledProcessError:
        return None


def _read_cpu_name() -> str:
    if CPU_INFO_PATH.exists():  # on Linux, `platform` reports only the architecture
        for line in CPU_INFO_PATH.read_text(encoding="utf-8").splitlines():
            key, _, value = line.partition(":")
            if key.strip() == "model name":
                return value.strip()
    return platform.processor() or platform.machine()


def _to_json_value(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _to_json_value(element) for key, element in value.items()}
    if isinstance(value, list | tuple):
        return [_to_json_value(element) for element in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value
