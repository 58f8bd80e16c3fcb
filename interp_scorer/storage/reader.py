"""Read-only access to a run's database, from which every export is derived."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from interp_scorer.data.explanation import Explanation
from interp_scorer.data.items import Item
from interp_scorer.data.responses import ResponseKey
from interp_scorer.data.rubric import Rubric
from interp_scorer.data.scores import MachineScore
from interp_scorer.data.session import Candidate
from interp_scorer.data.transcription import Transcription
from interp_scorer.errors import InputError
from interp_scorer.io.serialization import deserialize_rubric
from interp_scorer.storage import serializers
from interp_scorer.storage.database import Database, connect_database
from interp_scorer.storage.fingerprints import hash_recognition_context
from interp_scorer.storage.layout import DATABASE_FILE, check_run_directory
from interp_scorer.storage.lease import check_no_remote_writer
from interp_scorer.storage.migrations.schema import (
    FORMAT_VERSION,
    MIN_READABLE_VERSION,
    get_format_version,
    migrate_schema,
)
from interp_scorer.storage.migrations.views import create_upgrade_views
from interp_scorer.storage.records import (
    ResponseRecord,
    RunMetadata,
    RunSignature,
    ScoreHistoryEntry,
)
from interp_scorer.storage.review_log import LogRevision, ReviewLog
from interp_scorer.storage.verification import report_damage, verify_run


class RunReader:
    """The queries on a run. Records are those of the latest plan; scores are never deleted."""

    def __init__(self, database: Database, directory: Path) -> None:
        self.database = database
        self.directory = directory
        self.review_log = ReviewLog(database)

    def get_metadata(self) -> RunMetadata:
        rows = self.database.execute("SELECT name, value FROM run WHERE name != 'trained_on'")
        return serializers.deserialize_metadata(dict(map(tuple, rows)))

    def has_signature(self) -> bool:
        """Return whether the run has ever been planned."""
        return bool(self._get_value("signature"))

    def get_signature(self) -> RunSignature:
        return serializers.deserialize_signature(self.get_serialized_signature())

    def get_serialized_signature(self) -> dict[str, Any]:
        """Return the signature as it is stored, which is also how reports show it."""
        if not self.has_signature():
            raise self._create_unfinished_error()
        query = "SELECT settings FROM signatures WHERE id = ?"
        return json.loads(self.database.fetch_value(query, self._get_value("signature")))

    def get_training_hashes(self) -> frozenset[int]:
        """Return the hashes of the responses that the run's model was trained on."""
        return frozenset(json.loads(self._get_value("trained_on") or "[]"))

    def get_model_source(self) -> Path | None:
        """Return the directory that the run's model was copied from, if that was recorded."""
        source = self._get_value("model_source")
        return Path(source) if source else None

    def get_items(self) -> dict[tuple[str, str], Item]:
        """Return the items in sheet order, keyed by form and ID."""
        items = map(serializers.deserialize_item_row, self._select_all("items"))
        return {(item.form, item.id): item for item in items}

    def get_roster(self) -> list[Candidate]:
        return list(map(serializers.deserialize_candidate, self._select_all("roster")))

    def get_records(self) -> list[ResponseRecord]:
        return list(map(serializers.deserialize_record, self._select_all("responses")))

    def count_records(self) -> int:
        return self.database.fetch_value("SELECT count(*) FROM responses")

    def is_finished(self) -> bool:
        """Return whether every record has a score or a recorded failure."""
        query = (
            "SELECT 1 FROM responses WHERE fingerprint NOT IN (SELECT fingerprint FROM outcomes)"
        )
        return self.has_signature() and not self.database.fetch_value(query)

    def get_scored_fingerprints(self) -> frozenset[str]:
        """Return the fingerprints that have a raw score. Failures are excluded, to be retried."""
        query = "SELECT fingerprint FROM outcomes WHERE raw_score NOT NULL"
        return frozenset(self.database.fetch_column(query))

    def iter_scores(self) -> Iterator[tuple[ResponseRecord, MachineScore]]:
        """Yield each record with its score. Raises `InputError` if the run is unfinished."""
        if not self.is_finished():
            raise self._create_unfinished_error()
        # This cursor holds a read lock, so `get_records` sees the same plan.
        rows = self.database.execute(
            "SELECT outcomes.* FROM responses JOIN outcomes USING (fingerprint) "
            "ORDER BY responses.rowid"
        )
        return zip(self.get_records(), map(serializers.deserialize_score, rows), strict=True)

    def get_score(self, record: ResponseRecord) -> MachineScore:
        query = "SELECT * FROM outcomes WHERE fingerprint = ?"
        if not (row := self.database.execute(query, [record.fingerprint]).fetchone()):
            raise self._create_unfinished_error()
        return serializers.deserialize_score(row)

    def get_outdated_rubrics(self) -> dict[str, Rubric]:
        """Return, by fingerprint, the rubric of each score that was not computed with the run's."""
        current_rubric = self.get_signature().rubric
        rubrics: dict[str, Rubric] = {}
        query = "SELECT id, json_extract(settings, '$.rubric') FROM signatures"
        for signature_id, text in self.database.execute(query).fetchall():
            if (rubric := deserialize_rubric(json.loads(text))) != current_rubric:
                fingerprints = self.database.fetch_column(
                    "SELECT fingerprint FROM outcomes WHERE signature = ?", signature_id
                )
                rubrics |= dict.fromkeys(fingerprints, rubric)
        return rubrics

    def get_explanation(self, record: ResponseRecord) -> Explanation | None:
        query = "SELECT evidence FROM explanations WHERE fingerprint = ?"
        text = self.database.fetch_value(query, record.fingerprint)
        return serializers.deserialize_explanation(text) if text else None

    def get_transcription(
        self, record: ResponseRecord, signature: RunSignature, *, allow_other_item: bool = True
    ) -> Transcription | None:
        """Return the transcription by the recognizer of `signature`, for the item of `record`.

        Failing that, `allow_other_item` returns the latest one of the same audio. A transcription
        from format 2 used no item, and so suits every item unless the run is item-aware.
        """
        query = """
            SELECT * FROM hearings WHERE answer = :answer AND whisper = :whisper
            AND (context = :context OR :allow_other_item OR context = '' AND NOT :item_aware)
            ORDER BY context = :context DESC, rowid DESC
        """
        parameters = {
            "answer": record.response_hash,
            "whisper": signature.recognizer_name,
            "context": hash_recognition_context(record, signature),
            "allow_other_item": allow_other_item,
            "item_aware": signature.item_aware,
        }
        row = self.database.execute(query, parameters).fetchone()
        return serializers.deserialize_transcription(row) if row else None

    def iter_history(self) -> Iterator[tuple[str, ResponseKey, ScoreHistoryEntry]]:
        """Yield the time, key and entry of each exported score, oldest first."""
        for row in self._select_all("history"):
            key = serializers.deserialize_key(row)
            yield row["time"], key, serializers.deserialize_history_entry(row)

    def is_export_checksum(self, checksum: str) -> bool:
        """Return whether a file with `checksum` was ever exported from this run."""
        return bool(self.database.fetch_value("SELECT 1 FROM exports WHERE checksum = ?", checksum))

    def are_exports_current(self) -> bool:
        state = self.get_metadata().plan_number, self.review_log.get_revision()
        return self._get_value("exported") == self._format_export_state(*state)

    def check_not_finalized(self) -> None:
        if finalized_at := self.get_metadata().finalized_at:
            raise InputError(
                t"{self.directory} was finalised at {finalized_at}, and is read-only. To change "
                t'it, first run `finalise("{self.directory}", undo=True)`'
            )

    @staticmethod
    def _format_export_state(plan_number: int, revision: LogRevision) -> str:
        """Return the stored form of the state, such as ('2', (5, 1)). It must not change."""
        numbers = tuple(revision) if revision.dismissal_number else revision[:2]
        return str((str(plan_number or ""), numbers))

    def _get_value(self, name: str) -> str:
        """Return a value of the `run` table, or "" if it is not set."""
        return self.database.fetch_value("SELECT value FROM run WHERE name = ?", name) or ""

    def _select_all(self, table: str) -> sqlite3.Cursor:
        return self.database.execute(f"SELECT * FROM {table} ORDER BY rowid")

    def _create_unfinished_error(self) -> InputError:
        return InputError(t"The run in {self.directory} is unfinished. Score it to the end first")


@contextmanager
def open_reader(directory: Path) -> Iterator[RunReader]:
    """Open an existing run without locking or changing it, so `directory` may be read-only.

    An earlier format is migrated in an in-memory copy. Raises `InputError` if it is damaged.
    """
    check_run_directory(directory)
    try:
        verify_run(directory)
        with (
            report_damage(directory),
            closing(connect_database(directory / DATABASE_FILE, read_only=True)) as on_disk,
            closing(Database(":memory:")) as copy,
        ):
            database = on_disk
            if get_format_version(on_disk) < MIN_READABLE_VERSION:
                on_disk.backup(copy)
                migrate_schema(copy)
                database = copy
            elif get_format_version(on_disk) < FORMAT_VERSION:
                create_upgrade_views(on_disk)
            database.execute("PRAGMA query_only = ON")
            yield RunReader(database, directory)
    except sqlite3.Error as error:
        check_no_remote_writer(directory)
        raise InputError(t"Cannot read the results in {directory}: {error}") from error
