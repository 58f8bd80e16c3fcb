"""The transport policy: a cluster's connections use mutual TLS, or stay on loopback.

Dask's TLS contexts always verify the peer's certificate, so a TLS scheme implies mutual TLS.
"""

import ipaddress
import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import dask
from distributed.comm.addressing import parse_address, parse_host_port

from interp_scorer.errors import InputError, format_truncated_list
from interp_scorer.execution.cluster_directory import ClusterConnection, load_cluster_directory
from interp_scorer.execution.cluster_tls import ClusterSecurity
from interp_scorer.messages import Message

logger = logging.getLogger(__name__)

TLS_SCHEMES = ("tls", "wss")
SETUP_ADVICE = Message(t"Run `interp-score cluster init FOLDER`, and give that folder as `cluster`")


def resolve_connection(cluster: str) -> ClusterConnection:
    """Return the client's settings for a cluster directory or an address, without connecting.

    An address takes its credentials from Dask's configuration. Raises `InputError` if the
    connection would be insecure.
    """
    if "://" not in cluster and Path(cluster).is_dir():
        connection = load_cluster_directory(Path(cluster), "client")
    else:
        connection = ClusterConnection(cluster, ClusterSecurity())
    try:
        parse_host_port(connection.address)
    except ValueError as error:
        raise InputError(
            t"Cannot reach a Dask scheduler at {connection.address}: `cluster` must be a cluster "
            t"folder that exists, or an address such as tls://HOST:8786"
        ) from error
    check_addresses([connection.address])
    tls = connection.security.get_tls_config_for_role("client")
    if uses_tls(connection.address) and not (tls["ca_file"] and tls["cert"]):
        raise InputError(
            t"{cluster} needs a client certificate, and Dask's configuration has none. "
            t"{SETUP_ADVICE}"
        )
    return connection


def check_addresses(addresses: Iterable[str]) -> None:
    """Raise `InputError` if any of `addresses` is neither TLS nor loopback."""
    insecure_addresses = {
        address
        for address in addresses
        if not uses_tls(address) and not is_loopback(parse_host_port(address, 0)[0])
    }
    if insecure_addresses:
        raise InputError(
            t"The cluster uses {format_truncated_list(sorted(insecure_addresses))} without TLS, so "
            t"others on the network could read the recordings and run code. Only loopback "
            t"addresses, such as 127.0.0.1, are exempt. {SETUP_ADVICE}"
        )


def check_listeners(client: Any) -> None:
    """Apply `check_addresses` to every listener of the scheduler and its workers.

    A client that connects over loopback may reach a process that listens on every interface.
    """
    addresses, public_http_ports = client.run_on_scheduler(_inspect_scheduler)
    check_addresses([*addresses, *client.nthreads()])
    for worker_addresses in client.run(_get_worker_addresses, on_error="ignore").values():
        check_addresses(worker_addresses)
    for port in public_http_ports:
        logger.warning(
            Message(
                t"The scheduler serves its logs and status over HTTP on port {port}, with no "
                t"password. Close that port, or start it with `interp-score cluster scheduler`"
            )
        )


def uses_tls(address: str) -> bool:
    """An address without a scheme has the default scheme of Dask's configuration."""
    return parse_address(address)[0] in TLS_SCHEMES


def is_loopback(host: str) -> bool:
    """No name is resolved, since it could resolve differently when Dask connects."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _inspect_scheduler(dask_scheduler: Any) -> tuple[list[str], list[int]]:
    """Return its listeners' addresses, and its HTTP port if that serves routes off loopback."""
    http_server = dask_scheduler.http_server
    has_routes = bool(dask.config.get("distributed.scheduler.http.routes"))
    ports = [http_server.port] if has_routes and not is_loopback(http_server.address) else []
    return [listener.listen_address for listener in dask_scheduler.listeners], ports


def _get_worker_addresses(dask_worker: Any) -> list[str]:
    return [listener.listen_address for listener in dask_worker.listeners]
