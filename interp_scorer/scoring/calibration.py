"""Monotone calibration: the map from the forest's output to the examiners' severity and levels."""

from dataclasses import dataclass

import numpy as np

from interp_scorer.data.arrays import Float64Array


@dataclass(frozen=True)
class Calibration:
    """A non-decreasing, piecewise linear function between normalized scores, as its knots."""

    inputs: Float64Array
    outputs: Float64Array

    def __call__(self, normalized_scores: Float64Array) -> Float64Array:
        return np.interp(normalized_scores, self.inputs, self.outputs)

    def compose(self, outer: Calibration) -> Calibration:
        """Return the calibration that applies this one and then `outer`."""
        inputs = np.union1d(self.inputs, np.interp(outer.inputs, self.outputs, self.inputs))
        return Calibration(inputs, outer(self(inputs)))


IDENTITY_CALIBRATION = Calibration(np.array([0.0, 1.0]), np.array([0.0, 1.0]))
