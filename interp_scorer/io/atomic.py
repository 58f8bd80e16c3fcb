"""Atomic, durable writes: a reader sees the old state or the new one, even after a power loss."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from interp_scorer.errors import InputError
from interp_scorer.messages import Message, describe_cause

DISK_FULL_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def stage_path(path: Path) -> Iterator[Path]:
    """Yield a temporary sibling of `path`, and rename it to `path` if the block succeeds.

    The block creates a file or a directory there. A file replaces an existing one; a directory
    needs `path` not to exist. Callers must not stage one `path` concurrently.
    """
    staging_path = get_staging_path(path)
    remove_path(staging_path)  # a killed process may have left it
    try:
        yield staging_path
        sync_path(staging_path)
        staging_path.replace(path)
        sync_directory(path.parent)
    except OSError as error:
        if error.errno and error.filename in (None, str(staging_path)):
            error.filename = str(path)  # for messages: users do not know the staging path
        raise
    finally:
        remove_path(staging_path)


def get_staging_path(path: Path) -> Path:
    return path.with_name(f".{path.name}.part")


def write_atomically(path: Path, contents: bytes) -> None:
    with stage_path(path) as staging_path:
        staging_path.write_bytes(contents)


def sync_path(path: Path) -> None:
    """Flush a file, or a directory and its contents, to the storage device."""
    if path.is_dir():
        for child in path.iterdir():
            sync_path(child)
        sync_directory(path)
    else:
        with path.open("r+b") as file:  # Windows flushes only a writable handle
            os.fsync(file.fileno())


def sync_directory(directory: Path) -> None:
    """Flush the entries of `directory`. Windows and some network file systems cannot."""
    with suppress(OSError):
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def remove_path(path: Path) -> None:
    """Remove a file or a directory tree, if it exists."""
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def translate_write_errors(path: Path) -> Iterator[None]:
    """Raise an `OSError` in the block as an `InputError` that names `path` and the remedy."""
    try:
        yield
    except OSError as error:
        raise InputError(describe_write_error(path, error)) from error


def describe_write_error(path: Path, error: OSError) -> str:
    if error.errno in DISK_FULL_ERRNOS:
        remedy = Message(t"Free some disk space, then run the same command again")
    elif isinstance(error, PermissionError):  # which a Windows sharing violation also raises
        remedy = Message(
            t"Close it if it is open in Excel or another program, check that it is not read-only, "
            t"then run the same command again"
        )
    else:
        remedy = Message(t"Check the path and the drive, then run the same command again")
    return Message(t"Cannot write {path}: {describe_cause(error)}. {remedy}")
