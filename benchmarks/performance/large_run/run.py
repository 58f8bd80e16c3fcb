"""Time the exports and the app on a very large run."""

import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import click
import numpy as np
import psutil

import interp_scorer
from benchmarks.performance.large_run.client import EXAMINER, AppClient
from benchmarks.results import write_results
from interp_scorer.api.init import SAMPLE_EXAM
from interp_scorer.data.flags import Flag
from interp_scorer.export.results import REPORT_FILE, WORKBOOK_FILE
from interp_scorer.io.checksums import hash_values
from interp_scorer.publishing import publish_results
from interp_scorer.storage.records import ScoredResponse
from interp_scorer.storage.store import RunStore, open_store
from recipes.common import work_option

REPEAT_COUNT = 5
PAGE_PATHS = {
    "The queue": "review/",
    "The random sample": "review/?view=random",
    "The last page of all, sorted": "review/?view=all&sort=-grammar&page=99999",
    "A search": "review/?view=all&search=apple",
    "The candidates who failed": "review/candidates?result=no",
    "A candidate": "review/candidate?candidate=000001001&form=",
    "The report": "review/report",
    **{
        f"The {path} page": path
        for path in (
            "recordings", "items", "matching", "rules", "scoring", "results", "results/summary",
            "validation",
        )
    },
}  # fmt: skip


@click.command()
@click.option("--responses", "response_count", default=100_000, show_default=True)
@click.option(
    "--candidates",
    "candidate_count",
    type=click.IntRange(1),
    help="How many of the demo's candidates to score and copy. Default: all.",
)
@work_option
def main(response_count: int, candidate_count: int | None, work_directory: Path) -> None:
    """The run is the demo's stored scores and explanations, copied under other candidate IDs."""
    run_directory = work_directory / "large_run"
    shutil.rmtree(run_directory, ignore_errors=True)
    audio_directory = _copy_sample_exam(candidate_count, work_directory / "large_run_exam")
    interp_scorer.score(audio_directory, out=run_directory, pass_total="60%")
    with open_store(run_directory) as store:
        replicate_responses(store, response_count)
    with open_store(run_directory) as store:
        export_seconds = _time_call(lambda: publish_results(store))
    click.echo(f"All exports: {export_seconds:.1f} s")
    file_sizes_mb = {
        name: (run_directory / name).stat().st_size / 1e6 for name in (REPORT_FILE, WORKBOOK_FILE)
    }
    for name, size_mb in file_sizes_mb.items():
        click.echo(f"{name}: {size_mb:.2f} MB")

    app_metrics = _measure_app(run_directory)
    write_results(
        "large_run",
        {"export_seconds": export_seconds, "file_size_mb": file_sizes_mb, "app": app_metrics},
    )


def replicate_responses(store: RunStore, response_count: int) -> None:
    """Replace the run's recordings with `response_count` copies, each with a stored score."""
    rng = np.random.default_rng(0)
    originals = [
        (record, replace(score, explanation=store.get_explanation(record)))
        for record, score in list(store.iter_scores())
    ]
    copies = []
    for index in range(response_count):
        copy_index, original_index = divmod(index, len(originals))
        record, score = originals[original_index]
        assert score.signal_quality
        # Without distinct audio fingerprints, every copy would be queued as duplicate audio.
        signal_quality = replace(
            score.signal_quality,
            audio_fingerprint=rng.integers(
                0, 30, len(score.signal_quality.audio_fingerprint)
            ).tolist(),
            speech_seconds=rng.uniform(4, 12),
        )
        if original_index == 0:  # the sample exam has nothing to review, and the app needs a queue
            score = replace(score, flags=(Flag.UNCLEAR_SPEECH,))
        key = record.key._replace(candidate=f"{copy_index:06}{record.key.candidate}")
        copies.append(
            ScoredResponse(
                replace(record, key=key, fingerprint=hash_values(index)),
                replace(score, signal_quality=signal_quality),
            )
        )
    metadata = store.get_metadata()
    assert metadata.input_path
    store.replace_plan(
        input_path=metadata.input_path,
        options=metadata.options,
        signature=store.get_signature(),
        training_hashes=store.get_training_hashes(),
        items=store.get_items().values(),
        roster=[],
        records=[copy.record for copy in copies],
    )
    store.add_scores(copies)


def _copy_sample_exam(candidate_count: int | None, directory: Path) -> Path:
    """Copy the items and the first candidates' recordings, and return the audio directory."""
    shutil.rmtree(directory, ignore_errors=True)
    audio_directory = directory / "audio"
    audio_directory.mkdir(parents=True)
    shutil.copy(SAMPLE_EXAM / "items.csv", directory)
    candidates = sorted({path.stem.split("_")[0] for path in (SAMPLE_EXAM / "audio").iterdir()})
    for candidate in candidates[:candidate_count]:
        for path in (SAMPLE_EXAM / "audio").glob(f"{candidate}_*"):
            shutil.copy(path, audio_directory)
    return audio_directory


def _measure_app(run_directory: Path) -> dict[str, object]:
    workspace = run_directory.with_name("large_run_workspace")
    command = [sys.executable, "-m", "interp_scorer", "app", str(workspace), "--no-browser"]
    start_time = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            client = AppClient(server.stdout.readline().split()[-1], run_directory)
            queue_page = client.send_request("review/")
            startup_seconds = time.perf_counter() - start_time
            click.echo(f"The app shows the queue after {startup_seconds:.1f} s")
            request_seconds = _time_requests(client, queue_page)
            memory_gb = psutil.Process(server.pid).memory_info().rss / 1e9
            click.echo(f"The app uses {memory_gb:.1f} GB")
        finally:
            server.kill()
    return {
        "startup_seconds": startup_seconds,
        "max_request_seconds": request_seconds,
        "memory_gb": memory_gb,
    }


def _time_requests(client: AppClient, queue_page: str) -> dict[str, float]:
    """Print and return the longest time of each kind of request."""
    versions = iter(dict.fromkeys(re.findall(r"/response/(\w+)", queue_page)))

    def save_mark() -> str:
        path = f"review/response/{next(versions)}/mark"
        return client.send_request(path, seen=0, mark=2, reason="-", examiner=EXAMINER)

    requests: dict[str, Callable[[], object]] = {
        "Saving a mark, and the next page": save_mark,
        "A response": lambda: client.send_request(f"review/response/{next(versions)}"),
        "Its audio": lambda: client.send_request(f"review/audio/{next(versions)}"),
    } | {name: partial(client.send_request, path) for name, path in PAGE_PATHS.items()}
    max_seconds = {}
    for name, request in requests.items():
        max_seconds[name] = max(_time_call(request) for _ in range(REPEAT_COUNT))
        click.echo(f"{name}: {max_seconds[name]:.2f} s, the slowest of {REPEAT_COUNT}")
    return max_seconds


def _time_call(function: Callable[[], object]) -> float:
    start_time = time.perf_counter()
    function()
    return time.perf_counter() - start_time


if __name__ == "__main__":
    main()
