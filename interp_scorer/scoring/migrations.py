"""Upgrade the contents of an older model directory to the current format, in memory.

Format 2 added the calibration, rubric, training summary, training hashes and the fluency model's
calibration knots. Format 3 added the optional regression, and format 4 the optional cross-encoder,
deduction weights and fusion for passages.
"""

from typing import Any

import numpy as np

from interp_scorer.io.model_directory import NamedArrays

FORMAT_VERSION = 4


def migrate_model(
    settings: dict[str, Any], arrays: NamedArrays
) -> tuple[dict[str, Any], NamedArrays]:
    """Return `settings` and `arrays` with a neutral value for whatever their format lacks."""
    identity = np.array([0.0, 1.0])
    if settings["format_version"] < 2:
        levels = [["A", 1.5], ["B", 1.0], ["C", 0.5], ["D", 0.0]]
        rubric = {"maximum": 2.0, "step": 0.25, "levels": levels, "minimum": 0.0}
        settings = settings | {"rubric": rubric, "training": {}}
        arrays = arrays | {
            "calibration.given": identity,
            "calibration.corrected": identity,
            "trained_on": np.zeros(0, np.int64),
        }
    # The knots are optional in every format, and a stored array takes precedence.
    return settings, {"fluency.bends": np.stack([identity, identity])} | arrays
