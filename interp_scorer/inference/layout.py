"""The files in a converted model's directory, which conversion writes and the runtime reads.

This is a stored format: offline machines keep caches and packs that earlier releases wrote.
"""

import os
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from interp_scorer.data.arrays import Float32Array

CONVERSION = 1  # Increment it when the graphs change, so that every model is converted again.

SETTINGS_FILE = "settings.json"
TOKENIZER_FILE = "tokenizer.json"
OVERFLOW_PROBE_GRAPH = "overflow"

# The files that conversion reads, in the format of transformers.
CONFIG_FILE = "config.json"
GENERATION_CONFIG_FILE = "generation_config.json"
WEIGHTS_FILE = "model.safetensors"
SHARD_INDEX_FILE = "model.safetensors.index.json"
SOURCE_JSON_FILES = (CONFIG_FILE, GENERATION_CONFIG_FILE, SHARD_INDEX_FILE, TOKENIZER_FILE)

# The arithmetic of the matrix products. Both precisions read the same int8 weights.
INT8, FLOAT32 = PRECISIONS = ("int8", "float32")
LAYERS_PER_GRAPH = 4  # A text model is split, so that a caller can stop at an early layer.
LINEAR_LAYERS_PER_GRAPH = 4 * LAYERS_PER_GRAPH  # attention's input and output, and feed-forward's


class LowRankUpdate(NamedTuple):
    """Adds `inputs @ down @ up` to the output of one of a text model's linear layers."""

    down: Float32Array
    up: Float32Array


def get_cache_directory() -> Path:
    return Path(os.environ.get("INTERP_SCORE_CACHE") or user_cache_path("interp-score", False))


def get_graph_path(directory: Path, graph_name: str, precision: str) -> Path:
    return directory / f"{graph_name}.{precision}.onnx"
