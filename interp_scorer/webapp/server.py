"""Serve an app on the loopback interface."""

import threading
import time
import webbrowser
from collections.abc import Callable
from functools import partial
from typing import Any

import waitress
from flask import Flask
from waitress import wasyncore

from interp_scorer.errors import InputError
from interp_scorer.webapp.access import LOOPBACK_ADDRESS

SERVER_THREAD_COUNT = 8
POLL_INTERVAL_SECONDS = 0.1
SHUTDOWN_TIMEOUT_SECONDS = 5


def serve_app(
    app: Flask,
    token: str,
    port: int,
    browser: bool,
    on_ready: Callable[[str], object],
    should_stop: Callable[[], bool] = lambda: False,
) -> None:
    """Serve `app` until `should_stop` returns True, or until `KeyboardInterrupt`.

    The server has its own thread. An interrupt in its event loop could leave a lock held, or be
    discarded by a finalizer, and the process would then never exit.
    """
    socket_map: dict[int, Any] = {}
    server = _create_server(app, port, socket_map)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        url = f"http://{LOOPBACK_ADDRESS}:{server.effective_port}/?token={token}"
        on_ready(url)
        if browser:
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        while thread.is_alive() and not should_stop():
            time.sleep(POLL_INTERVAL_SECONDS)
    finally:
        server.task_dispatcher.shutdown(timeout=SHUTDOWN_TIMEOUT_SECONDS)  # finishes requests
        server.trigger.pull_trigger(partial(wasyncore.close_all, socket_map))
        thread.join(SHUTDOWN_TIMEOUT_SECONDS)


def _create_server(app: Flask, port: int, socket_map: dict[int, Any]) -> Any:
    try:
        return waitress.create_server(
            app,
            socket_map,
            host=LOOPBACK_ADDRESS,
            port=port,
            threads=SERVER_THREAD_COUNT,
            # Up to this size, the app refuses a large request itself, in the user's language.
            max_request_body_size=2 * app.config["MAX_CONTENT_LENGTH"],
        )
    except (OSError, ValueError) as error:
        raise InputError(t"Cannot listen on port {port}: {error}. Leave out `port`") from error
