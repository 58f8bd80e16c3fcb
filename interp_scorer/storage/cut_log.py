"""The cuts that were found in whole-exam recordings, and those that examiners have moved."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from sqlite3 import Row
from typing import NamedTuple, Self

from interp_scorer.data.cuts import Cut, CutDoubt
from interp_scorer.data.items import Item, TimeSpan, normalize_id
from interp_scorer.data.ratings import get_timestamp
from interp_scorer.data.responses import ResponseKey
from interp_scorer.io.checksums import hash_values
from interp_scorer.storage.database import Database
from interp_scorer.storage.records import ResponseRecord
from interp_scorer.storage.serializers import (
    deserialize_key,
    deserialize_record,
    encode_json,
    serialize_key,
)


class ItemIdentity(NamedTuple):
    """Identifies an item after a change to either its ID or its source."""

    form: str  # normalized, like `item_id`
    item_id: str
    source_hash: str

    @classmethod
    def from_item(cls, item: Item) -> Self:
        return cls(normalize_id(item.form), normalize_id(item.id), hash_values(item.source))


@dataclass(frozen=True)
class FoundCuts:
    """The result of searching one recording."""

    checksum: str
    channel: int | None
    items: tuple[ItemIdentity, ...]
    cuts: tuple[Cut | None, ...]  # None for an item whose times were given


@dataclass(frozen=True)
class CutMove:
    """An examiner's span for a response. It equals `earlier_span` if they confirmed the cut."""

    key: ResponseKey
    source_hash: str  # as in `ItemIdentity`
    checksum: str
    earlier_span: TimeSpan
    span: tuple[float, float]
    examiner: str
    plan_number: int  # of the plan that this move created
    time: str = field(default_factory=get_timestamp)

    @property
    def item(self) -> ItemIdentity:
        form, item_id = normalize_id(self.key.form), normalize_id(self.key.item)
        return ItemIdentity(form, item_id, self.source_hash)


class CutLog:
    """Nothing is ever deleted, and every query returns the oldest entries first."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get_found_cuts(self) -> dict[str, list[FoundCuts]]:
        """Return the results of all searches, by the checksum of the file."""
        results = defaultdict(list)
        for row in self._database.execute("SELECT * FROM cuts ORDER BY rowid"):
            results[row["checksum"]].append(_deserialize_found_cuts(row))
        return dict(results)

    def add_found_cuts(self, search: FoundCuts) -> None:
        row = {
            "time": get_timestamp(),
            "checksum": search.checksum,
            "channel": search.channel,
            "items": encode_json(search.items),
            "spans": encode_json([cut and (cut.start, cut.end, cut.doubt) for cut in search.cuts]),
        }
        with self._database.open_transaction():
            self._database.insert_rows("cuts", [row])

    def get_moves(self, candidate_id: str | None = None, min_plan_number: int = 0) -> list[CutMove]:
        rows = self._database.execute(
            "SELECT * FROM cut_moves WHERE candidate = coalesce(?, candidate) AND plan >= ? "
            "ORDER BY rowid",
            [candidate_id, min_plan_number],
        )
        return list(map(_deserialize_move, rows))

    def get_records(self, candidate_id: str) -> dict[int, ResponseRecord]:
        """Return the candidate's records in order, by the row IDs for `RunStore.move_cut`."""
        query = "SELECT *, rowid FROM responses WHERE candidate = ? ORDER BY rowid"
        rows = self._database.execute(query, [candidate_id])
        return {row["rowid"]: deserialize_record(row) for row in rows}

    def rename_moves(self, pairs: Iterable[tuple[ResponseRecord, ResponseRecord]]) -> None:
        """Reassign moves from the first record of each pair to the same response renamed."""
        moved_checksums = set(self._database.fetch_column("SELECT checksum FROM cut_moves"))
        rows = [
            (*new.key, *old.key, old.checksum)
            for old, new in pairs
            if old.checksum in moved_checksums and old.item_hash == new.item_hash
        ]
        if rows:
            with self._database.open_transaction():
                self._database.write_rows(
                    "UPDATE cut_moves SET (candidate, form, item) = (?, ?, ?) "
                    "WHERE (candidate, form, item, checksum) = (?, ?, ?, ?)",
                    rows,
                )

    def insert_move(self, move: CutMove) -> None:
        """Call it within a transaction."""
        row = serialize_key(move.key) | {
            "time": move.time,
            "source": move.source_hash,
            "checksum": move.checksum,
            "earlier_start": move.earlier_span[0],
            "earlier_end": move.earlier_span[1],
            "start": move.span[0],
            "end": move.span[1],
            "examiner": move.examiner,
            "plan": move.plan_number,
        }
        self._database.insert_rows("cut_moves", [row])


def _deserialize_found_cuts(row: Row) -> FoundCuts:
    return FoundCuts(
        checksum=row["checksum"],
        channel=row["channel"],
        items=tuple(ItemIdentity(*fields) for fields in json.loads(row["items"])),
        cuts=tuple(
            fields and Cut(fields[0], fields[1], fields[2] and CutDoubt(fields[2]))
            for fields in json.loads(row["spans"])
        ),
    )


def _deserialize_move(row: Row) -> CutMove:
    return CutMove(
        key=deserialize_key(row),
        source_hash=row["source"],
        checksum=row["checksum"],
        earlier_span=(row["earlier_start"], row["earlier_end"]),
        span=(row["start"], row["end"]),
        examiner=row["examiner"],
        plan_number=row["plan"],
        time=row["time"],
    )
