"""A rolling backup: a second database, in which every transaction of the first is repeated."""

import logging
import math
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from interp_scorer.errors import InputError
from interp_scorer.io.atomic import stage_path
from interp_scorer.messages import Message
from interp_scorer.storage.database import Database, Parameters, connect_database
from interp_scorer.storage.layout import BACKUP_FILE, DATABASE_FILE, get_journal_path
from interp_scorer.storage.lease import WriterLease
from interp_scorer.storage.table_checksums import (
    CHECKSUMS_TABLE,
    REVISION_KEY,
    TABLES,
    install_triggers,
    read_checksums,
)
from interp_scorer.storage.verification import (
    find_damage,
    is_environment_error,
    record_write,
    verify_run,
)

logger = logging.getLogger(__name__)


class MirroredDatabase(Database):
    """A run's database. A transaction returns only when the backup has committed it too.

    The backup commits second, so after a crash it is at most one unacknowledged transaction behind.
    The next transaction then replaces it with a copy.
    """

    def start_mirroring(self, run_directory: Path, lease: WriterLease) -> None:
        """Call once, when the database is in the current format."""
        self._run_directory, self._lease = run_directory, lease
        self._backup_path = run_directory / BACKUP_FILE
        self._pending_writes: list[tuple[str, list[Parameters]]] = []
        install_triggers(self)

    def write_rows(self, statement: str, rows: Iterable[Parameters]) -> None:
        rows = list(rows)
        self._pending_writes.append((statement, rows))
        super().write_rows(statement, rows)

    @contextmanager
    def open_transaction(self) -> Iterator[None]:
        self._lease.check_held()
        try:
            if not self.in_transaction:
                self.execute("BEGIN IMMEDIATE")
            with closing(self._lock_backup() or self._rebuild_backup()) as backup:
                change_count = self.total_changes
                yield
                if self.total_changes > change_count:
                    self._commit_with_backup(backup)
        finally:
            self._pending_writes.clear()
            self.rollback()

    def repair_backup(self, max_age_seconds: float = math.inf) -> None:
        """Rebuild the backup if it is missing, outdated or damaged. See `verify_run`."""
        is_damaged = self._backup_path.exists() and find_damage(self._backup_path, max_age_seconds)
        with self:
            self.execute("BEGIN IMMEDIATE")
            backup = None if is_damaged else self._lock_backup()
            (backup or self._rebuild_backup()).close()
        if is_damaged:
            logger.warning(Message(t"{self._backup_path} was damaged, and has been written again"))

    def _commit_with_backup(self, backup: Database) -> None:
        self.write_rows(
            f"UPDATE {CHECKSUMS_TABLE} SET value = value + 1 WHERE name = ?", [[REVISION_KEY]]
        )
        self._lease.check_held()
        self.commit()
        record_write(self._run_directory / DATABASE_FILE)
        try:
            self._replay_writes(backup)
            record_write(self._backup_path)
        except (sqlite3.Error, UnicodeDecodeError) as error:
            if is_environment_error(error):
                raise InputError(
                    t"The change is saved in {self._run_directory / DATABASE_FILE}, but not in its "
                    t"backup: {error}. If the disk is full, make room and carry on"
                ) from error
            backup.close()
            self.repair_backup(max_age_seconds=0)

    def _replay_writes(self, backup: Database) -> None:
        """The backup computes its own checksums, since a corrupt row here invalidates ours."""
        statements = " ".join({statement for statement, _ in self._pending_writes})
        install_triggers(backup, (table for table in TABLES if table in statements))
        for statement, rows in self._pending_writes:
            backup.write_rows(statement, rows)
        backup.commit()

    def _lock_backup(self) -> Database | None:
        """Return the backup in a write transaction, or None unless it equals this database."""
        if not self._backup_path.is_file():
            return None
        backup = None
        try:
            backup = connect_database(self._backup_path)
            backup.execute("BEGIN IMMEDIATE")  # waits for the previous writer's second commit
            if read_checksums(backup) == read_checksums(self):
                locked_backup, backup = backup, None
                return locked_backup
        except (sqlite3.Error, UnicodeDecodeError) as error:
            if is_environment_error(error):
                raise
        finally:
            if backup:
                backup.close()
        return None

    def _rebuild_backup(self) -> Database:
        """Replace the backup with a copy, and return it in a write transaction."""
        verify_run(self._run_directory, max_age_seconds=0)  # damage must not replace a good backup
        self._backup_path.parent.mkdir(exist_ok=True)
        with stage_path(self._backup_path) as staging_path:
            copy_database(self._run_directory / DATABASE_FILE, staging_path)
            get_journal_path(self._backup_path).unlink(missing_ok=True)
        backup = connect_database(self._backup_path)
        backup.execute("BEGIN IMMEDIATE")
        return backup


def copy_database(source_path: Path, staging_path: Path) -> None:
    """Copy the committed state of a database to a new file."""
    with (
        closing(connect_database(source_path, read_only=True)) as source,
        closing(sqlite3.connect(staging_path)) as copy,
    ):
        copy.execute("PRAGMA journal_mode = OFF")  # a partial copy is discarded
        source.backup(copy)
