"""Measure the wall time and peak memory of a Python subprocess."""

import contextlib
import subprocess
import sys
import time
from typing import NamedTuple

import click
import psutil

SAMPLING_INTERVAL_SECONDS = 0.1


class ResourceUsage(NamedTuple):
    seconds: float  # from start-up to exit
    peak_memory_gb: float  # the largest sampled resident set size


def measure_module(module_name: str, *arguments: object) -> ResourceUsage:
    """Run `python -m module_name`. Raises `click.ClickException` on a nonzero exit status."""
    command = [sys.executable, "-m", module_name, *map(str, arguments)]
    start_time, peak_bytes = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak_bytes = max(peak_bytes, process.memory_info().rss)
        time.sleep(SAMPLING_INTERVAL_SECONDS)
    if process.returncode:
        raise click.ClickException(f"{module_name} exited with status {process.returncode}")
    return ResourceUsage(time.perf_counter() - start_time, peak_bytes / 1e9)
