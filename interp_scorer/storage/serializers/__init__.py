"""Records to and from database rows. The column names and JSON keys here are the run format."""

from interp_scorer.storage.serializers.explanations import (
    deserialize_explanation,
    serialize_explanation,
)
from interp_scorer.storage.serializers.fields import deserialize_key, encode_json, serialize_key
from interp_scorer.storage.serializers.hearings import (
    deserialize_transcription,
    serialize_transcription,
)
from interp_scorer.storage.serializers.history import (
    deserialize_history_entry,
    serialize_history_entry,
)
from interp_scorer.storage.serializers.outcomes import deserialize_score, serialize_score
from interp_scorer.storage.serializers.plan import (
    deserialize_candidate,
    deserialize_item_row,
    deserialize_record,
    serialize_candidate,
    serialize_item,
    serialize_item_row,
    serialize_record,
)
from interp_scorer.storage.serializers.reviews import (
    deserialize_correction,
    deserialize_dismissal,
    deserialize_rating,
    serialize_correction,
    serialize_dismissal,
    serialize_rating,
)
from interp_scorer.storage.serializers.run import deserialize_metadata, serialize_options
from interp_scorer.storage.serializers.signatures import (
    deserialize_signature,
    serialize_scoring_settings,
    serialize_signature,
)

__all__ = [
    "deserialize_candidate",
    "deserialize_correction",
    "deserialize_dismissal",
    "deserialize_explanation",
    "deserialize_history_entry",
    "deserialize_item_row",
    "deserialize_key",
    "deserialize_metadata",
    "deserialize_rating",
    "deserialize_record",
    "deserialize_score",
    "deserialize_signature",
    "deserialize_transcription",
    "encode_json",
    "serialize_candidate",
    "serialize_correction",
    "serialize_dismissal",
    "serialize_explanation",
    "serialize_history_entry",
    "serialize_item",
    "serialize_item_row",
    "serialize_key",
    "serialize_options",
    "serialize_rating",
    "serialize_record",
    "serialize_score",
    "serialize_scoring_settings",
    "serialize_signature",
    "serialize_transcription",
]
