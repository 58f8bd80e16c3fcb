"""Serve the exam office's app with fake models: in a thread, or as `python -m` with a directory."""

import queue
import sys
import threading
from contextlib import closing, contextmanager
from pathlib import Path

from interp_scorer.office.app import create_office_app
from interp_scorer.office.context import Office
from interp_scorer.office.reviews import ReviewRegistry
from interp_scorer.office.workspace import Workspace
from interp_scorer.webapp.server import serve_app

TOKEN = "secret"


def create_stalling_executor():
    """Return an executor that scores two responses, and then never finishes another."""
    from tests.fakes import create_fake_executor

    executor = create_fake_executor()
    run_tasks = executor.run_tasks

    def run_two_tasks(tasks):
        yield from run_tasks([next(tasks), next(tasks)])
        threading.Event().wait()

    executor.run_tasks = run_two_tasks
    return executor


def serve_office(office, on_ready):
    with closing(office):
        app = create_office_app(office, TOKEN)
        serve_app(app, TOKEN, 0, False, on_ready, office.quit_requested.is_set)


@contextmanager
def serve_in_thread(office):
    """Yield the start-up URL."""
    urls = queue.Queue()
    thread = threading.Thread(target=serve_office, args=[office, urls.put])
    thread.start()
    try:
        yield urls.get(timeout=30)
    finally:
        office.quit_requested.set()
        thread.join()


if __name__ == "__main__":
    from tests import office_server  # a worker cannot unpickle a function of `__main__`

    workspace, reviews = Workspace(Path(sys.argv[1])), ReviewRegistry(TOKEN, "Wu")
    office = Office(workspace, reviews, executor_factory=office_server.create_stalling_executor)
    serve_office(office, lambda url: print(url, flush=True))
