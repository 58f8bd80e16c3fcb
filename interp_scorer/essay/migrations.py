"""Upgrade essay models of earlier formats, in memory."""

import numpy as np

from interp_scorer.io.model_directory import NamedArrays


def migrate_method_arrays(
    arrays: NamedArrays, method_name: str, format_version: int
) -> NamedArrays:
    """Return one prompt's method `arrays`, stored in `format_version`, in the current format."""
    if format_version == 1 and method_name == "mssf":
        # Format 2 added a center and two gains to the network. These values have no effect.
        embedding_size = arrays["network.sentence_lstm.weight_ih_l0"].shape[1]
        neutral_buffers = {
            "network.sentence_centre": np.zeros(embedding_size, np.float32),
            "network.sentence_gain": np.ones(1, np.float32),
            "network.output_gain": np.ones(1, np.float32),
        }
        return neutral_buffers | arrays
    return arrays
