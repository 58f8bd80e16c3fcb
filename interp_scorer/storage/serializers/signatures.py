"""The `signatures` table."""

from interp_scorer.io.serialization import deserialize_rubric, serialize_rubric
from interp_scorer.storage.records import RunSignature
from interp_scorer.storage.serializers.fields import Stored, dump_fields, load_fields

_RELEASE_KEY = "interp-score"
_SIGNATURE_KEYS = {
    "encoder_name": "encoder",
    "nli_model_name": "entailment",
    "model_checksum": "model",
    "rubric": "rubric",
    "release": _RELEASE_KEY,
    "recognizer_name": "whisper",
    "tagger": "tagger",
}
_ITEM_AWARE_KEY = "item_aware"  # absent if false, so that earlier signatures keep their hashes
_MAPPING_KEY = "mapping"  # from format 4: `_LINEAR_MAPPING`, or the piecewise rubric
_LINEAR_MAPPING = "linear"


def serialize_signature(signature: RunSignature) -> Stored:
    piecewise_rubric = signature.piecewise_rubric
    mapping = serialize_rubric(piecewise_rubric) if piecewise_rubric else _LINEAR_MAPPING
    return _serialize_format_3_keys(signature) | {_MAPPING_KEY: mapping}


def serialize_scoring_settings(signature: RunSignature) -> Stored:
    """Return the part of `signature` that fingerprints hash: not the release, nor the levels.

    With a piecewise rubric, it is what formats 2 and 3 hashed.
    """
    stored = _serialize_format_3_keys(signature)
    del stored[_RELEASE_KEY]
    if signature.piecewise_rubric:
        return stored | {"rubric": serialize_rubric(signature.piecewise_rubric)}
    rubric = signature.rubric
    return stored | {"rubric": list(map(float, (rubric.minimum, rubric.maximum, rubric.step)))}


def deserialize_signature(stored: Stored) -> RunSignature:
    parsed = stored | {"rubric": deserialize_rubric(stored["rubric"])}
    mapping = stored.get(_MAPPING_KEY) or stored["rubric"]
    return RunSignature(
        **load_fields(parsed, _SIGNATURE_KEYS),
        item_aware=stored.get(_ITEM_AWARE_KEY, False),
        piecewise_rubric=None if mapping == _LINEAR_MAPPING else deserialize_rubric(mapping),
    )


def _serialize_format_3_keys(signature: RunSignature) -> Stored:
    stored = dump_fields(signature, _SIGNATURE_KEYS)
    stored["rubric"] = serialize_rubric(signature.rubric)
    return stored | {_ITEM_AWARE_KEY: True} if signature.item_aware else stored
