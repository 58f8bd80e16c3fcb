"""A cluster with mutual TLS on the loopback interface, started as in docs/scaling.md."""

import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import distributed

from interp_scorer.execution.cluster_directory import (
    create_cluster_directory,
    load_cluster_directory,
)

LOOPBACK_HOST = "127.0.0.1"
STARTUP_TIMEOUT_SECONDS = 60
CLUSTER_SCRIPT = "from interp_scorer.cli.cluster import cluster; cluster()"  # interp-score cluster

Process = subprocess.Popen[bytes]


@contextmanager
def start_loopback_cluster(worker_count: int) -> Iterator[tuple[Path, list[Process]]]:
    """Yield the cluster directory and the processes, scheduler first. Kills them on exit.

    The processes may still be starting.
    """
    with ExitStack() as stack:
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        create_cluster_directory(directory, LOOPBACK_HOST, _find_free_port())

        def start_process(role: str, *options: str) -> Process:
            command = [sys.executable, "-c", CLUSTER_SCRIPT, role, str(directory)]
            process = subprocess.Popen([*command, *options], stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        scheduler = start_process("scheduler")
        workers = [start_process("worker", "--threads", "1") for _ in range(worker_count)]
        yield directory, [scheduler, *workers]


def connect_client(directory: Path) -> distributed.Client:
    """Return a client of the cluster in `directory`, once its scheduler has started."""
    address, security = load_cluster_directory(directory, "client")
    return distributed.Client(address, security=security, timeout=STARTUP_TIMEOUT_SECONDS)


def _find_free_port() -> int:
    with socket.create_server((LOOPBACK_HOST, 0)) as server:
        return server.getsockname()[1]
