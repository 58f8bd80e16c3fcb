"""The `history` table."""

from sqlite3 import Row

from interp_scorer.storage.records import ScoreHistoryEntry
from interp_scorer.storage.serializers.fields import Stored, dump_fields, load_fields

_HISTORY_KEYS = {
    "score": "score",
    "level": "level",
    "response_hash": "answer",
    "item_hash": "sheet",
    "config_hash": "marking",
    "review_hash": "review",
}


def serialize_history_entry(history_entry: ScoreHistoryEntry) -> Stored:
    return dump_fields(history_entry, _HISTORY_KEYS) | {"relabeled": history_entry.is_relabeled}


def deserialize_history_entry(row: Row) -> ScoreHistoryEntry:
    return ScoreHistoryEntry(**load_fields(row, _HISTORY_KEYS), is_relabeled=bool(row["relabeled"]))
