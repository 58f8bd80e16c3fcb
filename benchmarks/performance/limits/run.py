"""Measure how promptly the command refuses an input past each documented limit."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path

import click
import psutil

from benchmarks.performance.limits.cases import CASES, LimitCase, write_base_exam
from benchmarks.results import write_results

MAX_SECONDS = 2.0
MAX_MEMORY_GB = 1.0
SAMPLING_INTERVAL_SECONDS = 0.01
TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class Refusal:
    exit_status: int
    wall_seconds: float
    cpu_seconds: float
    peak_memory_gb: float  # the largest sampled resident set size
    message: str  # the line of output that names the limit, or "" if none does

    @property
    def meets_target(self) -> bool:
        is_refused = self.exit_status > 0 and bool(self.message)
        return (
            is_refused and self.wall_seconds < MAX_SECONDS and self.peak_memory_gb < MAX_MEMORY_GB
        )


def measure_refusal(case: LimitCase, directory: Path) -> Refusal:
    """Write the input of `case` into `directory`, and run its command there in a child process."""
    write_base_exam(directory)
    command = [sys.executable, "-m", "interp_scorer", *map(str, case.prepare(directory))]
    output_path, peak_bytes, cpu_seconds = directory / "output.log", 0, 0.0
    with output_path.open("wb") as output:
        start_time = time.perf_counter()
        process = psutil.Popen(
            command,
            cwd=directory,
            env=os.environ | {"PYTHONUTF8": "1"},
            stdout=output,
            stderr=subprocess.STDOUT,
        )
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak_bytes = max(peak_bytes, process.memory_info().rss)
                cpu_seconds = sum(process.cpu_times()[:2])  # user and system
                if time.perf_counter() - start_time > TIMEOUT_SECONDS:
                    process.kill()
            time.sleep(SAMPLING_INTERVAL_SECONDS)
        wall_seconds = time.perf_counter() - start_time
    lines = output_path.read_text(encoding="utf-8").splitlines()
    message = next((line for line in lines if case.expected_message in line), "")
    return Refusal(process.returncode, wall_seconds, cpu_seconds, peak_bytes / 1e9, message)


def format_table_row(name: str, refusal: Refusal) -> str:
    return (
        f"| {name} | {refusal.exit_status} | {refusal.wall_seconds:.1f} | {refusal.cpu_seconds:.1f}"
        f" | {refusal.peak_memory_gb:.2f} | {'Yes' if refusal.meets_target else 'No'} |"
    )


@click.command(help=__doc__)
@click.option("--only", default="", help="Run the cases whose names contain this text.")
def main(only: str) -> None:
    click.echo("| Limit | Exit status | Wall, s | CPU, s | Peak memory, GB | Meets the target |")
    click.echo("|---|---|---|---|---|---|")
    metrics = {}
    for case in CASES:
        if only.casefold() in case.name.casefold():
            with tempfile.TemporaryDirectory() as directory:
                refusal = measure_refusal(case, Path(directory))
            click.echo(format_table_row(case.name, refusal))
            metrics[case.name] = asdict(refusal) | {"meets_target": refusal.meets_target}
    write_results("limits", metrics)


if __name__ == "__main__":
    main()
