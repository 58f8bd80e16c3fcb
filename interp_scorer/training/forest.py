"""Fit the random forest that fuses the indicators."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestRegressor

from interp_scorer.data.arrays import Float64Array
from interp_scorer.scoring.forest import Forest

TREE_COUNT = 200
MIN_SAMPLES_PER_LEAF = 8
MAX_LEAVES_PER_TREE = 250  # approximate: it sets the leaf size for a large sample
OFF_TOPIC_LEAF_COUNT = 3  # the number of leaves that the synthetic off-topic rows could fill
MAX_OFF_TOPIC_SCORE = 0.08  # their normalized keywords and content scores


def fit_forest(
    inputs: Float64Array, targets: Float64Array, seed: int = 0
) -> tuple[Forest, Float64Array]:
    """Return a forest that is non-decreasing in every input, and each row's out-of-bag prediction.

    `inputs` are out-of-fold normalized scores, with keywords and content in the first two columns.
    """
    off_topic_rows = _synthesize_off_topic_rows(inputs, seed)
    regressor = RandomForestRegressor(
        TREE_COUNT,
        min_samples_leaf=max(len(targets) // MAX_LEAVES_PER_TREE, MIN_SAMPLES_PER_LEAF),
        monotonic_cst=[1] * inputs.shape[1],
        oob_score=True,
        random_state=seed,
    )
    regressor.fit(
        np.vstack([inputs, off_topic_rows]), np.append(targets, np.zeros(len(off_topic_rows)))
    )
    return convert_forest(regressor), regressor.oob_prediction_[: len(targets)]


def convert_forest(sklearn_forest: Any) -> Forest:
    """Return the `Forest` that is equivalent to a fitted scikit-learn forest regressor."""
    trees = [estimator.tree_ for estimator in sklearn_forest.estimators_]
    node_counts = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *node_counts[:-1]])

    def concatenate_attribute(name: str) -> NDArray[Any]:
        return np.concatenate([getattr(tree, name) for tree in trees]).ravel()

    def convert_children(name: str) -> NDArray[np.int32]:
        children = concatenate_attribute(name)  # indices within each tree; -1 at a leaf
        offsets = np.repeat(roots, node_counts)
        return np.where(children < 0, np.arange(len(children)), children + offsets).astype(np.int32)

    return Forest(
        roots=roots.astype(np.int32),
        left=convert_children("children_left"),
        right=convert_children("children_right"),
        feature=concatenate_attribute("feature").clip(min=0).astype(np.int32),
        threshold=concatenate_attribute("threshold"),
        missing_goes_left=concatenate_attribute("missing_go_to_left").astype(bool),
        value=concatenate_attribute("value"),
    )


def _synthesize_off_topic_rows(inputs: Float64Array, seed: int) -> Float64Array:
    """Return resampled `inputs` with near-zero keywords and content, whose target is zero.

    A forest cannot predict below its lowest target, and a sample may have no off-topic response.
    """
    row_count = max(
        OFF_TOPIC_LEAF_COUNT * MIN_SAMPLES_PER_LEAF,
        OFF_TOPIC_LEAF_COUNT * len(inputs) // MAX_LEAVES_PER_TREE,
    )
    generator = np.random.default_rng(seed)
    rows = generator.choice(inputs, row_count)
    rows[:, :2] = generator.uniform(0, MAX_OFF_TOPIC_SCORE, (row_count, 2))
    return rows
