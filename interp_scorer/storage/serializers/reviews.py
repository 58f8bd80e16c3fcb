"""The tables of examiners' changes: `reviews`, `corrections` and `dismissals`."""

import json
from functools import lru_cache
from sqlite3 import Row

from interp_scorer.data.ratings import FileDismissal, HumanRating, RatingRole, TranscriptCorrection
from interp_scorer.data.rubric import Rubric
from interp_scorer.io.serialization import deserialize_rubric, serialize_rubric
from interp_scorer.storage.serializers.fields import (
    Stored,
    deserialize_key,
    dump_fields,
    encode_json,
    load_fields,
    serialize_key,
)

_RATING_KEYS = {
    "time": "time",
    "version": "version",
    "mark": "mark",
    "examiner": "examiner",
    "reason": "reason",
    "machine_score": "machine_score",
    "sample": "sample",
}
_CORRECTION_KEYS = {
    "time": "time",
    "response_hash": "answer",
    "transcript": "transcript",
    "examiner": "examiner",
    "machine_score": "machine_score",
    "last_rating_number": "last_review",
}
_DISMISSAL_KEYS = {
    "time": "time",
    "file": "file",
    "checksum": "checksum",
    "examiner": "examiner",
    "reason": "reason",
}


def serialize_rating(rating: HumanRating) -> Stored:
    others = {
        "rubric": encode_json(serialize_rubric(rating.rubric)),
        "blind": rating.blind,
        "role": str(rating.role),
        "reason_printed": rating.is_reason_printed,
    }
    return serialize_key(rating.key) | dump_fields(rating, _RATING_KEYS) | others


def deserialize_rating(row: Row) -> HumanRating:
    return HumanRating(
        deserialize_key(row),
        rubric=_parse_rubric(row["rubric"]),
        blind=None if row["blind"] is None else bool(row["blind"]),
        role=RatingRole(row["role"]),
        is_reason_printed=bool(row["reason_printed"]),
        sequence_number=row["rowid"],
        **load_fields(row, _RATING_KEYS),
    )


def serialize_correction(correction: TranscriptCorrection) -> Stored:
    return serialize_key(correction.key) | dump_fields(correction, _CORRECTION_KEYS)


def deserialize_correction(row: Row) -> TranscriptCorrection:
    return TranscriptCorrection(deserialize_key(row), **load_fields(row, _CORRECTION_KEYS))


def serialize_dismissal(dismissal: FileDismissal) -> Stored:
    return dump_fields(dismissal, _DISMISSAL_KEYS) | {"withdrawn": dismissal.is_withdrawn}


def deserialize_dismissal(row: Row) -> FileDismissal:
    return FileDismissal(is_withdrawn=bool(row["withdrawn"]), **load_fields(row, _DISMISSAL_KEYS))


@lru_cache
def _parse_rubric(text: str) -> Rubric:
    return deserialize_rubric(json.loads(text))
