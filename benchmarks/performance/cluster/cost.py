"""The scheduler's and the client's CPU time per response, which bounds a cluster's throughput."""

import time
from dataclasses import replace

import click
import psutil

from benchmarks.performance.cluster.loopback import connect_client, start_loopback_cluster
from benchmarks.results import write_results
from interp_scorer.api.init import SAMPLE_EXAM
from interp_scorer.data.responses import Response, ResponseKey
from interp_scorer.execution.base import ScoringTask
from interp_scorer.execution.cluster import submit_tasks
from interp_scorer.io.item_sheet import read_item_sheet
from interp_scorer.storage.records import ResponseRecord

WORKER_COUNT = 2
RESULT_BYTES = 8000  # about the size of a score with its explanation and transcription


@click.command()
@click.option("--responses", "response_count", default=2000, show_default=True)
@click.option(
    "--kilobytes",
    "audio_kilobytes",
    default=320,
    show_default=True,
    help="Audio in each task. The default is 10 s of 16 kHz WAV.",
)
def main(response_count: int, audio_kilobytes: int) -> None:
    """Send tasks of a response's size to two workers that return at once."""
    item = next(iter(read_item_sheet(SAMPLE_EXAM / "items.csv")))
    template = ScoringTask(ResponseRecord(ResponseKey("", "", ""), ""), Response("", item))
    tasks = (replace(template, audio=bytes(1000 * audio_kilobytes)) for _ in range(response_count))
    with (
        start_loopback_cluster(WORKER_COUNT) as (directory, [scheduler, *_]),
        connect_client(directory) as client,
    ):
        client.wait_for_workers(WORKER_COUNT)
        processes = {"scheduler": psutil.Process(scheduler.pid), "client": psutil.Process()}
        start_cpu_seconds = {name: _get_cpu_seconds(process) for name, process in processes.items()}
        start_time = time.perf_counter()
        # Dask pickles a lambda by value, so the workers need not import this module.
        for _, future in submit_tasks(client, lambda *_: bytes(RESULT_BYTES), "", tasks):
            future.result()
        throughput = response_count / (time.perf_counter() - start_time)
        cpu_milliseconds = {
            name: 1000 * (_get_cpu_seconds(process) - start_cpu_seconds[name]) / response_count
            for name, process in processes.items()
        }

    click.echo(f"{throughput:.0f} responses per second")
    for name, milliseconds in cpu_milliseconds.items():
        click.echo(f"{name}: {milliseconds:.1f} ms of CPU per response")
    write_results(
        "cluster", {"responses_per_second": throughput, "cpu_ms_per_response": cpu_milliseconds}
    )


def _get_cpu_seconds(process: psutil.Process) -> float:
    cpu_times = process.cpu_times()
    return cpu_times.user + cpu_times.system


if __name__ == "__main__":
    main()
