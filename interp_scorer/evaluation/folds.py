"""Grouped cross-validation folds, so that no item or speaker leaks from one fold to another."""

from collections.abc import Iterable, Sequence

import numpy as np

from interp_scorer.data.arrays import IntArray
from interp_scorer.io.checksums import compute_sha256

FOLD_COUNT = 5
MAX_FOLD_FRACTION = 0.4  # of the responses


def assign_group_folds(group_ids: Iterable[str], fold_count: int) -> dict[str, int]:
    """Map each group ID to a fold index in `range(fold_count)`, round-robin in SHA-256 order."""
    shuffled_ids = sorted(set(group_ids), key=lambda group_id: compute_sha256(group_id.encode()))
    return {group_id: index % fold_count for index, group_id in enumerate(shuffled_ids)}


def choose_folds(
    item_ids: Sequence[str], candidate_ids: Sequence[str], seed: int = 0
) -> tuple[str, IntArray]:
    """Return the name of the grouping that was used, and each response's fold index.

    The grouping is the first of "items", "candidates" and "responses" that gives `FOLD_COUNT`
    balanced folds. Items come first because generalizing to new items is the strictest test.
    Raises `ValueError` if there are too few responses.
    """
    response_ids = [str(index) for index in range(len(item_ids))]
    groupings = {"items": item_ids, "candidates": candidate_ids, "responses": response_ids}
    for grouping, group_ids in groupings.items():
        seeded_ids = [f"{seed} {group_id}" for group_id in group_ids]
        folds_by_id = assign_group_folds(seeded_ids, FOLD_COUNT)
        folds = np.array([folds_by_id[group_id] for group_id in seeded_ids])
        max_fold_size = MAX_FOLD_FRACTION * len(folds)
        if len(folds_by_id) >= FOLD_COUNT and np.bincount(folds).max() <= max_fold_size:
            return grouping, folds
    raise ValueError(f"{len(item_ids)} responses are too few for {FOLD_COUNT} folds")
