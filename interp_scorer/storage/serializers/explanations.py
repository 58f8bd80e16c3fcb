"""The `explanations` table: a JSON document for each machine score."""

import json
from collections.abc import Iterable
from typing import Any

from interp_scorer.data.explanation import (
    Explanation,
    KeyPointExplanation,
    SegmentExplanation,
    WordExplanation,
)
from interp_scorer.data.meaning import Addition, AlignedUnit, MarkEstimates, MeaningAlignment
from interp_scorer.storage.serializers.fields import (
    Stored,
    dump_arrays,
    dump_fields,
    load_arrays,
    load_fields,
)

_BASE_VALUE_KEY = "flawless"
_WORD_FIELDS = (
    "text", "action", "scored_as", "is_wrong", "key_point_index", "tag",
    "keywords_attention", "content_attention", "grammar_attention",
)  # fmt: skip
_KEY_POINT_FIELDS = ("wordings", "source", "verdict", "credit", "matched_text")
_SEGMENT_FIELDS = (
    "reference", "missing_numbers", "unexpected_numbers", "implies_reference",
    "implied_by_reference",
)  # fmt: skip
_UNIT_FIELDS = ("reference_text", "weight", "probabilities", "token_indices", "response_text")
_ADDITION_FIELDS = ("probability", "token_indices", "response_text")
_ALIGNMENT_KEYS = {"reference_index": "reference", "is_passage": "passage"}
_ESTIMATE_KEYS = {
    "mark": "mark",
    "keywords": "keywords",
    "content": "content",
    "translation_quality": "translation_quality",
}


def serialize_explanation(explanation: Explanation) -> str:
    stored = {
        "words": dump_arrays(explanation.words, _WORD_FIELDS),
        "points": dump_arrays(explanation.key_points, _KEY_POINT_FIELDS),
        "parts": dump_arrays(explanation.segments, _SEGMENT_FIELDS),
        "contributions": {_BASE_VALUE_KEY: explanation.base_value} | explanation.contributions,
        "spread": explanation.ensemble_std,
        "alignment": explanation.alignment and _serialize_alignment(explanation.alignment),
    }
    return json.dumps(stored, ensure_ascii=False, separators=(",", ":"))


def deserialize_explanation(text: str) -> Explanation:
    stored = json.loads(text)
    alignment = stored.get("alignment")  # from format 4
    return Explanation(
        words=load_arrays(stored["words"], _WORD_FIELDS, WordExplanation),
        key_points=_deserialize_key_points(stored["points"]),
        segments=load_arrays(stored["parts"], _SEGMENT_FIELDS, SegmentExplanation),
        base_value=stored["contributions"].pop(_BASE_VALUE_KEY),
        contributions=stored["contributions"],
        ensemble_std=stored["spread"],
        alignment=alignment and _deserialize_alignment(alignment),
    )


def _deserialize_key_points(stored: Iterable[list[Any]]) -> list[KeyPointExplanation]:
    return load_arrays(stored, _KEY_POINT_FIELDS, KeyPointExplanation)


def _serialize_alignment(alignment: MeaningAlignment) -> Stored:
    return {
        "units": dump_arrays(alignment.units, _UNIT_FIELDS),
        "additions": dump_arrays(alignment.additions, _ADDITION_FIELDS),
        "estimates": dump_fields(alignment.estimates, _ESTIMATE_KEYS),
        **dump_fields(alignment, _ALIGNMENT_KEYS),
    }


def _deserialize_alignment(stored: Stored) -> MeaningAlignment:
    return MeaningAlignment(
        units=load_arrays(stored["units"], _UNIT_FIELDS, AlignedUnit),
        additions=load_arrays(stored["additions"], _ADDITION_FIELDS, Addition),
        estimates=MarkEstimates(**load_fields(stored["estimates"], _ESTIMATE_KEYS)),
        **load_fields(stored, _ALIGNMENT_KEYS),
    )
