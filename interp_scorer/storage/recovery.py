"""Restore a run's database from its backup."""

import os
import sqlite3
import stat
from contextlib import closing
from datetime import datetime
from itertools import count
from pathlib import Path

from interp_scorer.errors import InputError
from interp_scorer.io.atomic import stage_path
from interp_scorer.messages import Message
from interp_scorer.storage.backup import copy_database
from interp_scorer.storage.database import connect_database
from interp_scorer.storage.layout import (
    BACKUP_FILE,
    DATABASE_FILE,
    check_run_directory,
    get_journal_path,
)
from interp_scorer.storage.reader import RunReader
from interp_scorer.storage.store import lock_run_directory
from interp_scorer.storage.verification import describe_remedy, find_damage, find_run_damage


def restore_database(run_directory: Path) -> bool:
    """Replace a damaged database with its backup, and return whether it was damaged.

    The damaged file is renamed to `run.damaged-<time>.sqlite`. Raises `InputError`, and changes
    nothing, if the backup is damaged too.
    """
    check_run_directory(run_directory)
    path, backup_path = run_directory / DATABASE_FILE, run_directory / BACKUP_FILE
    with lock_run_directory(run_directory):
        if not (damage := find_run_damage(run_directory) or _find_header_damage(path)):
            return False
        if backup_damage := find_damage(backup_path):
            remedy = describe_remedy(run_directory, allow_backup=False)
            raise InputError(t"{path} {damage}, and {backup_path} {backup_damage}. {remedy}")
        with closing(connect_database(backup_path, read_only=True)) as backup:
            is_finalized = bool(RunReader(backup, run_directory).get_metadata().finalized_at)
        with stage_path(path) as staging_path:
            copy_database(backup_path, staging_path)
            _rename_damaged_files(path)
        if is_finalized:
            path.chmod(path.stat().st_mode & ~(stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH))
    return True


def _find_header_damage(path: Path) -> str | None:
    """A corrupt write version in the header leaves a database readable, but not writable."""
    with closing(connect_database(path)) as database:
        try:
            database.execute("BEGIN IMMEDIATE")
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_READONLY and os.access(path, os.W_OK):
                return Message(t"is damaged: its header forbids writing")
    return None


def _rename_damaged_files(path: Path) -> None:
    """Rename the database and its journal, which SQLite would apply to the restored file."""
    stem = f"{path.stem}.damaged-{datetime.now():%Y%m%d-%H%M%S}"
    paths = (path.with_stem(f"{stem}-{index}" if index else stem) for index in count())
    new_path = next(new_path for new_path in paths if not new_path.exists())
    for source, target in (get_journal_path(path), get_journal_path(new_path)), (path, new_path):
        if source.exists():
            source.rename(target)
