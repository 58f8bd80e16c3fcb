"""A Dask scheduler and worker that accept only mutual TLS, and serve nothing over HTTP."""

import asyncio
import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import dask
import distributed
from distributed.comm.addressing import parse_host_port, unparse_host_port
from distributed.config import get_loop_factory

from interp_scorer.errors import InputError
from interp_scorer.execution.cluster_directory import load_cluster_directory
from interp_scorer.execution.cluster_security import is_loopback
from interp_scorer.messages import Message
from interp_scorer.parallel import count_available_cores

logger = logging.getLogger(__name__)

DEFAULT_SCHEDULER_PORT = 8786
# Dask always starts an HTTP server, which has no authentication and which TLS does not cover.
HTTP_OPTIONS = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
HTTP_CONFIG: dict[str, list[str]] = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}


def run_scheduler(directory: Path) -> None:
    """Serve until interrupted, on every interface unless the cluster's host is loopback."""
    address, security = load_cluster_directory(directory, "scheduler")
    host, port = _parse_scheduler_address(address)
    create_scheduler = partial(
        distributed.Scheduler,
        protocol="tls",
        host=unparse_host_port(host) if is_loopback(host) else None,
        port=port,
        security=security,
        **HTTP_OPTIONS,
    )
    _run_server(
        create_scheduler,
        Message(t"Cannot start a scheduler on port {port}"),
        Message(t"Check that none is running already"),
    )


def run_worker(
    directory: Path, address: str | None, thread_count: int | None, port: int | None
) -> None:
    """Serve until interrupted, restarting the worker process if it dies.

    `address` overrides the scheduler's address in `directory`. The worker listens on `port` and
    its supervisor on the next, by default on any.
    """
    connection = load_cluster_directory(directory, "worker")
    address = f"tls://{unparse_host_port(*_parse_scheduler_address(address or connection.address))}"
    create_nanny = partial(
        distributed.Nanny,
        address,
        protocol="tls",
        nthreads=thread_count or count_available_cores(),
        memory_limit=1.0,  # all of it: the default is in proportion to `nthreads`
        worker_port=port or 0,
        port=port + 1 if port else 0,
        security=connection.security,
        **HTTP_OPTIONS,
    )
    _run_server(
        create_nanny,
        Message(t"Cannot join the scheduler at {address}"),
        Message(
            t"Check that it is running, with a copy of {directory}, and that no firewall blocks it"
        ),
    )


def _parse_scheduler_address(address: str) -> tuple[str, int]:
    try:
        if "://" in address and not address.startswith("tls://"):
            raise ValueError("the scheme is not tls")
        return parse_host_port(address, DEFAULT_SCHEDULER_PORT)
    except ValueError as error:
        raise InputError(
            t"The scheduler's address must be like tls://HOST:8786, got '{address}'"
        ) from error


def _run_server(create_server: Callable[[], Any], failure: str, remedy: str) -> None:
    async def serve_until_closed() -> None:
        async with create_server() as server:
            logger.info(Message(t"Listening at {server.address}. Press Ctrl-C to stop"))
            await server.finished()

    try:
        with dask.config.set(HTTP_CONFIG):
            asyncio.run(serve_until_closed(), loop_factory=get_loop_factory())
    except (OSError, RuntimeError) as error:  # Dask wraps a start-up error in RuntimeError
        raise InputError(t"{failure}: {error.__cause__ or error}. {remedy}") from error
