"""Make a forest deduct a little for halting delivery, which no marked transcript can teach it."""

import numpy as np

from interp_scorer.data.scores import INDICATOR_NAMES
from interp_scorer.scoring.forest import Forest

MAX_DEDUCTION = 0.075  # as a fraction of the score
# Normalized fluency at and below which all of it is deducted, and above which none is.
FLUENCY_RANGE = (0.55, 0.85)


def add_fluency_splits(forest: Forest) -> Forest:
    """Give each tree a root that sends halting speech to a copy of it with lower values.

    The thresholds are evenly spaced, so the mean deduction is linear over `FLUENCY_RANGE`. A
    response without a fluency score takes the original tree.
    """
    node_count, tree_count = len(forest.value), len(forest.roots)
    fluency_columns = np.full(tree_count, INDICATOR_NAMES.index("fluency"), np.int32)
    return Forest(
        roots=np.arange(tree_count, dtype=np.int32) + 2 * node_count,
        left=np.r_[forest.left, forest.left + node_count, forest.roots + node_count].astype("i4"),
        right=np.r_[forest.right, forest.right + node_count, forest.roots].astype("i4"),
        feature=np.r_[forest.feature, forest.feature, fluency_columns],
        threshold=np.r_[
            forest.threshold, forest.threshold, np.linspace(*FLUENCY_RANGE, tree_count)
        ],
        missing_goes_left=np.r_[np.tile(forest.missing_goes_left, 2), np.zeros(tree_count, bool)],
        value=np.r_[forest.value, forest.value * (1 - MAX_DEDUCTION), np.zeros(tree_count)],
    )
