import signal
import socket
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from interp_scorer.webapp.access import LOOPBACK_ADDRESS, create_protected_app
from interp_scorer.webapp.server import serve_app


def test_interrupt_straight_after_a_request_closes_every_socket():
    connections = []

    def request_and_interrupt(url):
        connections.append(connection := HTTPConnection(urlsplit(url).netloc, timeout=5))
        connection.request("GET", "/")
        assert connection.getresponse().read()
        signal.default_int_handler(signal.SIGTERM, None)

    app = create_protected_app(__name__, "secret", 1000)
    with pytest.raises(KeyboardInterrupt):
        serve_app(app, "secret", 0, False, request_and_interrupt)
    with closing(connections[0]) as connection:
        assert connection.sock.recv(1) == b""
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection((LOOPBACK_ADDRESS, connection.port))
