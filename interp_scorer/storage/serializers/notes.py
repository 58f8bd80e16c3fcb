"""The columns `note` and `note_codes` of `outcomes`.

`note_codes` is a JSON array of a code and its values, each of which is text or another such array.
`note` is the English at the time of scoring, for people who query the database.
"""

import json
from functools import lru_cache
from typing import Any

from interp_scorer.data.notes import Note, NoteCode
from interp_scorer.messages import CAUSES, Message
from interp_scorer.storage.migrations.note_sentences import parse_note_sentence
from interp_scorer.storage.serializers.fields import Stored, encode_json

_CAUSE_CODE = "cause"  # its value is a key of `CAUSES`
_CAUSE_KEYS = {cause: key for key, cause in CAUSES.items()}


def serialize_note(note: str) -> Stored:
    codes = encode_json(_dump_value(note)) if isinstance(note, Note) else ""
    return {"note": str(note), "note_codes": codes}


@lru_cache(maxsize=4096)
def deserialize_note(text: str, codes: str) -> str:
    if not codes:
        return text and parse_note_sentence(text)
    try:
        return _load_value(json.loads(codes))
    except KeyError, ValueError:  # a code from a later release
        return text


def _dump_value(value: str) -> str | list[Any]:
    if isinstance(value, Note):
        return [value.code, *map(_dump_value, value.arguments)]
    if isinstance(value, Message) and value in _CAUSE_KEYS:
        return [_CAUSE_CODE, _CAUSE_KEYS[value]]
    return value


def _load_value(stored: str | list[Any]) -> str:
    if isinstance(stored, str):
        return stored
    code, *arguments = stored
    if code == _CAUSE_CODE:
        return CAUSES[arguments[0]]
    return Note(NoteCode(code), *map(_load_value, arguments))
