"""Run a command in a child process that stops after each write to a directory tree.

Linux's directory notification (dnotify) sends the child SIGSTOP from within the system call, so a
write point can be between two pages of one SQLite commit.
"""

import fcntl
import itertools
import os
import signal
import sys
import traceback
import warnings
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NoReturn

from interp_scorer.cli.main import main

TIMEOUT_SECONDS = 120
WRITE_EVENTS = fcntl.DN_CREATE | fcntl.DN_MODIFY | fcntl.DN_RENAME | fcntl.DN_DELETE


class ChildProcess:
    """A fork that runs the command line `arguments`, in a new interpreter if `use_exec` is set."""

    def __init__(self, arguments: Sequence[str], directory: Path, use_exec: bool) -> None:
        self._directory = directory
        read_descriptor, write_descriptor = os.pipe()
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # idle threads
            self.process_id = os.fork()
        if not self.process_id:
            _run_command(arguments, write_descriptor, use_exec)
        os.close(write_descriptor)
        self.output = os.fdopen(read_descriptor, encoding="utf-8", errors="replace")

    def stop_at_writes(self, should_inject: Callable[[int], bool]) -> bool:
        """Leave the child stopped at the first write point whose index `should_inject` accepts.

        Point 0 is before the command starts. Returns False if the child exits first.
        """
        with closing(self._iter_write_points()) as indices:
            return any(map(should_inject, indices))

    def send_signal(self, signal_number: int) -> None:
        os.kill(self.process_id, signal_number)

    def wait_for_exit(self) -> int:
        """Return the exit code, which is negative for a signal."""
        self.output.close()
        return os.waitstatus_to_exitcode(os.waitpid(self.process_id, 0)[1])

    def _iter_write_points(self) -> Generator[int]:
        descriptors: list[int] = []
        try:
            for index in itertools.count():
                # WNOWAIT reserves the process ID until `wait_for_exit`.
                status = os.waitid(os.P_PID, self.process_id, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
                if not status or status.si_code != os.CLD_STOPPED:
                    return
                yield index
                _close_all(descriptors)
                descriptors += (self._watch_directory(path) for path, *_ in self._directory.walk())
                self.send_signal(signal.SIGCONT)
        finally:
            _close_all(descriptors)

    def _watch_directory(self, path: Path) -> int:
        descriptor = os.open(path, os.O_RDONLY)
        fcntl.fcntl(descriptor, fcntl.F_SETOWN, self.process_id)
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGSTOP)
        fcntl.fcntl(descriptor, fcntl.F_NOTIFY, WRITE_EVENTS)
        return descriptor


def _close_all(descriptors: list[int]) -> None:
    while descriptors:
        os.close(descriptors.pop())


def _run_command(arguments: Sequence[str], output_descriptor: int, use_exec: bool) -> NoReturn:
    exit_code = 1
    try:
        os.dup2(output_descriptor, 1)
        os.dup2(output_descriptor, 2)
        sys.stdout = sys.stderr = os.fdopen(1, "w", buffering=1, encoding="utf-8")
        signal.raise_signal(signal.SIGSTOP)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(TIMEOUT_SECONDS)
        if use_exec:
            os.execv(sys.executable, [sys.executable, "-m", "interp_scorer", *arguments])
        main(arguments, prog_name="interp-score")
    except SystemExit as error:
        exit_code = int(error.code or 0)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(exit_code)
