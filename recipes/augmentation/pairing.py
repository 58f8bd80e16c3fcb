"""The paper's data augmentation, and the train-test splits that must precede it.

Each table has a row per response, with its `Item` in the column `item_record`.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from interp_scorer.evaluation.folds import assign_group_folds

FOLD_COUNT = 4  # the first is the test set


def pair_with_references(responses: pd.DataFrame, is_augmented: bool) -> pd.DataFrame:
    """Return a copy of each response for every reference, or for the first if not `is_augmented`.

    A copy's `item_record` has only that reference. The copies keep their response's index.
    """
    max_references = None if is_augmented else 1
    single_reference_items = [
        [replace(item, references=(text,)) for text in item.references[:max_references]]
        for item in responses["item_record"]
    ]
    return responses.assign(item_record=single_reference_items).explode("item_record")


def split_by_group(rows: pd.DataFrame, column: str, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return training rows and test rows that have no value of `column` in common."""
    group_ids = f"{seed} " + rows[column]
    test_mask = (group_ids.map(assign_group_folds(group_ids, FOLD_COUNT)) == 0).to_numpy()
    return rows[~test_mask], rows[test_mask]


def split_after_augmentation(
    responses: pd.DataFrame, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a deliberately leaky split, with copies of one response on both sides.

    The column `response` is a different ID for each copy. Only a response's first copy is tested.
    """
    copies = pair_with_references(responses, is_augmented=True)
    copies = copies.assign(
        response=np.arange(len(copies)).astype(str), is_first_copy=~copies.index.duplicated()
    )
    train, test = split_by_group(copies, "response", seed)
    return train, test[test["is_first_copy"].to_numpy()]
