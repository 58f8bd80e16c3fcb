"""Attribute a raw score to the indicators by exact Shapley values, with full marks as baseline."""

import itertools
import math
from collections.abc import Callable, Mapping

import numpy as np

from interp_scorer.data.arrays import Float64Array
from interp_scorer.scoring.forest import Forest
from interp_scorer.scoring.model import HOLISTIC, REGRESSION

TRAINED = "trained"  # the joint contribution of the forest inputs that `train` added
UNANSWERED = "unanswered"  # the contribution of a passage's unanswered segments
CONTRIBUTION_DECIMALS = 3


def compute_contributions(
    forest: Forest,
    fusion_inputs: Mapping[str, Float64Array],
    segment_weights: Float64Array,
    to_raw_score: Callable[[Float64Array], Float64Array],
) -> tuple[float, dict[str, float]]:
    """Return the raw score with full marks on every input, and each input's contribution.

    The base value and the contributions sum to the raw score. An input that is NaN has none.

    Args:
        forest: The fusion forest.
        fusion_inputs: The forest's columns in order, each with a normalized score per segment.
        segment_weights: Each answered segment's fraction of the item.
        to_raw_score: Maps the forest's normalized scores to raw scores.
    """
    inputs = np.column_stack(list(fusion_inputs.values()))
    column_players = [TRAINED if name in (HOLISTIC, REGRESSION) else name for name in fusion_inputs]
    is_missing = np.isnan(inputs[0])
    players = dict.fromkeys(itertools.compress(column_players, ~is_missing))
    # A coalition is a bit mask of the players that have their actual scores instead of full marks.
    player_bits = {player: 1 << index for index, player in enumerate(players)}
    coalitions = np.arange(2 ** len(players))
    # A column without a player gets no bit, so it stays NaN in every coalition.
    column_bits = np.array([player_bits.get(player, 0) for player in column_players])
    uses_actual_score = (coalitions[:, None] & column_bits) == column_bits
    rows = np.where(uses_actual_score[:, None], inputs, 1.0).reshape(-1, len(column_players))
    segment_scores = forest.predict(rows).reshape(len(coalitions), -1)
    coalition_scores = to_raw_score(segment_scores @ segment_weights)
    base_value = float(to_raw_score(segment_scores[0, :1])[0])

    contributions = {}
    if segment_weights.sum() < 1 - 1e-9:
        contributions[UNANSWERED] = _round_value(coalition_scores[0] - base_value)
    for player, bit in player_bits.items():
        shapley_value = _compute_shapley_value(coalition_scores, bit, len(players))
        contributions[player] = _round_value(shapley_value)
    return _round_value(base_value), contributions


def _compute_shapley_value(
    coalition_scores: Float64Array, player_bit: int, player_count: int
) -> float:
    """Return a player's mean marginal contribution. `coalition_scores` is indexed by bit mask."""
    return sum(
        (coalition_scores[coalition | player_bit] - coalition_scores[coalition])
        / (player_count * math.comb(player_count - 1, coalition.bit_count()))
        for coalition in range(len(coalition_scores))
        if not coalition & player_bit
    )


def _round_value(value: float) -> float:
    return round(float(value), CONTRIBUTION_DECIMALS) + 0.0  # adding 0.0 turns -0.0 into 0.0
