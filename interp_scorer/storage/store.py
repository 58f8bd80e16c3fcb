"""Write access to a run's database."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from interp_scorer.data.items import Item
from interp_scorer.data.ratings import get_timestamp
from interp_scorer.data.responses import ResponseKey
from interp_scorer.data.session import Candidate
from interp_scorer.errors import InputError
from interp_scorer.io.atomic import stage_path
from interp_scorer.io.checksums import hash_values
from interp_scorer.messages import Message
from interp_scorer.storage import serializers
from interp_scorer.storage.backup import MirroredDatabase
from interp_scorer.storage.cut_log import CutLog, CutMove
from interp_scorer.storage.database import connect_database
from interp_scorer.storage.fingerprints import hash_recognition_context
from interp_scorer.storage.layout import DATABASE_FILE, check_run_directory, is_run_directory
from interp_scorer.storage.lease import WriterLease, check_no_remote_writer
from interp_scorer.storage.migrations.schema import migrate_schema
from interp_scorer.storage.reader import RunReader
from interp_scorer.storage.records import (
    ResponseRecord,
    RunOptions,
    RunSignature,
    ScoredResponse,
    ScoreHistoryEntry,
)
from interp_scorer.storage.review_log import LogRevision
from interp_scorer.storage.verification import report_damage, verify_run

MAX_VERIFICATION_AGE_SECONDS = 60  # so that a command which reads and then writes verifies once


class PlanChangedError(Exception):
    """An examiner moved a cut after the new plan was made, so that plan is outdated."""


class RunStore(RunReader):
    """A `RunReader` that can also write. Each method is one transaction."""

    def replace_plan(
        self,
        *,
        input_path: Path,
        options: RunOptions,
        signature: RunSignature,
        training_hashes: Iterable[int],
        items: Iterable[Item],
        roster: Iterable[Candidate],
        records: Iterable[ResponseRecord],
        expected_plan_number: int | None = None,
    ) -> None:
        """Replace what the run consists of. Stored scores and examiners' changes remain.

        Raises `PlanChangedError` if the current plan does not have `expected_plan_number`.
        """
        settings = serializers.serialize_signature(signature)
        signature_row = {"id": hash_values(settings), "settings": serializers.encode_json(settings)}
        values = serializers.serialize_options(options) | {
            "input": str(input_path),
            "trained_on": json.dumps(sorted(training_hashes)),
            "signature": signature_row["id"],
        }
        tables = {
            "items": map(serializers.serialize_item_row, items),
            "roster": map(serializers.serialize_candidate, roster),
            "responses": map(serializers.serialize_record, records),
        }
        with self.database.open_transaction():
            plan_number = self.get_metadata().plan_number
            if expected_plan_number not in (None, plan_number):
                raise PlanChangedError
            self.database.insert_rows("signatures", [signature_row])
            self._insert_values(values | {"plan": str(plan_number + 1)})
            for table, rows in tables.items():
                self.database.write_rows(f"DELETE FROM {table}", [()])
                self.database.insert_rows(table, rows)

    def set_model_source(self, directory: Path) -> None:
        """Record where the run's model was copied from, so that a damaged copy can be repaired."""
        with self.database.open_transaction():
            self._insert_values({"model_source": str(directory.resolve())})

    def add_scores(self, scored_responses: Iterable[ScoredResponse]) -> None:
        """Store each score under the current signature, with its explanation and transcription."""
        with self.database.open_transaction():
            self._insert_scores(scored_responses)

    def move_cut(
        self,
        move: CutMove,
        records: Mapping[int, ResponseRecord],
        scored_responses: Iterable[ScoredResponse],
    ) -> None:
        """Log `move`, and create its plan by replacing the record with each row ID in `records`."""
        with self.database.open_transaction():
            for row_id, record in records.items():
                row = serializers.serialize_record(record)
                assignments = ", ".join(f"[{name}] = :{name}" for name in row)
                self.database.write_rows(
                    f"UPDATE responses SET {assignments} WHERE rowid = :row_id",
                    [row | {"row_id": row_id}],
                )
            self._insert_scores(scored_responses)
            CutLog(self.database).insert_move(move)
            self._insert_values({"plan": str(move.plan_number)})

    def copy_scores(self, pairs: Iterable[tuple[ResponseRecord, ResponseRecord]]) -> None:
        """Copy the score of the first record of each pair to the second, unless it has one."""
        query = "SELECT name FROM pragma_table_info('outcomes') WHERE name != 'fingerprint'"
        other_columns = ", ".join(self.database.fetch_column(query))
        with self.database.open_transaction():
            self.database.write_rows(
                f"INSERT OR IGNORE INTO outcomes SELECT ?, {other_columns} FROM outcomes "
                "WHERE fingerprint = ?",
                ((new.fingerprint, old.fingerprint) for old, new in pairs),
            )

    def add_history(self, entries: Mapping[ResponseKey, ScoreHistoryEntry]) -> None:
        time = get_timestamp()
        rows = (
            serializers.serialize_key(key)
            | serializers.serialize_history_entry(entries[key])
            | {"time": time}
            for key in sorted(entries)
        )
        with self.database.open_transaction():
            self.database.insert_rows("history", rows)

    def add_export_checksum(self, checksum: str) -> None:
        with self.database.open_transaction():
            self.database.insert_rows("exports", [{"checksum": checksum}])

    def set_exported_state(self, plan_number: int, revision: LogRevision) -> None:
        """Record which state of the run the exported files show."""
        with self.database.open_transaction():
            self._insert_values({"exported": self._format_export_state(plan_number, revision)})

    def set_finalized_at(self, timestamp: str) -> None:
        with self.database.open_transaction():
            self._insert_values({"finalised": timestamp})

    def reopen(self, finalized_at: str) -> None:
        """Make the run writable, and log the period since `finalized_at` if that is set."""
        periods = self._get_value("reopened").split()
        if finalized_at:
            periods.append(f"{finalized_at}/{get_timestamp()}")
        with self.database.open_transaction():
            self._insert_values({"finalised": "", "reopened": " ".join(periods)})

    def _insert_scores(self, scored_responses: Iterable[ScoredResponse]) -> None:
        signature_id = self._get_value("signature")
        signature = self.get_signature()
        for record, score, transcription in scored_responses:
            fingerprint = {"fingerprint": record.fingerprint}
            row = serializers.serialize_key(record.key) | serializers.serialize_score(score)
            row |= fingerprint | {"signature": signature_id, "finished": get_timestamp()}
            self.database.insert_rows("outcomes", [row])
            if score.explanation:
                text = serializers.serialize_explanation(score.explanation)
                self.database.insert_rows("explanations", [fingerprint | {"evidence": text}])
            if transcription and record.file:
                row = serializers.serialize_transcription(transcription)
                row |= {"answer": record.response_hash, "whisper": signature.recognizer_name}
                row["context"] = hash_recognition_context(record, signature)
                self.database.insert_rows("hearings", [row])

    def _insert_values(self, values: Mapping[str, str]) -> None:
        rows = ({"name": name, "value": value} for name, value in values.items())
        self.database.insert_rows("run", rows)


@contextmanager
def open_store(directory: Path, *, allow_finalized: bool = False) -> Iterator[RunStore]:
    """Open or create the run in `directory`, holding its lock against other `open_store` calls."""
    with lock_run_directory(directory) as lease, report_damage(directory):
        if not is_run_directory(directory):
            _create_database(directory / DATABASE_FILE)
        verify_run(directory, MAX_VERIFICATION_AGE_SECONDS)
        with _connect_store(directory, lease, allow_finalized) as database:
            database.repair_backup()
            yield RunStore(database, directory)


@contextmanager
def open_store_for_review(directory: Path) -> Iterator[RunStore]:
    """Open an existing run for one change by an examiner, even while `score` holds its lock.

    Other writers wait until the change commits.
    """
    check_run_directory(directory)
    lease = WriterLease(directory)
    try:
        verify_run(directory)
        with (
            lease.hold_for_change(),
            report_damage(directory),
            _connect_store(directory, lease) as database,
        ):
            store = RunStore(database, directory)
            store.review_log.begin_write()
            store.check_not_finalized()
            yield store
    except (OSError, sqlite3.Error) as error:
        remedy = _describe_read_only(directory, error) or (
            Message(t"If the disk is full, make room and save again")
        )
        raise InputError(t"Cannot save to {directory}: {error}. {remedy}") from error


@contextmanager
def lock_run_directory(directory: Path) -> Iterator[WriterLease]:
    """Exclude other commands on every host. Raises the block's I/O errors as `InputError`."""
    lease = WriterLease(directory)
    try:
        directory.mkdir(parents=True, exist_ok=True)
        with FileLock(directory / ".lock", timeout=0), lease.hold_for_command():
            yield lease
    except Timeout as error:
        check_no_remote_writer(directory)
        raise InputError(t"Another run is writing to {directory}") from error
    except (OSError, sqlite3.Error) as error:
        remedy = _describe_read_only(directory, error) or (
            Message(
                t"Finished work is saved. If the disk is full, make room and run the same "
                t"command again"
            )
        )
        raise InputError(t"Cannot keep results in {directory}: {error}. {remedy}") from error


def _describe_read_only(directory: Path, error: Exception) -> str | None:
    """Return the remedy if SQLite refused a write, as it also does after damage to its header."""
    if getattr(error, "sqlite_errorcode", 0) != sqlite3.SQLITE_READONLY:
        return None
    return Message(t'Make its files writable. If they are, run `recover("{directory}")`')


def _create_database(path: Path) -> None:
    """Create it atomically, so that a database without tables always means damage."""
    with stage_path(path) as staging_path, closing(sqlite3.connect(staging_path)) as database:
        database.execute("PRAGMA journal_mode = OFF")
        migrate_schema(database)


@contextmanager
def _connect_store(
    directory: Path, lease: WriterLease, allow_finalized: bool = False
) -> Iterator[MirroredDatabase]:
    path = directory / DATABASE_FILE
    with closing(connect_database(path, factory=MirroredDatabase)) as database:
        if not allow_finalized:  # first, so that a refusal does not migrate the file
            RunReader(database, directory).check_not_finalized()
        # Another tool may have enabled WAL mode, whose shared memory does not work across hosts.
        database.execute("PRAGMA journal_mode = DELETE")
        migrate_schema(database)
        database.start_mirroring(directory, lease)
        yield database
