"""The scoring pass: features to indicator scores, then fusion and calibration to a raw score."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from interp_scorer.data.arrays import Float64Array
from interp_scorer.data.rubric import DEFAULT_RUBRIC, Rubric
from interp_scorer.indicators.base import Indicator, IndicatorOutput
from interp_scorer.indicators.features import ResponseFeatures
from interp_scorer.scoring.model import HOLISTIC, REGRESSION, ScoringModel

SCORE_DECIMALS = 3
# In the `training_summary` of a model whose indicators map linearly onto its rubric.
LINEAR_SCALE_KEY = "linear_scale"


@dataclass(frozen=True)
class Prediction:
    raw_score: float  # on the rubric's scale
    indicators: dict[str, float]  # on the rubric's scale; only those that could be measured
    indicator_outputs: dict[str, IndicatorOutput]
    segment_scores: dict[str, Float64Array]  # of each indicator and each other fusion input
    fused_score: float  # normalized, before calibration


def predict_scores(
    model: ScoringModel,
    features: ResponseFeatures,
    rubric: Rubric | None = None,
    indicators: Sequence[Indicator] | None = None,
    is_piecewise: bool = False,
) -> Prediction:
    """Score one response. `rubric` defaults to the model's, and `indicators` to the registry's.

    If `is_piecewise` is set, scores map through the cut-offs of `rubric` instead of linearly.
    """
    rubric = rubric or model.rubric
    indicators = indicators or model.create_indicators()
    outputs = {indicator.name: indicator.predict(features) for indicator in indicators}
    segment_scores = _collect_segment_scores(model, features, outputs)
    raw_score, fused_score = rubric.minimum, np.zeros(())
    if features.segments:
        is_passage = features.is_passage
        fused_score = fuse_scores(model, segment_scores, is_passage) @ features.fusion_weights
        raw_score = _round_score(
            calibrate_scores(model, fused_score, rubric, is_passage, is_piecewise)
        )
    indicator_scores = {
        name: _round_score(_convert_indicator_score(model, output.score, rubric, is_piecewise))
        for name, output in outputs.items()
        if not np.isnan(output.score)
    }
    return Prediction(raw_score, indicator_scores, outputs, segment_scores, float(fused_score))


def fuse_scores(
    model: ScoringModel, segment_scores: Mapping[str, Float64Array], is_passage: bool = False
) -> Float64Array:
    """Return the forest's normalized score for each segment."""
    columns = [segment_scores[name] for name in model.forest_input_names]
    return model.get_fusion(is_passage).forest.predict(np.column_stack(columns))


def calibrate_scores(
    model: ScoringModel,
    fused_scores: Float64Array,
    rubric: Rubric,
    is_passage: bool = False,
    is_piecewise: bool = False,
) -> Float64Array:
    """Map the forest's normalized scores to raw scores on the scale of `rubric`."""
    calibration = model.get_fusion(is_passage).calibration
    raw_scores = model.rubric.denormalize_scores(calibration(fused_scores))
    convert = model.rubric.convert_piecewise if is_piecewise else model.rubric.convert_scores
    return convert(raw_scores, rubric)


def _convert_indicator_score(
    model: ScoringModel, normalized_score: float, rubric: Rubric, is_piecewise: bool
) -> Float64Array:
    """A model without `LINEAR_SCALE_KEY` was fitted to marks mapped through its own cut-offs."""
    default_score = DEFAULT_RUBRIC.denormalize_scores(normalized_score)
    if is_piecewise:
        return DEFAULT_RUBRIC.convert_piecewise(default_score, rubric)
    if model.training_summary.get(LINEAR_SCALE_KEY):
        return rubric.denormalize_scores(normalized_score)
    model_score = DEFAULT_RUBRIC.convert_piecewise(default_score, model.rubric)
    return model.rubric.convert_scores(model_score, rubric)


def _collect_segment_scores(
    model: ScoringModel, features: ResponseFeatures, outputs: Mapping[str, IndicatorOutput]
) -> dict[str, Float64Array]:
    segment_count = len(features.segments)
    scores = {name: output.get_segment_scores(segment_count) for name, output in outputs.items()}
    if ensemble := model.ensembles.get(HOLISTIC):
        inputs = (segment.network_inputs["content"] for segment in features.segments)
        means = [output.normalized_score.mean() for output in map(ensemble.predict_members, inputs)]
        scores[HOLISTIC] = np.array(means, float)
    if model.regression and segment_count:
        scores[REGRESSION] = np.full(segment_count, model.regression.predict(features))
    return scores


def _round_score(score: Float64Array) -> float:
    return float(np.round(score, SCORE_DECIMALS))
