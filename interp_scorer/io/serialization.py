"""The stored form of the records that several file formats share."""

from collections.abc import Mapping
from typing import Any

from interp_scorer.data.rubric import Rubric


def serialize_rubric(rubric: Rubric) -> dict[str, Any]:
    return {
        "maximum": rubric.maximum,
        "step": rubric.step,
        "levels": rubric.levels,
        "minimum": rubric.minimum,
    }


def deserialize_rubric(stored: Mapping[str, Any]) -> Rubric:
    return Rubric(
        maximum=stored["maximum"],
        step=stored["step"],
        levels=tuple((name, lower_bound) for name, lower_bound in stored["levels"]),
        minimum=stored.get("minimum", 0.0),  # release 0.1.0 has no such key
    )
