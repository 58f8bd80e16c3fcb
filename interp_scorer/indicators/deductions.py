"""Weigh a response's errors: each indicator is 1 less a weighted sum of deduction features."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from interp_scorer.data.arrays import Float64Array
from interp_scorer.data.meaning import MeaningAlignment, UnitVerdict
from interp_scorer.indicators.features import SegmentFeatures

# An error counts from none to one over this range, so that small doubts do not add up in a passage.
ERROR_PROBABILITY_RANGE = (0.15, 0.75)
# Every unit is a chance of a false alarm, so beyond this many, an error's odds are divided by the
# ratio. The training passages are no longer.
MAX_UNADJUSTED_UNIT_COUNT = 25
# An addition counts in full from the first length, and as several claims beyond the second.
MIN_CLAIM_WORDS, MAX_CLAIM_WORDS = 5, 14


class DeductionFeatures(NamedTuple):
    """All are 0 for a perfect response. Stored models depend on the order: append new ones."""

    network_deficit: float  # 1 less the score of the indicator's networks
    # 1 less each of the `MarkEstimates`
    mark_deficit: float
    keywords_deficit: float
    content_deficit: float
    translation_deficit: float
    # Fractions of the reference
    minor_loss_fraction: float
    partial_fraction: float
    omitted_fraction: float
    # Serious errors are counted, not averaged, so they cost as much in a passage of any length.
    wrong_detail_count: float
    reversal_count: float
    invention_count: float
    has_wrong_detail: float
    has_reversal: float
    has_wrong_number: float  # by the exact comparison of numbers
    has_substitution: float  # an unexpected number, or another name, month, unit or the like


def compute_deduction_features(
    alignment: MeaningAlignment, segments: Sequence[SegmentFeatures], network_score: float
) -> DeductionFeatures:
    def sum_fractions(verdict: UnitVerdict) -> float:
        return sum(unit.weight * unit.get_probability(verdict) for unit in alignment.units)

    def weigh_errors(probabilities: Sequence[float]) -> Float64Array:
        values = np.array(probabilities)
        odds_divisor = max(len(alignment.units) / MAX_UNADJUSTED_UNIT_COUNT, 1)
        adjusted = values / (values + odds_divisor * (1 - values))
        return np.interp(adjusted, ERROR_PROBABILITY_RANGE, (0, 1))

    wrong_details, reversals = (
        weigh_errors([unit.get_probability(verdict) for unit in alignment.units])
        for verdict in (UnitVerdict.WRONG_DETAIL, UnitVerdict.REVERSED)
    )
    inventions = weigh_errors([addition.probability for addition in alignment.additions])
    lengths = np.array([len(addition.token_indices) for addition in alignment.additions])
    claim_counts = np.maximum(np.minimum(lengths / MIN_CLAIM_WORDS, 1), lengths / MAX_CLAIM_WORDS)
    mark, keywords, content, translation = (1 - estimate for estimate in alignment.estimates)
    return DeductionFeatures(
        network_deficit=1 - network_score,
        mark_deficit=mark,
        keywords_deficit=keywords,
        content_deficit=content,
        translation_deficit=translation,
        minor_loss_fraction=sum_fractions(UnitVerdict.MINOR_LOSS),
        partial_fraction=sum_fractions(UnitVerdict.PARTIAL),
        omitted_fraction=sum_fractions(UnitVerdict.OMITTED),
        wrong_detail_count=float(wrong_details.sum()),
        reversal_count=float(reversals.sum()),
        invention_count=float(inventions @ claim_counts),
        has_wrong_detail=float(wrong_details.max()),
        has_reversal=float(reversals.max()),
        has_wrong_number=any(
            segment.match_details.missing_numbers and segment.match_details.unexpected_numbers
            for segment in segments
        ),
        has_substitution=any(any(segment.match_details.error_mask) for segment in segments),
    )


def apply_deductions(
    features: Sequence[float] | Float64Array, weights: Float64Array
) -> Float64Array:
    """Return the normalized score of one `DeductionFeatures`, or of each row of an array."""
    return np.clip(1 - np.asarray(features, float)[..., : len(weights)] @ weights, 0, 1)
