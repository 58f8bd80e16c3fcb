"""Filling a new or empty directory as a transaction, so that an interrupted command can repeat.

The directory itself is never renamed, since it may be the working directory or a mount point.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from interp_scorer.errors import InputError
from interp_scorer.io.atomic import (
    get_staging_path,
    remove_path,
    sync_directory,
    sync_path,
    translate_write_errors,
    write_atomically,
)
from interp_scorer.io.checksums import hash_file
from interp_scorer.io.edited_files import read_checksum

STAGING_DIRECTORY = ".interp-score-new.part"
JOURNAL_FILE = ".interp-score-new.json"  # the checksum of each file, while they are being moved


@contextmanager
def stage_new_directory(directory: Path, mode: int = 0o777) -> Iterator[Path]:
    """Yield a staging directory, and move its contents to `directory` if the block succeeds.

    `mode` is that of the directories created. Raises `InputError` if `directory` is not empty or
    cannot be written.
    """
    roll_back_new_directory(directory)
    staging_directory = directory / STAGING_DIRECTORY
    with translate_write_errors(directory):
        existed = directory.exists()
        if existed and (directory.is_file() or any(directory.iterdir())):
            raise InputError(t"{directory} is not empty. Name a new folder")
        directory.mkdir(mode, parents=True, exist_ok=True)
        try:
            staging_directory.mkdir(mode)
            yield staging_directory
            _commit_files(staging_directory, directory)
        except BaseException:
            with suppress(InputError, OSError):  # the first error is the one to report
                roll_back_new_directory(directory)
                if not existed:
                    directory.rmdir()
            raise


def roll_back_new_directory(directory: Path) -> None:
    """Remove what an interrupted `stage_new_directory` wrote, except files that have changed."""
    if not directory.is_dir():
        return
    journal_path = directory / JOURNAL_FILE
    with translate_write_errors(directory):
        if journal_path.exists():
            _remove_journaled_files(directory, journal_path)
        for path in (directory / STAGING_DIRECTORY, get_staging_path(journal_path), journal_path):
            if path.exists():
                remove_path(path)


def _commit_files(staging_directory: Path, directory: Path) -> None:
    sync_path(staging_directory)
    checksums = {
        path.relative_to(staging_directory).as_posix(): read_checksum(path)
        for path in staging_directory.rglob("*")
        if path.is_file()
    }
    write_atomically(directory / JOURNAL_FILE, json.dumps(checksums).encode())
    for path in sorted(staging_directory.iterdir()):
        path.rename(directory / path.name)
    staging_directory.rmdir()
    sync_directory(directory)
    (directory / JOURNAL_FILE).unlink()
    sync_directory(directory)  # a journal that reappeared would roll back a finished directory


def _remove_journaled_files(directory: Path, journal_path: Path) -> None:
    try:
        checksums = dict(json.loads(journal_path.read_bytes()))
    except ValueError, TypeError:
        return
    for path in sorted(directory.rglob("*"), reverse=True):  # children before their parent
        name = path.relative_to(directory).as_posix()
        if name in checksums and hash_file(path) == checksums[name]:
            path.unlink()
        elif any(file_name.startswith(f"{name}/") for file_name in checksums):
            with suppress(OSError):  # a user has added files to it
                path.rmdir()
