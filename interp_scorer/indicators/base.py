"""The interface between an indicator and scoring."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from interp_scorer.data.arrays import Float64Array
from interp_scorer.indicators.features import ResponseFeatures
from interp_scorer.indicators.network import NetworkOutput


class IndicatorOutput(NamedTuple):
    """Scores run from 0 to 1, where higher is better. NaN means that it could not be measured."""

    score: float  # of the whole response
    segment_scores: Float64Array | None = None  # for fusion; None repeats `score` in each segment
    network_outputs: Sequence[NetworkOutput] = ()  # for the explanation; one for each segment

    def get_segment_scores(self, segment_count: int) -> Float64Array:
        if self.segment_scores is None:
            return np.full(segment_count, self.score, float)
        return self.segment_scores


class Indicator(Protocol):
    """Scores one aspect of a response. Implementations must be thread-safe."""

    @property
    def name(self) -> str:
        """The indicator's column in scores.csv."""

    def predict(self, features: ResponseFeatures) -> IndicatorOutput:
        """Score one response. `features.segments` is empty if it has no English words."""
