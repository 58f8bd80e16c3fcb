"""Detect a missing, truncated or corrupt run database, and say how to recover from it."""

import math
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from interp_scorer.errors import InputError
from interp_scorer.messages import Message
from interp_scorer.storage.database import connect_database
from interp_scorer.storage.layout import BACKUP_FILE, DATABASE_FILE
from interp_scorer.storage.lease import LEASE_FILE, check_no_remote_writer
from interp_scorer.storage.migrations.schema import (
    FIRST_CHECKSUM_VERSION,
    FORMAT_VERSION,
    get_format_version,
)
from interp_scorer.storage.table_checksums import REVISION_KEY, find_changed_table, read_checksums

MIN_CACHED_FILE_BYTES = 2**20  # a smaller file is verified on every use, in a few milliseconds
# The primary result codes that say nothing about the contents of a file.
_ENVIRONMENT_ERROR_CODES = frozenset([
    sqlite3.SQLITE_BUSY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PERM, sqlite3.SQLITE_PROTOCOL, sqlite3.SQLITE_READONLY,
])  # fmt: skip
_READ_ERROR_CODES = (sqlite3.SQLITE_IOERR_READ, sqlite3.SQLITE_IOERR_CORRUPTFS)


class _Verification(NamedTuple):
    file_stamp: tuple[int, int]  # size and modification time
    monotonic_seconds: float


# The app opens the database for each request, and must not read all of it each time.
_verifications: dict[Path, _Verification] = {}


def verify_run(run_directory: Path, max_age_seconds: float = math.inf) -> None:
    """Raise `InputError` if the run's database is damaged, or in a newer format than ours.

    A verification by this process within `max_age_seconds` counts, unless something other than a
    run store has changed the file since.
    """
    path = run_directory / DATABASE_FILE
    has_writer = (run_directory / LEASE_FILE).exists()
    if _is_verified(path, max_age_seconds, has_writer):
        return
    if damage := find_run_damage(run_directory):
        check_no_remote_writer(run_directory)  # its partial write may look like damage from here
        raise InputError(t"{path} {damage}. {describe_remedy(run_directory)}")


@contextmanager
def report_damage(run_directory: Path) -> Iterator[None]:
    """If the block fails as it could on a damaged database, raise any damage instead."""
    try:
        yield
    except sqlite3.Error, OSError, LookupError, TypeError, ValueError:
        with suppress(sqlite3.Error, OSError):
            verify_run(run_directory, max_age_seconds=0)
        raise


def find_run_damage(run_directory: Path) -> str | None:
    """Return what is wrong with the run's database, as a predicate for its name, or None."""
    path = run_directory / DATABASE_FILE
    backup_revision = _read_revision(run_directory / BACKUP_FILE)  # first, as it commits last
    if damage := find_damage(path):
        return damage
    if backup_revision > _read_revision(path):
        _verifications.pop(path.absolute(), None)
        if not find_damage(run_directory / BACKUP_FILE):
            return Message(t"is older than its backup, so it lacks work that was saved")
    return None


def find_damage(path: Path, max_age_seconds: float = 0) -> str | None:
    """Return what is wrong with the database at `path`, as a predicate for its name, or None."""
    if _is_verified(path, max_age_seconds):
        return None
    _verifications.pop(path.absolute(), None)
    if not path.is_file():
        return Message(t"is missing")
    if not path.stat().st_size:
        return Message(t"is empty")
    verification = _Verification(_get_file_stamp(path), time.monotonic())
    try:
        with closing(connect_database(path, read_only=True)) as database:
            damage = _check_contents(database)
    except (sqlite3.Error, UnicodeDecodeError) as error:
        if getattr(error, "sqlite_errorcode", 0) in _READ_ERROR_CODES:
            return Message(t"cannot be read: its disk is failing or disconnected")
        if is_environment_error(error):
            raise
        return Message(t"is damaged: it is truncated or corrupt")
    if not damage:
        _verifications[path.absolute()] = verification
    return damage


def is_environment_error(error: Exception) -> bool:
    """Return whether SQLite failed because of the disk, a permission or a lock."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _ENVIRONMENT_ERROR_CODES


def record_write(path: Path) -> None:
    """Keep the verification of `path` valid after a write by this process."""
    if verification := _verifications.get(path.absolute()):
        _verifications[path.absolute()] = verification._replace(file_stamp=_get_file_stamp(path))


def describe_remedy(run_directory: Path, *, allow_backup: bool = True) -> str:
    if allow_backup and (run_directory / BACKUP_FILE).is_file():
        return Message(
            t'To restore it from the backup in that folder, run `recover("{run_directory}")`'
        )
    return Message(
        t"The run has no usable backup. Restore your own copy of {DATABASE_FILE}, or score the "
        t"exam again with another `out`, and enter this folder's examiner_marks.csv there with "
        t"`settle()`. Its reviews.csv lists any corrected transcripts"
    )


def _check_contents(database: sqlite3.Connection) -> str | None:
    format_version = get_format_version(database)
    if format_version > FORMAT_VERSION:
        return Message(
            t"was written by a newer interp-score: upgrade to open it. If not, it is damaged"
        )
    query = "SELECT count(*) FROM sqlite_master WHERE name = 'checksums'"
    has_checksums = bool(database.execute(query).fetchone()[0])
    if format_version < 1 or has_checksums != (format_version >= FIRST_CHECKSUM_VERSION):
        return Message(t"is damaged: its tables do not match its format version")
    if database.execute("PRAGMA integrity_check(1)").fetchall()[0][0] != "ok":
        return Message(t"is damaged: it fails SQLite's integrity check")
    if has_checksums and (table := find_changed_table(database, format_version)):
        return Message(t"is damaged: the table '{table}' does not match its checksum")
    if has_checksums and not isinstance(read_checksums(database).get(REVISION_KEY), int):
        return Message(t"is damaged: it has no revision number")
    return None


def _read_revision(path: Path) -> int:
    """Return -1 for a database that is unreadable or in a format without revisions."""
    with (
        suppress(sqlite3.Error, LookupError, TypeError, ValueError),
        closing(connect_database(path, read_only=True)) as database,
    ):
        return int(read_checksums(database)[REVISION_KEY])
    return -1


def _is_verified(path: Path, max_age_seconds: float, has_writer: bool = False) -> bool:
    verification = _verifications.get(path.absolute())
    if not verification or time.monotonic() - verification.monotonic_seconds >= max_age_seconds:
        return False
    size_bytes, _ = file_stamp = _get_file_stamp(path)
    is_unchanged = has_writer or file_stamp == verification.file_stamp
    return size_bytes >= MIN_CACHED_FILE_BYTES and is_unchanged


def _get_file_stamp(path: Path) -> tuple[int, int]:
    with suppress(FileNotFoundError):
        status = path.stat()
        return status.st_size, status.st_mtime_ns
    return 0, 0
