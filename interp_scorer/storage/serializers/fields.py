"""What the serializers of all tables share.

A `_KEYS` mapping pairs a record's field names with stored keys, and only the field names may be
renamed. A `_FIELDS` tuple orders the elements of a record that is stored as a JSON array.
"""

import json
from collections.abc import Iterable, Mapping
from sqlite3 import Row
from typing import Any

from interp_scorer.data.flags import Flag
from interp_scorer.data.responses import ResponseKey

type Stored = dict[str, Any]


def encode_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def serialize_key(key: ResponseKey) -> Stored:
    return {"candidate": key.candidate, "form": key.form, "item": key.item}


def deserialize_key(row: Row) -> ResponseKey:
    return ResponseKey(row["candidate"], row["form"], row["item"])


def parse_flags(text: str) -> tuple[Flag, ...]:
    return tuple(Flag(flag) for flag in text.split(";") if flag)


def dump_fields(record: object, keys: Mapping[str, str]) -> Stored:
    return {key: getattr(record, field) for field, key in keys.items()}


def load_fields(stored: Stored | Row, keys: Mapping[str, str]) -> dict[str, Any]:
    return {field: stored[key] for field, key in keys.items()}


def dump_arrays(records: Iterable[object], fields: tuple[str, ...]) -> list[list[Any]]:
    return [[getattr(record, field) for field in fields] for record in records]


def load_arrays[Record](
    stored: Iterable[list[Any]], fields: tuple[str, ...], record_type: type[Record]
) -> list[Record]:
    return [record_type(**dict(zip(fields, values, strict=True))) for values in stored]
