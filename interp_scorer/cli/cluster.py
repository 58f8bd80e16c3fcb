"""The `cluster` commands. Each imports Dask only when it runs."""

from contextlib import suppress
from pathlib import Path

import click

from interp_scorer.cli import display
from interp_scorer.cli.options import PATH, message_language_option
from interp_scorer.extras import require_extras
from interp_scorer.messages import Message

DEFAULT_SCHEDULER_PORT = 8786
PORT = click.IntRange(1, 65534)  # a worker also listens on the next port


@click.group()
def cluster() -> None:
    """Set up a cluster with mutual TLS, and start its processes."""


@cluster.command("init")
@click.argument("directory", type=PATH)
@click.option("--host", help="The scheduler's host name or IP address. Default: this machine's.")
@click.option("--port", type=PORT, default=DEFAULT_SCHEDULER_PORT, show_default=True)
@message_language_option
def init_cluster(directory: Path, host: str | None, port: int) -> None:
    """Write certificates, private keys and the Dask configuration to a new DIRECTORY."""
    require_extras("cluster", purpose=Message(t"Setting up a cluster"))
    from interp_scorer.execution.cluster_directory import create_cluster_directory

    address = create_cluster_directory(directory, host, port)
    display.print_text(
        t"Made a cluster for {address}. Copy {directory} to each machine, and keep it private:\n"
        t"whoever has it can run code on them. Then run:\n\n"
        t'  interp-score cluster scheduler "{directory}"   (on that host)\n'
        t'  interp-score cluster worker "{directory}"      (on each machine that scores)\n'
        t'  interp-score audio/ --cluster "{directory}"'
    )


@cluster.command("scheduler")
@click.argument("directory", type=PATH)
@message_language_option
def start_scheduler(directory: Path) -> None:
    """Run the scheduler until Ctrl-C. DIRECTORY is from `cluster init`."""
    require_extras("cluster", purpose=Message(t"Running a scheduler"))
    from interp_scorer.execution.cluster_servers import run_scheduler

    with suppress(KeyboardInterrupt):
        run_scheduler(directory)


@cluster.command("worker")
@click.argument("directory", type=PATH)
@click.argument("address", required=False)
@click.option(
    "--threads",
    "thread_count",
    type=click.IntRange(1),
    help="How many responses to score at a time. Default: one for each core, up to 16.",
)
@click.option("--port", type=PORT, help="Listen on this port and the next. Default: any.")
@message_language_option
def start_worker(
    directory: Path, address: str | None, thread_count: int | None, port: int | None
) -> None:
    """Run a worker until Ctrl-C. ADDRESS overrides the scheduler's address in DIRECTORY."""
    require_extras("cluster", purpose=Message(t"Running a worker"))
    from interp_scorer.execution.cluster_servers import run_worker

    with suppress(KeyboardInterrupt):
        run_worker(directory, address, thread_count, port)
