"""TLS sockets on which one connection's failure cannot close the others.

CPython leaves a system error, such as EPIPE, in OpenSSL's per-thread error queue, and reports it
again for any other socket of the thread: https://github.com/python/cpython/issues/148594. A
scheduler would then drop its client and workers whenever one peer disconnected abruptly.
"""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from distributed.security import Security


class IsolatedSslSocket(ssl.SSLSocket):
    """Leaves the error queue empty. `recv` and `recv_into` call `read`."""

    def read(self, *args: Any, **kwargs: Any) -> bytes:
        with _clear_queue_on_system_error():
            return super().read(*args, **kwargs)

    def send(self, *args: Any, **kwargs: Any) -> int:
        with _clear_queue_on_system_error():
            return super().send(*args, **kwargs)

    def do_handshake(self, block: bool = False) -> None:
        try:
            super().do_handshake(block)
        finally:  # a handshake can succeed although a write of its session tickets failed
            _clear_error_queue()


class ClusterSecurity(Security):
    """Dask's security settings, with contexts that create an `IsolatedSslSocket`."""

    def get_connection_args(self, role: str) -> dict[str, Any]:
        return _set_socket_class(super().get_connection_args(role))

    def get_listen_args(self, role: str) -> dict[str, Any]:
        return _set_socket_class(super().get_listen_args(role))


def _set_socket_class(arguments: dict[str, Any]) -> dict[str, Any]:
    if context := arguments["ssl_context"]:
        context.sslsocket_class = IsolatedSslSocket
    return arguments


@contextmanager
def _clear_queue_on_system_error() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if not isinstance(error, ssl.SSLError):  # CPython clears the queue for those
            _clear_error_queue()
        raise


def _clear_error_queue() -> None:
    """The ssl module has no `ERR_clear_error`, but calls it when it rejects a cipher list."""
    with suppress(ssl.SSLError):
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).set_ciphers("")
