"""A lease that limits a run's writers to one host at a time.

SQLite's byte-range locks may not reach other hosts on a network share. The lease needs only the
exclusive creation of a file, and is taken on every file system, so no share has to be detected.
Processes on one host coordinate through that host's locks.
"""

import logging
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import unquote

from filelock import FileLock, LeaseSettingsMismatch, SoftFileLease, Timeout

from interp_scorer.errors import InputError
from interp_scorer.messages import Message

logger = logging.getLogger(__name__)

LEASE_FILE = "writer.lease"
LEASE_DURATION_SECONDS = 30
ACQUIRE_TIMEOUT_SECONDS = 0.5  # enough for another host to save a mark
LOCAL_TIMEOUT_SECONDS = 120


class WriterLease:
    """This host's exclusive right to write to `run_directory`."""

    def __init__(
        self, run_directory: Path, duration_seconds: float = LEASE_DURATION_SECONDS
    ) -> None:
        self._run_directory = run_directory
        self._lease = SoftFileLease(run_directory / LEASE_FILE, lease_duration=duration_seconds)
        # Held to acquire or release the lease, and for as long as a process shares another's.
        self._local_lock = FileLock(run_directory / ".lease.lock", timeout=LOCAL_TIMEOUT_SECONDS)
        self._token: str | None = None

    @contextmanager
    def hold_for_command(self) -> Iterator[None]:
        """Hold the lease. The caller has excluded every other command on this host."""
        with self._local_lock:
            if self._is_held_locally():  # so its holder was killed
                self._lease.force_break()
            self._acquire()
        try:
            yield
        finally:
            with self._local_lock:
                self._lease.release()

    @contextmanager
    def hold_for_change(self) -> Iterator[None]:
        """Hold the lease briefly, or share it with a command that is running on this host."""
        with self._local_lock:
            if self._is_held_locally():
                with suppress(Timeout):  # it succeeds only if the holder was killed
                    self._lease.acquire(timeout=0)
                self._token = self._read_token()
            else:
                self._acquire()
            try:
                yield
            finally:
                self._lease.release()

    def check_held(self) -> None:
        """Raise `InputError` if the lease was lost, as it can be while this host is suspended."""
        if self._read_token() != self._token:
            raise InputError(
                t"Another computer took over {self._run_directory}, or {LEASE_FILE} was deleted, "
                t"so this one stopped writing. Run the same command again"
            )

    def get_remote_host(self) -> str | None:
        """Return the name of the holder's host, unless there is no holder or it is this host."""
        host = self._read_host()
        return None if host == socket.gethostname() else host

    def is_expired(self) -> bool:
        """Clocks may differ between hosts, so this alone does not justify taking the lease."""
        with suppress(FileNotFoundError):
            modified_at = Path(self._lease.lock_file).stat().st_mtime
            return time.time() - modified_at > self._lease.lease_duration
        return False

    def create_in_use_error(self) -> InputError:
        host = self.get_remote_host() or Message(t"unknown")
        return InputError(
            t"The computer '{host}' is writing to {self._run_directory}, and two at once could "
            t"corrupt it. Try again when it has finished. If it has crashed, try again in a "
            t"minute, or delete {self._lease.lock_file}"
        )

    def _acquire(self) -> None:
        timeout_seconds = ACQUIRE_TIMEOUT_SECONDS
        if self.get_remote_host() and self.is_expired():
            # filelock takes over a lease once it has seen no renewal for the whole duration.
            timeout_seconds += 1.5 * self._lease.lease_duration
            logger.warning(
                Message(t"Waiting for the lease of '{self.get_remote_host()}' to expire")
            )
        was_ownerless = Path(self._lease.lock_file).exists() and not self._lease.owner
        try:
            self._lease.acquire(timeout=timeout_seconds)
        except (Timeout, LeaseSettingsMismatch) as error:
            if self._lease.owner or not was_ownerless:
                raise self.create_in_use_error() from error
            self._lease.force_break()  # a process was killed before it wrote its name
            self._lease.acquire(timeout=timeout_seconds)
        self._token = self._lease.token

    def _is_held_locally(self) -> bool:
        return self._read_host() == socket.gethostname()

    def _read_host(self) -> str | None:
        if not (owner := self._lease.owner):
            return None
        # filelock escapes a non-ASCII byte as ?xx, and appends the PID namespace of a container.
        return unquote(owner.hostname.partition("?pidns-")[0].replace("?", "%"))

    def _read_token(self) -> str | None:
        owner = self._lease.owner
        return owner.token if owner else None


def has_remote_writer(run_directory: Path) -> bool:
    """Return whether another host holds an unexpired lease on `run_directory`."""
    if not (run_directory / LEASE_FILE).exists():
        return False
    lease = WriterLease(run_directory)
    return bool(lease.get_remote_host()) and not lease.is_expired()


def check_no_remote_writer(run_directory: Path) -> None:
    if has_remote_writer(run_directory):
        raise WriterLease(run_directory).create_in_use_error()
