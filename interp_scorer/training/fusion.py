"""Fit the fusion stage: the forest and its calibration."""

from collections.abc import Mapping, Sequence

import numpy as np

from interp_scorer.data.arrays import BoolArray, Float64Array
from interp_scorer.data.rubric import Rubric
from interp_scorer.indicators.features import ResponseFeatures
from interp_scorer.indicators.network_input import NetworkInput
from interp_scorer.indicators.neural import NeuralIndicator
from interp_scorer.scoring.calibration import Calibration
from interp_scorer.scoring.forest import Forest
from interp_scorer.scoring.model import ScoringModel
from interp_scorer.scoring.prediction import predict_scores
from interp_scorer.training.calibration import fit_calibration
from interp_scorer.training.forest import fit_forest


class SegmentBatch:
    """The segments of many responses, concatenated."""

    def __init__(self, responses: Sequence[ResponseFeatures]) -> None:
        self.responses = responses
        self.segments = [segment for response in responses for segment in response.segments]
        segment_counts = [len(response.segments) for response in responses]
        self.response_indices = np.repeat(np.arange(len(responses)), segment_counts)

    def get_network_inputs(self, indicator_name: str) -> list[NetworkInput]:
        return [segment.network_inputs[indicator_name] for segment in self.segments]

    def predict_scores(self, model: ScoringModel) -> tuple[dict[str, Float64Array], Float64Array]:
        """Return each indicator's score for every segment, and every response's fused score."""
        predictions = [predict_scores(model, response) for response in self.responses]
        segment_scores = {
            name: np.concatenate([prediction.segment_scores[name] for prediction in predictions])
            for name in predictions[0].segment_scores
        }
        return segment_scores, np.array([prediction.fused_score for prediction in predictions])

    def combine_network_scores(
        self, indicator: NeuralIndicator, network_scores: Float64Array
    ) -> Float64Array:
        """Return the indicator's score for every segment, given its networks' scores."""
        offsets = np.cumsum([len(response.segments) for response in self.responses])[:-1]
        scores_by_response = np.split(network_scores, offsets)
        outputs = map(indicator.combine_scores, self.responses, scores_by_response, strict=True)
        return np.concatenate(
            [
                output.get_segment_scores(len(response.segments))
                for output, response in zip(outputs, self.responses, strict=True)
            ]
        )

    def aggregate_scores(self, segment_scores: Float64Array) -> Float64Array:
        """Return each response's sum of `segment_scores`, by its `fusion_weights`."""
        weighted = segment_scores * np.concatenate([row.fusion_weights for row in self.responses])
        return np.bincount(self.response_indices, weighted, len(self.responses)).astype(float)


def fit_fusion(
    batch: SegmentBatch,
    fusion_inputs: Mapping[str, Float64Array],
    marks: Float64Array,
    train_mask: BoolArray,
    rubric: Rubric,
    seed: int = 0,
) -> tuple[Forest, Calibration]:
    """Fit a forest and a calibration to the `marks` of the responses in `train_mask`.

    `fusion_inputs` are the forest's columns in order, and must be out-of-fold predictions. The
    target of each segment of a passage is the mark of the whole passage.
    """
    segment_mask, targets = train_mask[batch.response_indices], rubric.normalize_scores(marks)
    inputs = np.column_stack(list(fusion_inputs.values()))
    out_of_bag_predictions = np.zeros(len(segment_mask))
    forest, out_of_bag_predictions[segment_mask] = fit_forest(
        inputs[segment_mask], targets[batch.response_indices][segment_mask], seed
    )
    predictions = batch.aggregate_scores(out_of_bag_predictions)
    return forest, fit_calibration(predictions[train_mask], targets[train_mask], rubric)
