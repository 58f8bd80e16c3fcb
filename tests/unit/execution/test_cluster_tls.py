import socket
import ssl
from contextlib import suppress

import pytest

from interp_scorer.execution.cluster_directory import (
    create_cluster_directory,
    load_cluster_directory,
)


def connect_socket_pair(directory):
    """Return the scheduler's and a worker's non-blocking TLS sockets, after their handshake."""
    listen_args = load_cluster_directory(directory, "scheduler").security.get_listen_args
    connection_args = load_cluster_directory(directory, "worker").security.get_connection_args
    contexts = listen_args("scheduler")["ssl_context"], connection_args("worker")["ssl_context"]
    server, client = (
        context.wrap_socket(endpoint, server_side=is_server, do_handshake_on_connect=False)
        for context, endpoint, is_server in zip(
            contexts, socket.socketpair(), (True, False), strict=True
        )
    )
    for endpoint in [client, server] * 2:
        endpoint.setblocking(False)
        with suppress(ssl.SSLWantReadError):
            endpoint.do_handshake()
    return server, client


@pytest.mark.parametrize(("method", "argument"), [("send", b"data"), ("recv", 1)])
def test_abrupt_disconnection_does_not_fail_another_connection(tmp_path, method, argument):
    create_cluster_directory(tmp_path, "localhost", 9000)
    healthy_server, healthy_client = connect_socket_pair(tmp_path)
    broken_server, broken_client = connect_socket_pair(tmp_path)
    with healthy_server, healthy_client, broken_server:
        broken_client.close()
        with suppress(OSError):
            getattr(broken_server, method)(argument)
        with pytest.raises(ssl.SSLWantReadError):
            healthy_server.recv(1)
