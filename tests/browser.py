"""Helpers for the tests that drive Chromium."""

import threading
import time
from contextlib import contextmanager

from werkzeug.serving import make_server

from interp_scorer.webapp.app import create_app

PLAYBACK_TIMEOUT_SECONDS = 10


@contextmanager
def serve_review(service, examiner):
    """Serve the review app from a thread, and yield its start-up URL."""
    server = make_server("127.0.0.1", 0, create_app(service, "secret", examiner, False), True)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}/?token=secret"
    finally:
        server.shutdown()
        server.server_close()


def press_key(page, key):
    page.wait_for_load_state()
    page.keyboard.press(key)


def wait_for_playback(page):
    """Poll from Python, since the Content-Security-Policy blocks `page.wait_for_function`."""
    deadline = time.monotonic() + PLAYBACK_TIMEOUT_SECONDS
    while not page.locator("#audio").evaluate("audio => audio.currentTime > 0.3"):
        assert time.monotonic() < deadline, "the audio did not play"
        page.wait_for_timeout(100)
