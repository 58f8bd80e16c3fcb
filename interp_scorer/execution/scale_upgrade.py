"""Move a run from before format 4, whose scores map through its cut-offs, to the linear scale."""

import logging
from contextlib import suppress
from dataclasses import replace

import numpy as np

from interp_scorer.data.rubric import DEFAULT_RUBRIC, Rubric
from interp_scorer.errors import ModelError
from interp_scorer.execution.config import ScoringConfig
from interp_scorer.messages import Message
from interp_scorer.scoring.serialization import load_model

logger = logging.getLogger(__name__)

LINEAR_SCALE_NOTICE = Message(
    t"This run's scores are stretched to fit its levels, so they are not the share of the marks "
    t"earned. `linear_scale=True` marks the whole run again on a linear scale"
)


def resolve_scale(config: ScoringConfig, linear_scale: bool) -> ScoringConfig:
    """Return `config`, without its piecewise rubric if `linear_scale` is set and that matters.

    Otherwise log `LINEAR_SCALE_NOTICE` if its levels are out of proportion with the model's.
    """
    if not (rubric := config.signature.piecewise_rubric):
        return config
    model_rubric = _read_model_rubric(config)
    if linear_scale and not _is_mapping_linear(model_rubric, rubric):
        return replace(config, signature=replace(config.signature, piecewise_rubric=None))
    if not linear_scale and _has_nonlinear_levels(model_rubric, rubric):
        logger.warning(LINEAR_SCALE_NOTICE)
    return config


def _read_model_rubric(config: ScoringConfig) -> Rubric:
    with suppress(ModelError):  # a finished run opens without its model
        return load_model(config.get_model_directory()).rubric
    return DEFAULT_RUBRIC


def _is_mapping_linear(model_rubric: Rubric, rubric: Rubric) -> bool:
    """Return whether both mappings give the same raw scores and indicators."""
    # A model's indicators reach its own rubric through the cut-offs on either mapping.
    default_scores = np.linspace(DEFAULT_RUBRIC.minimum, DEFAULT_RUBRIC.maximum, 101)
    model_scores = DEFAULT_RUBRIC.convert_piecewise(default_scores, model_rubric)
    linear_scores = model_rubric.convert_scores(model_scores, rubric)
    raw_scores = model_rubric.convert_piecewise(model_scores, rubric)
    indicator_scores = DEFAULT_RUBRIC.convert_piecewise(default_scores, rubric)
    return np.allclose([raw_scores, indicator_scores], linear_scores)


def _has_nonlinear_levels(model_rubric: Rubric, rubric: Rubric) -> bool:
    """Rubrics with different numbers of levels map linearly."""
    model_bounds, bounds = (
        other.normalize_scores([bound for _, bound in other.levels])
        for other in (model_rubric, rubric)
    )
    return len(bounds) == len(model_bounds) and not np.allclose(bounds, model_bounds)
