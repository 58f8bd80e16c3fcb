"""Replacing a generated file without losing a user's edits to it."""

import itertools
import logging
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from interp_scorer.io.atomic import (
    get_staging_path,
    remove_path,
    sync_directory,
    sync_path,
    translate_write_errors,
)
from interp_scorer.io.checksums import SHORT_HASH_LENGTH, compute_sha256, hash_bytes, hash_file
from interp_scorer.messages import Message

logger = logging.getLogger(__name__)

BACKUP_INFIX = ".saved-"


def write_preserving_edits(
    path: Path, contents: bytes, is_generated: Callable[[str], bool] = lambda _: False
) -> None:
    """Write `contents` atomically through `install_file`. Raises `InputError`."""
    if hash_file(path) == hash_bytes(contents):
        return
    staging_path = get_staging_path(path)
    with translate_write_errors(path):
        try:
            staging_path.write_bytes(contents)
            sync_path(staging_path)
            install_file(staging_path, path, is_generated)
            sync_directory(path.parent)
        finally:
            remove_path(staging_path)


def install_file(staging_path: Path, path: Path, is_generated: Callable[[str], bool]) -> None:
    """Rename `staging_path` to `path`, first backing up a file there that may have been edited.

    `is_generated` returns whether a checksum is of a file that this program wrote. An identical
    file is not touched, so it may be open in another program.
    """
    if path.exists():
        checksum = read_checksum(path)
        if checksum == read_checksum(staging_path):
            return
        if not is_generated(checksum):
            backup_path = move_to_backup(path, path.parent)
            logger.warning(
                Message(t"{path} may have been edited, so it is kept as {backup_path.name}")
            )
    staging_path.replace(path)


def move_to_backup(path: Path, directory: Path) -> Path:
    """Rename `path` to an unused name in `directory`, such as a.saved-20270104-1a2b3c.csv."""
    stem = f"{path.stem}{BACKUP_INFIX}{datetime.now():%Y%m%d}-{read_checksum(path)[:6]}"
    stems = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    backup_paths = (directory / f"{stem}{path.suffix}" for stem in stems)
    return path.rename(next(backup for backup in backup_paths if not backup.exists()))


def read_checksum(path: Path) -> str:
    """Return what `hash_file` does, but raise `OSError` if `path` cannot be read."""
    return compute_sha256(path)[:SHORT_HASH_LENGTH]
