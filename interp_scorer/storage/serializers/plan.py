"""The tables that each plan replaces: `items`, `roster` and `responses`."""

import json
from sqlite3 import Row

from interp_scorer.data.cuts import CutDoubt
from interp_scorer.data.items import Item, KeyPoint
from interp_scorer.data.session import Candidate
from interp_scorer.storage.records import ResponseRecord
from interp_scorer.storage.serializers.fields import (
    Stored,
    deserialize_key,
    dump_fields,
    encode_json,
    load_fields,
    parse_flags,
    serialize_key,
)

_RECORD_KEYS = {
    "fingerprint": "fingerprint",
    "file": "file",
    "start": "start",
    "end": "end",
    "channel": "channel",
    "checksum": "checksum",
    "response_hash": "answer",
    "item_hash": "sheet",
    "config_hash": "marking",
}


def serialize_item(item: Item) -> Stored:
    """Return the form of `item` that fingerprints hash."""
    return {
        "id": item.id,
        "source": item.source,
        "references": item.references,
        "key_points": [
            {"wordings": point.wordings, "source": point.source} for point in item.key_points
        ],
        "form": item.form,
        "weight": item.weight,
    }


def serialize_item_row(item: Item) -> Stored:
    stored = serialize_item(item)
    lists = {column: encode_json(stored[column]) for column in ("references", "key_points")}
    others = {"item": item.id, "section": item.section, "examiner_only": item.is_examiner_only}
    return stored | lists | others


def deserialize_item_row(row: Row) -> Item:
    return Item(
        id=row["item"],
        source=row["source"],
        references=tuple(json.loads(row["references"])),
        key_points=tuple(
            KeyPoint(tuple(point["wordings"]), point["source"])
            for point in json.loads(row["key_points"])
        ),
        form=row["form"],
        weight=row["weight"],
        section=row["section"],
        is_examiner_only=bool(row["examiner_only"]),
    )


def serialize_candidate(candidate: Candidate) -> Stored:
    return {
        "candidate": candidate.id,
        "name": candidate.name,
        "form": candidate.form,
        "absent": candidate.absent,
        "fluency_waived": candidate.fluency_waived,
    }


def deserialize_candidate(row: Row) -> Candidate:
    return Candidate(
        id=row["candidate"],
        name=row["name"],
        form=row["form"],
        absent=bool(row["absent"]),
        fluency_waived=bool(row["fluency_waived"]),
    )


def serialize_record(record: ResponseRecord) -> Stored:
    flags = {"flags": ";".join(record.flags), "cut_doubts": ";".join(record.cut_doubts)}
    return serialize_key(record.key) | dump_fields(record, _RECORD_KEYS) | flags


def deserialize_record(row: Row) -> ResponseRecord:
    fields = load_fields(row, _RECORD_KEYS)
    if doubts := row["cut_doubts"]:
        fields["cut_doubts"] = tuple(map(CutDoubt, doubts.split(";")))
    return ResponseRecord(deserialize_key(row), flags=parse_flags(row["flags"]), **fields)
