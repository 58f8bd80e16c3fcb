"""The input of a text indicator's networks."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from interp_scorer.data.arrays import Float32Array


class FeatureSequence(NamedTuple):
    """Two arrays with one row per sequence element, such as a token or a key point."""

    embeddings: Float32Array  # wide; the network projects them to a few dimensions
    scalar_features: Float32Array  # a few columns, which are not projected

    @classmethod
    def from_embeddings(cls, embeddings: Float32Array) -> Self:
        """Return a sequence without scalar features."""
        return cls(embeddings, embeddings[:, :0])


# The sequences of one segment, by input name. Only `response` is required.
#   response             a row for each token of the response
#   reference, source    the embeddings on which the paper conditions every token
#   expected             what the response should contain; the network gives each row a credit
#   overall              one row of features of the whole segment
# The names are stored in model directories. New columns must be appended, as a network reads only
# the leading columns that it was built for. That keeps every stored model working.
type NetworkInput = Mapping[str, FeatureSequence]
# By input name, the widths of `embeddings` and of `scalar_features`.
type InputShape = Mapping[str, Sequence[int]]


def create_zero_input(shape: InputShape) -> NetworkInput:
    """Return an input with one row of zeros in each sequence."""
    return {
        name: FeatureSequence(*(np.zeros((1, width), np.float32) for width in widths))
        for name, widths in shape.items()
    }


def get_input_shape(network_input: NetworkInput) -> InputShape:
    return {
        name: [sequence.embeddings.shape[1], sequence.scalar_features.shape[1]]
        for name, sequence in network_input.items()
    }
