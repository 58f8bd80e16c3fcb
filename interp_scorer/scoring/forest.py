"""The random forest that fuses the indicators, as plain arrays that need no scikit-learn."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from interp_scorer.data.arrays import BoolArray, Float64Array
from interp_scorer.io.model_directory import NamedArrays


@dataclass(frozen=True)
class Forest:
    """The nodes of all trees, concatenated. Every array but `roots` has one element per node."""

    roots: NDArray[np.int32]  # the index of each tree's root node
    left: NDArray[np.int32]  # the index of the child node; a leaf has its own index
    right: NDArray[np.int32]
    feature: NDArray[np.int32]  # the input column that the node splits on
    threshold: Float64Array  # values up to and including it go left
    missing_goes_left: BoolArray
    value: Float64Array

    def predict(self, inputs: Float64Array) -> Float64Array:
        """Return a normalized score for each row of `inputs`, in which NaN is a missing value."""
        rows = inputs.astype(np.float32)  # scikit-learn compares in single precision
        nodes = np.tile(self.roots, (len(rows), 1))
        while (self.left[nodes] != nodes).any():
            split_values = np.take_along_axis(rows, self.feature[nodes], 1)
            goes_left = np.where(
                np.isnan(split_values),
                self.missing_goes_left[nodes],
                split_values <= self.threshold[nodes],
            )
            nodes = np.where(goes_left, self.left[nodes], self.right[nodes])
        return self.value[nodes].mean(1).clip(0, 1)


def serialize_forest(forest: Forest) -> NamedArrays:
    return {
        "roots": forest.roots,
        "left": forest.left,
        "right": forest.right,
        "feature": forest.feature,
        "threshold": forest.threshold,
        "missing_goes_left": forest.missing_goes_left,
        "value": forest.value,
    }


def deserialize_forest(arrays: NamedArrays) -> Forest:
    return Forest(
        roots=arrays["roots"],
        left=arrays["left"],
        right=arrays["right"],
        feature=arrays["feature"],
        threshold=arrays["threshold"],
        missing_goes_left=arrays["missing_goes_left"],
        value=arrays["value"],
    )
