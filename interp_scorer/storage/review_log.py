"""The log of examiners' marks, transcripts and dismissals. Nothing is ever deleted."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from sqlite3 import Cursor
from typing import NamedTuple

from interp_scorer.data.ratings import FileDismissal, HumanRating, TranscriptCorrection
from interp_scorer.data.responses import ResponseKey
from interp_scorer.storage import serializers
from interp_scorer.storage.cut_log import CutLog, CutMove
from interp_scorer.storage.database import Database
from interp_scorer.storage.records import ResponseRecord

_TABLES = ("reviews", "corrections", "dismissals")


class LogRevision(NamedTuple):
    """The number of the latest rating, correction and dismissal; 0 if there is none."""

    rating_number: int = 0
    correction_number: int = 0
    dismissal_number: int = 0


class ReviewLog:
    """Every query returns the oldest entries first, of one `candidate_id` or of all."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get_revision(self) -> LogRevision:
        queries = (f"SELECT coalesce(max(rowid), 0) FROM {table}" for table in _TABLES)
        return LogRevision(*map(self._database.fetch_value, queries))

    def get_candidates_changed_since(self, revision: LogRevision) -> set[str]:
        """Return the IDs, with the empty ID of unmatched files if there is a new dismissal."""
        query = """
            SELECT candidate FROM reviews WHERE rowid > ?
            UNION SELECT candidate FROM corrections WHERE rowid > ?
            UNION SELECT '' FROM dismissals WHERE rowid > ?
        """
        return set(self._database.fetch_column(query, *revision))

    def get_ratings(self, candidate_id: str | None = None) -> list[HumanRating]:
        return list(map(serializers.deserialize_rating, self._select("reviews", candidate_id)))

    def get_corrections(self, candidate_id: str | None = None) -> list[TranscriptCorrection]:
        rows = self._select("corrections", candidate_id)
        return list(map(serializers.deserialize_correction, rows))

    def get_changes(self, key: ResponseKey) -> list[HumanRating | TranscriptCorrection]:
        """Return the ratings and corrections of every version of the response with `key`."""
        changes: list[HumanRating | TranscriptCorrection] = [
            *self.get_corrections(key.candidate),
            *self.get_ratings(key.candidate),
        ]
        return sorted((change for change in changes if change.key == key), key=_get_log_position)

    def get_dismissals(self) -> list[FileDismissal]:
        rows = self._database.execute("SELECT * FROM dismissals ORDER BY rowid")
        return list(map(serializers.deserialize_dismissal, rows))

    def get_cut_moves(self) -> list[CutMove]:
        return CutLog(self._database).get_moves()

    def begin_write(self) -> None:
        """Block other writers until the next change commits, so that it can be validated first."""
        self._database.execute("BEGIN IMMEDIATE")

    def add_ratings(self, ratings: Iterable[HumanRating]) -> None:
        with self._database.open_transaction():
            self._database.insert_rows("reviews", map(serializers.serialize_rating, ratings))

    def add_correction(self, correction: TranscriptCorrection) -> None:
        correction = replace(correction, last_rating_number=self.get_revision().rating_number)
        with self._database.open_transaction():
            self._database.insert_rows(
                "corrections", [serializers.serialize_correction(correction)]
            )

    def add_dismissal(self, dismissal: FileDismissal) -> None:
        with self._database.open_transaction():
            self._database.insert_rows("dismissals", [serializers.serialize_dismissal(dismissal)])

    def move_changes(self, pairs: Iterable[tuple[ResponseRecord, ResponseRecord]]) -> None:
        """Reassign changes from the first record of each pair to the same response renamed."""
        candidate_ids = self.get_candidates_changed_since(LogRevision()) - {""}
        key_columns = "(candidate, form, item)"
        with self._database.open_transaction():
            for old, new in pairs:
                if old.key.candidate not in candidate_ids:
                    continue
                # If the item changed too, the rating moves under its old version, as outdated.
                version = new.version if old.item_hash in ("", new.item_hash) else old.version
                self._database.write_rows(
                    f"UPDATE reviews SET {key_columns} = (?, ?, ?), version = ? WHERE version = ?",
                    [(*new.key, version, old.version)],
                )
                self._database.write_rows(
                    f"UPDATE corrections SET {key_columns} = (?, ?, ?) "
                    f"WHERE {key_columns} = (?, ?, ?) AND answer = ?",
                    [(*new.key, *old.key, old.response_hash)],
                )

    def move_ratings(self, new_keys: Mapping[int, ResponseKey]) -> None:
        """Reassign the rating with each sequence number in `new_keys`, without its version."""
        if new_keys:
            with self._database.open_transaction():
                self._database.write_rows(
                    "UPDATE reviews SET (candidate, form, item) = (?, ?, ?) WHERE rowid = ?",
                    [(*key, number) for number, key in new_keys.items()],
                )

    def _select(self, table: str, candidate_id: str | None) -> Cursor:
        query = f"SELECT *, rowid FROM {table}"
        if candidate_id is None:
            return self._database.execute(f"{query} ORDER BY rowid")
        return self._database.execute(f"{query} WHERE candidate = ? ORDER BY rowid", [candidate_id])


def _get_log_position(change: HumanRating | TranscriptCorrection) -> tuple[int, int]:
    """Order by sequence number, since times may be equal or come from different clocks."""
    if isinstance(change, HumanRating):
        return change.sequence_number, 0
    return change.last_rating_number, 1
