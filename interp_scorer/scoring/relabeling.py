"""The parts of a machine score that depend on the levels: error probabilities and `misheard`."""

import math
from dataclasses import replace

from interp_scorer.data.flags import Flag
from interp_scorer.data.rubric import Rubric
from interp_scorer.data.scores import MachineScore
from interp_scorer.scoring.ambiguity import assess_ambiguity
from interp_scorer.scoring.confidence import (
    LARGE_ERROR,
    WRONG_LEVEL,
    compute_error_probability,
    compute_level_features,
    predict_error_logit,
)

MIN_PROBABILITY = 0.0005  # half of the precision of a stored probability


def apply_levels(score: MachineScore, rubric: Rubric) -> MachineScore:
    """Derive the probabilities, `misheard` and its note from the logits and readings of `score`."""
    assert score.raw_score is not None
    ambiguity = assess_ambiguity(score.alternative_readings, score.raw_score, rubric)
    flags = {*score.flags, Flag.MISHEARD} if ambiguity.note else {*score.flags} - {Flag.MISHEARD}
    logits = score.error_logits
    return replace(
        score,
        flags=tuple(sorted(flags)),
        note=ambiguity.note,
        error_probability=compute_error_probability(logits[WRONG_LEVEL], ambiguity.level_risk),
        large_error_probability=compute_error_probability(
            logits[LARGE_ERROR], ambiguity.large_error_risk
        ),
    )


def relabel_score(score: MachineScore, old_rubric: Rubric, new_rubric: Rubric) -> MachineScore:
    """Return `score`, which was computed under `old_rubric`, for the levels of `new_rubric`.

    Only the logits' terms for `compute_level_features` are replaced, so the other stored inputs
    need not be those of this release. A score of run format 3 has no alternative readings, and
    keeps `misheard`. One of an earlier format is returned as it is.
    """
    raw_score = score.raw_score
    probabilities = score.error_probability, score.large_error_probability
    if raw_score is None or probabilities[0] is None or probabilities[1] is None:
        return score
    old_features = compute_level_features(raw_score, old_rubric)
    new_features = compute_level_features(raw_score, new_rubric)
    old_logits = score.error_logits or {
        WRONG_LEVEL: _compute_logit(probabilities[0]),
        LARGE_ERROR: _compute_logit(probabilities[1]),
    }
    logits = {
        error_type: logit
        + predict_error_logit(error_type, new_features)
        - predict_error_logit(error_type, old_features)
        for error_type, logit in old_logits.items()
    }
    if not score.error_logits:
        return replace(
            score,
            error_probability=compute_error_probability(logits[WRONG_LEVEL]),
            large_error_probability=compute_error_probability(logits[LARGE_ERROR]),
        )
    features = {**score.confidence_features, **new_features}
    relabeled_score = replace(score, confidence_features=features, error_logits=logits)
    return apply_levels(relabeled_score, new_rubric)


def _compute_logit(probability: float) -> float:
    probability = min(max(probability, MIN_PROBABILITY), 1 - MIN_PROBABILITY)
    return math.log(probability / (1 - probability))
