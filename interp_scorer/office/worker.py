"""Running one task, and reporting its progress, log and result as events."""

import logging
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from interp_scorer.errors import InputError, InterpScoreError
from interp_scorer.messages import Message, get_error_message, get_record_message

HEARTBEAT_INTERVAL_SECONDS = 0.25


@dataclass(frozen=True)
class Progress:
    stage: str
    completed_count: int = 0
    total_count: int = 0  # 0 if the amount of work is unknown

    def follows(self, earlier: Progress) -> bool:
        """Return whether this continues the count of `earlier`."""
        is_same_stage = (self.stage, self.total_count) == (earlier.stage, earlier.total_count)
        return is_same_stage and self.completed_count >= earlier.completed_count


@dataclass(frozen=True)
class LogEntry:
    message: str
    is_warning: bool


@dataclass(frozen=True)
class JobResult:
    messages: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()  # why the job failed
    files: tuple[Path, ...] = ()  # for the user to download

    @classmethod
    def from_error(cls, error: Exception) -> JobResult:
        if isinstance(error, InputError):
            return cls(problems=error.problems)
        if isinstance(error, InterpScoreError | OSError):
            return cls(problems=(get_error_message(error),))
        return cls(problems=(Message(t"An unexpected error occurred: {error!r}"),))


type Event = Progress | LogEntry | JobResult | None  # None is a heartbeat
type ProgressReporter = Callable[[Progress], None]
type Task = Callable[[ProgressReporter], JobResult]


class _EventHandler(logging.Handler):
    def __init__(self, send_event: Callable[[Event], None], thread_id: int | None) -> None:
        super().__init__()
        self._send_event, self._thread_id = send_event, thread_id

    def emit(self, record: logging.LogRecord) -> None:
        if self._thread_id in (None, record.thread):
            is_warning = record.levelno >= logging.WARNING
            self._send_event(LogEntry(get_record_message(record), is_warning))


def run_task(task: Task, send_event: Callable[[Event], None], thread_id: int | None = None) -> None:
    """Send the events of `task`, ending with its `JobResult`.

    With `thread_id`, only that thread's log messages are sent.
    """
    logger, handler = logging.getLogger("interp_scorer"), _EventHandler(send_event, thread_id)
    if not logger.isEnabledFor(logging.INFO):
        logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        result = task(send_event)
    except Exception as error:
        if not isinstance(error, InterpScoreError):
            traceback.print_exc()
        result = JobResult.from_error(error)
    finally:
        logger.removeHandler(handler)
    send_event(result)


def main() -> None:
    """Run the task that is pickled on standard input, and pickle its events to standard output."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the app stops this process
    os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    pipe, lock = os.fdopen(os.dup(sys.stdout.fileno()), "wb"), threading.Lock()
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a library's output must not corrupt events

    def send_event(event: Event) -> None:
        try:
            with lock:
                pipe.write(pickle.dumps(event))
                pipe.flush()
        except OSError:  # the app was killed, and this process must release the run's lock
            os._exit(1)

    def send_heartbeats() -> None:
        while True:
            send_event(None)
            time.sleep(HEARTBEAT_INTERVAL_SECONDS)

    threading.Thread(target=send_heartbeats, daemon=True).start()
    run_task(pickle.load(sys.stdin.buffer), send_event)
    os._exit(0)
