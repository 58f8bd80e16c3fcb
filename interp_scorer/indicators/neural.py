"""An indicator that an ensemble of BiLSTM-attention networks predicts."""

from dataclasses import dataclass

import numpy as np

from interp_scorer.data.arrays import Float64Array
from interp_scorer.indicators.base import IndicatorOutput
from interp_scorer.indicators.deductions import apply_deductions, compute_deduction_features
from interp_scorer.indicators.ensemble import NetworkEnsemble
from interp_scorer.indicators.features import ResponseFeatures


@dataclass(frozen=True)
class NeuralIndicator:
    name: str  # also the key of its input in `SegmentFeatures.network_inputs`
    ensemble: NetworkEnsemble
    penalizes_omissions: bool = True  # whether an unanswered segment of a passage counts as zero
    # For `DeductionFeatures`, with a row for sentences and one for passages.
    deduction_weights: Float64Array | None = None

    def predict(self, features: ResponseFeatures) -> IndicatorOutput:
        outputs = [
            self.ensemble.predict_members(segment.network_inputs[self.name])
            for segment in features.segments
        ]
        means = np.array([output.normalized_score.mean() for output in outputs], float)
        return self.combine_scores(features, means)._replace(network_outputs=outputs)

    def combine_scores(
        self, features: ResponseFeatures, network_scores: Float64Array
    ) -> IndicatorOutput:
        """Return the response's score, given the networks' mean score for each segment."""
        segments, alignment = features.segments, features.alignment
        penalty_factors = [segment.penalty_factors[self.name] for segment in segments]
        scores = 1 - (1 - network_scores) * penalty_factors
        weights = [
            segment.item_fraction if self.penalizes_omissions else segment.response_fraction
            for segment in segments
        ]
        score = float(scores @ weights)
        if alignment is None:
            return IndicatorOutput(score, scores)
        if self.deduction_weights is not None:
            deductions = compute_deduction_features(alignment, segments, score)
            score = float(
                apply_deductions(deductions, self.deduction_weights[int(alignment.is_passage)])
            )
        return IndicatorOutput(score)
