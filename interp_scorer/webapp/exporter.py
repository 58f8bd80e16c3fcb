"""Keep a run's result files up to date from a background thread, so that saving never waits."""

import logging
import threading
from pathlib import Path

from interp_scorer.errors import InputError
from interp_scorer.messages import Message, get_error_message
from interp_scorer.publishing import publish_results
from interp_scorer.storage.reader import open_reader
from interp_scorer.storage.store import open_store

logger = logging.getLogger(__name__)

# The delay before an export grows with the run, so that a large run is not exported continuously.
DELAY_SECONDS_PER_RESPONSE = 0.002
RETRY_DELAY_SECONDS = 10
PAUSED_DELAY_SECONDS = 0.5

_export_locks: dict[Path, threading.Lock] = {}


def get_export_lock(run_directory: Path) -> threading.Lock:
    """Return the lock that pauses this process's background exports of a run while it is held."""
    return _export_locks.setdefault(run_directory.resolve(), threading.Lock())


class BackgroundExporter:
    """`error_message` says why the last export failed, and is empty if it succeeded."""

    def __init__(self, run_directory: Path) -> None:
        self.error_message = ""
        self._run_directory = run_directory
        self._export_lock = get_export_lock(run_directory)
        self._delay_seconds = 0.0
        self._export_requested = threading.Event()
        self._stop_requested = threading.Event()
        self._thread = threading.Thread(target=self._process_requests, daemon=True)

    def start(self) -> None:
        """Export first, since the previous process may have been killed before it exported."""
        self._export_if_outdated()
        self._thread.start()

    def request_export(self) -> None:
        self._export_requested.set()

    def stop(self) -> None:
        """Join the thread, and export any remaining changes."""
        self._stop_requested.set()
        self._export_requested.set()
        self._thread.join()
        self._export_if_outdated()
        if self.error_message:
            logger.warning(Message(t"The exports are not up to date. {self.error_message}"))

    def _process_requests(self) -> None:
        while self._export_requested.wait() and not self._stop_requested.wait(self._delay_seconds):
            self._export_requested.clear()
            if not self._stop_requested.is_set():
                self._export_if_outdated()
            if self._stop_requested.is_set():  # `clear` may have discarded the signal from `stop`
                return

    def _export_if_outdated(self) -> None:
        if not self._export_lock.acquire(blocking=False):
            self._delay_seconds = max(self._delay_seconds, PAUSED_DELAY_SECONDS)
            self._export_requested.set()
            return
        try:
            with open_reader(self._run_directory) as reader:
                is_finalized = bool(reader.get_metadata().finalized_at)
                needs_export = not is_finalized and not reader.are_exports_current()
                self._delay_seconds = DELAY_SECONDS_PER_RESPONSE * reader.count_records()
            if needs_export:
                with open_store(self._run_directory) as store:
                    publish_results(store)
            self.error_message = ""
        except (InputError, OSError) as error:
            self.error_message = get_error_message(error)
            self._delay_seconds = max(self._delay_seconds, RETRY_DELAY_SECONDS)
            self._export_requested.set()
        finally:
            self._export_lock.release()
