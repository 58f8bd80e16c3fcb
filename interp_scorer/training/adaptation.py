"""Adapt the default model to a centre's marks, by the method that cross-validates best."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from interp_scorer.data.arrays import BoolArray, Float64Array, IntArray
from interp_scorer.data.rubric import Rubric
from interp_scorer.evaluation import agreement
from interp_scorer.indicators.features import ResponseFeatures
from interp_scorer.indicators.neural import NeuralIndicator
from interp_scorer.messages import Message
from interp_scorer.scoring.calibration import Calibration
from interp_scorer.scoring.model import HOLISTIC, REGRESSION, Fusion, ScoringModel
from interp_scorer.scoring.prediction import LINEAR_SCALE_KEY, fuse_scores
from interp_scorer.training.calibration import fit_calibration
from interp_scorer.training.config import TrainingConfig
from interp_scorer.training.fluency import fit_fluency_model
from interp_scorer.training.fusion import SegmentBatch, fit_fusion
from interp_scorer.training.methods import MIN_MARK_COUNTS
from interp_scorer.training.regression import cross_fit_regression

logger = logging.getLogger(__name__)

FINE_TUNING_CONFIG = TrainingConfig(epochs=6, learning_rate=2e-3)
MIN_CORRELATION_Z = 2.5  # standard errors by which r must exceed zero

# Takes a mask of the training responses. Returns the model and every response's normalized score.
FitFunction = Callable[[BoolArray], tuple[ScoringModel, Float64Array]]


@dataclass(frozen=True)
class TrainingData:
    """Marks are on the centre's scale."""

    features: Sequence[ResponseFeatures]
    marks: Float64Array
    indicator_marks: Mapping[str, Float64Array]  # NaN where a response has none
    folds: IntArray
    min_indicator_marks: int = MIN_MARK_COUNTS["networks"]  # to retrain an indicator


class CrossValidationResult(NamedTuple):
    """A method's agreement with the marks, out of fold."""

    method: str
    rmse: float
    pearson: float
    qwk: float
    consistency: float


def adapt_model(
    base_model: ScoringModel,
    data: TrainingData,
    rubric: Rubric,
    methods: Sequence[str],
    config: TrainingConfig = FINE_TUNING_CONFIG,
) -> ScoringModel:
    """Fit the simplest of `methods` that no other beats by a standard error.

    "default" is always compared. The returned model's `training_summary` names the chosen method
    and has every method's results.
    """
    marks, folds = data.marks, data.folds
    results, fit_functions, squared_errors = [], {}, {}
    for method, fit in _create_fit_functions(base_model, data, rubric, methods, config):
        out_of_fold_predictions = np.zeros(len(marks))
        for fold in np.unique(folds):
            _, scores = fit(folds != fold)
            raw_scores = rubric.denormalize_scores(scores)
            out_of_fold_predictions[folds == fold] = raw_scores[folds == fold]
        results.append(_measure_agreement(method, out_of_fold_predictions, marks, rubric))
        fit_functions[method], squared_errors[method] = fit, (out_of_fold_predictions - marks) ** 2

    method = _select_method(results, squared_errors)
    model, _ = fit_functions[method](np.ones(len(marks), bool))
    retrained = [
        name
        for name, ensemble in base_model.ensembles.items()
        if model.ensembles[name] is not ensemble
    ]
    if model.fluency_model is not base_model.fluency_model:
        retrained.append("fluency")
    summary = {
        "method": method,
        "retrained": retrained,
        "trials": list(map(_serialize_result, results)),
        LINEAR_SCALE_KEY: True,
    }
    return replace(model, rubric=rubric, training_summary=summary)


def _select_method(
    results: Sequence[CrossValidationResult], squared_errors: Mapping[str, Float64Array]
) -> str:
    baseline = best = results[0]
    for result in results[1:]:
        gains = squared_errors[best.method] - squared_errors[result.method]
        if (
            gains.mean() > gains.std() / len(gains) ** 0.5
            and result.qwk >= baseline.qwk
            # If the marks are unrelated to the responses, a constant has the lowest error.
            and result.pearson > MIN_CORRELATION_Z / len(gains) ** 0.5
        ):
            best = result
    return best.method


def _create_fit_functions(
    base_model: ScoringModel,
    data: TrainingData,
    rubric: Rubric,
    methods: Sequence[str],
    config: TrainingConfig,
) -> Iterator[tuple[str, FitFunction]]:
    batch = SegmentBatch(data.features)
    indicator_scores, fused_scores = batch.predict_scores(base_model)
    converted_model = replace(base_model, rubric=rubric)
    default_scores = np.array(
        [
            converted_model.get_fusion(response.is_passage).calibration(fused_score)
            for response, fused_score in zip(data.features, fused_scores, strict=True)
        ]
    )

    def fit_calibration_only(train_mask: BoolArray) -> tuple[ScoringModel, Float64Array]:
        targets = rubric.normalize_scores(data.marks[train_mask])
        calibration = fit_calibration(fused_scores[train_mask], targets, rubric)
        return _replace_calibrations(converted_model, calibration), calibration(fused_scores)

    def create_fusion_fit(model: ScoringModel, inputs: Mapping[str, Float64Array]) -> FitFunction:
        model = replace(model, fused_indicator_names=tuple(indicator_scores), passage_fusion=None)

        def fit(train_mask: BoolArray) -> tuple[ScoringModel, Float64Array]:
            forest, calibration = fit_fusion(
                batch, inputs, data.marks, train_mask, rubric, config.seed
            )
            fitted = replace(model, forest=forest, calibration=calibration)
            return fitted, calibration(batch.aggregate_scores(fuse_scores(fitted, inputs)))

        return fit

    yield "default", lambda _: (converted_model, default_scores)
    if "calibration" in methods:
        yield "calibration", fit_calibration_only
    if "fusion" in methods:
        yield "fusion", create_fusion_fit(converted_model, indicator_scores)
    if "networks" in methods:
        model, inputs = _train_networks(converted_model, batch, indicator_scores, data, config)
        yield "networks", create_fusion_fit(model, inputs)


def _replace_calibrations(model: ScoringModel, calibration: Calibration) -> ScoringModel:
    """Return `model` with `calibration` for sentences, and for passages if it has their forest."""
    fusion = model.passage_fusion
    passage_fusion = fusion and Fusion(fusion.forest, calibration)
    return replace(model, calibration=calibration, passage_fusion=passage_fusion)


def _train_networks(
    model: ScoringModel,
    batch: SegmentBatch,
    indicator_scores: Mapping[str, Float64Array],
    data: TrainingData,
    config: TrainingConfig,
) -> tuple[ScoringModel, dict[str, Float64Array]]:
    """Return the fine-tuned model, and its forest's inputs out of fold.

    The overall marks train a separate ensemble and a regression. An indicator is trained only on
    its own marks, so that it keeps its meaning, and is replaced only if its error falls.
    """
    from interp_scorer.training.ensemble import cross_train_ensemble  # imports torch

    indices, inputs = batch.response_indices, dict(indicator_scores)
    folds = data.folds[indices]
    neural_indicators = {
        indicator.name: indicator
        for indicator in model.create_indicators()
        if isinstance(indicator, NeuralIndicator)
    }
    for name, marks in data.indicator_marks.items():
        targets = model.rubric.normalize_scores(marks)[indices]
        labeled = ~np.isnan(targets + inputs[name])
        if len(set(indices[labeled])) < data.min_indicator_marks or len(set(folds[labeled])) < 2:
            continue
        logger.info(Message(t"Training {name}"))
        if name == "fluency":
            tuned_model, predictions = _cross_fit_fluency(model, batch, targets, folds, labeled)
        else:
            ensemble, predictions = cross_train_ensemble(
                batch.get_network_inputs(name), targets, folds, config, model.ensembles[name]
            )
            tuned_model = replace(model, ensembles=model.ensembles | {name: ensemble})
            predictions = batch.combine_network_scores(neural_indicators[name], predictions)
        tuned_error, base_error = (
            ((scores - targets)[labeled] ** 2).sum() for scores in (predictions, inputs[name])
        )
        if tuned_error < base_error:
            model, inputs[name] = tuned_model, predictions

    logger.info(Message(t"Training networks on the overall marks"))
    targets, examples = (
        model.rubric.normalize_scores(data.marks),
        batch.get_network_inputs("content"),
    )
    ensemble, inputs[HOLISTIC] = cross_train_ensemble(
        examples, targets[indices], folds, config, model.ensembles["content"]
    )
    regression, predictions = cross_fit_regression(data.features, targets, data.folds)
    inputs[REGRESSION] = predictions[indices]
    ensembles = model.ensembles | {HOLISTIC: ensemble}
    return replace(model, ensembles=ensembles, regression=regression), inputs


def _cross_fit_fluency(
    model: ScoringModel,
    batch: SegmentBatch,
    targets: Float64Array,
    folds: IntArray,
    labeled: BoolArray,
) -> tuple[ScoringModel, Float64Array]:
    """Return `model` with a refitted fluency model, and each segment's out-of-fold prediction."""
    by_response = np.array([response.fluency_features for response in batch.responses])
    features = by_response[batch.response_indices]
    predictions = np.full(len(targets), np.nan)
    for fold in np.unique(folds):
        train_mask = labeled & (folds != fold)
        fold_model = fit_fluency_model(list(features[train_mask]), targets[train_mask])
        predictions[folds == fold] = [
            fold_model.predict(example) if example else np.nan
            for example in features[folds == fold]
        ]
    fluency_model = fit_fluency_model(list(features[labeled]), targets[labeled])
    return replace(model, fluency_model=fluency_model), predictions


def _measure_agreement(
    method: str, raw_scores: Float64Array, marks: Float64Array, rubric: Rubric
) -> CrossValidationResult:
    scores = [rubric.round_score(raw_score) for raw_score in raw_scores]
    metrics = (
        agreement.compute_rmse(raw_scores, marks),
        agreement.compute_pearson(scores, marks),
        agreement.compute_qwk(scores, marks),
        agreement.compute_consistency(scores, marks, rubric=rubric),
    )
    return CrossValidationResult(method, *np.nan_to_num(metrics).round(4).tolist())


def _serialize_result(result: CrossValidationResult) -> dict[str, object]:
    """The keys are stored in model.json, and are the columns of `Training.trials`."""
    return {
        "method": result.method,
        "rmse": result.rmse,
        "r": result.pearson,
        "qwk": result.qwk,
        "consistency": result.consistency,
    }
