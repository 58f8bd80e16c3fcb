import json

from interp_scorer.data.rubric import DEFAULT_RUBRIC, Rubric
from interp_scorer.io.serialization import deserialize_rubric, serialize_rubric


def test_rubric_round_trips_through_json_with_stable_keys():
    rubric = Rubric.parse("1-5", levels="pass=3,fail=1")
    stored = json.loads(json.dumps(serialize_rubric(rubric)))
    assert stored == {"maximum": 5, "step": 0.5, "levels": [["pass", 3], ["fail", 1]], "minimum": 1}
    assert deserialize_rubric(stored) == rubric


def test_missing_minimum_defaults_to_zero():
    levels = [["A", 1.5], ["B", 1], ["C", 0.5], ["D", 0]]
    assert deserialize_rubric({"maximum": 2.0, "step": 0.25, "levels": levels}) == DEFAULT_RUBRIC
