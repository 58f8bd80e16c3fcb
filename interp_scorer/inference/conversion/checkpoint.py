"""Read a checkpoint in the format of transformers, one tensor at a time.

A malformed checkpoint raises `ValueError`, with a message that follows "Could not convert NAME:".
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import ml_dtypes  # noqa: F401  (It registers bfloat16 with NumPy.)
import numpy as np
from numpy.typing import DTypeLike, NDArray
from safetensors import SafetensorError, safe_open

from interp_scorer.data.arrays import Float32Array
from interp_scorer.inference.layout import SHARD_INDEX_FILE, WEIGHTS_FILE
from interp_scorer.messages import Message, join_messages

MISSING_WEIGHTS_MESSAGE = Message(
    t"it has no {WEIGHTS_FILE}. Name a model in the format of transformers"
)
LEGACY_SUFFIXES = {"LayerNorm.gamma": "LayerNorm.weight", "LayerNorm.beta": "LayerNorm.bias"}
# The graphs use the exact GELU, from which the tanh approximations differ by less than 0.001.
GELU_ACTIVATIONS = ("gelu", "gelu_python", "gelu_new", "gelu_fast", "gelu_pytorch_tanh")


class LayerWeights(NamedTuple):
    """The parameters of a linear, convolutional or normalization layer, in torch's shapes."""

    weight: Float32Array
    bias: Float32Array


class TensorLocation(NamedTuple):
    path: Path
    stored_name: str


@dataclass(frozen=True)
class Checkpoint:
    """The tensors whose names start with `prefix`. Methods take names relative to it."""

    locations: Mapping[str, TensorLocation]
    prefix: str = ""

    @classmethod
    def from_directory(cls, directory: Path) -> Self:
        """Index the weights in `directory`, which may be sharded. No tensor is read yet."""
        locations = {}
        for path in _find_weight_files(directory):
            with _open_safetensors(path) as file:
                stored_names = file.keys()
            for name in stored_names:
                locations[_replace_legacy_suffix(name)] = TensorLocation(path, name)
        return cls(locations)

    def select_module(self, name: str) -> Self:
        return replace(self, prefix=f"{self.prefix}{name}.")

    def has_module(self, name: str) -> bool:
        return any(key.startswith(f"{self.prefix}{name}.") for key in self.locations)

    def select_base_model(self, name: str) -> Self:
        """Select the module `name`, under which only a checkpoint with a task head is nested."""
        return self.select_module(name) if self.has_module(name) else self

    def read_tensor(self, name: str, dtype: DTypeLike = np.float32) -> NDArray[Any]:
        location = self.locations.get(self.prefix + name)
        if location is None:
            raise ValueError(Message(t"its weights have no tensor {self.prefix}{name}"))
        with _open_safetensors(location.path) as file:
            tensor = file.get_tensor(location.stored_name)
        return tensor.astype(dtype, copy=False)

    def read_layer(self, name: str, has_bias: bool = True) -> LayerWeights:
        """Return a layer's parameters in float32. Without `has_bias`, the bias is zero."""
        weight = self.read_tensor(f"{name}.weight")
        # These zeros have the weights' signs, and converted files are compared byte for byte.
        bias = self.read_tensor(f"{name}.bias") if has_bias else weight[:, 0] * 0
        return LayerWeights(weight, bias)


def read_json_object(path: Path) -> dict[str, Any]:
    try:
        contents = json.loads(path.read_bytes())
    except FileNotFoundError as error:
        raise ValueError(Message(t"it has no {path.name}")) from error
    except ValueError as error:
        raise ValueError(Message(t"its {path.name} is not valid JSON: {error}")) from error
    if not isinstance(contents, dict):
        raise ValueError(Message(t"its {path.name} is not a JSON object"))
    return contents


def check_config_value(config: Mapping[str, Any], key: str, *supported_values: object) -> None:
    """Raise `ValueError` for an option that the graphs do not implement."""
    if config[key] not in supported_values:
        supported = join_messages(Message(t" or "), map(json.dumps, supported_values))
        raise ValueError(
            Message(
                t"its config.json has {key} = {json.dumps(config[key])}, "
                t"and only {supported} is supported"
            )
        )


def _find_weight_files(directory: Path) -> list[Path]:
    if (directory / WEIGHTS_FILE).is_file():
        return [directory / WEIGHTS_FILE]
    if (directory / SHARD_INDEX_FILE).is_file():
        weight_map = read_json_object(directory / SHARD_INDEX_FILE).get("weight_map", {})
        return [directory / filename for filename in sorted(set(weight_map.values()))]
    raise ValueError(MISSING_WEIGHTS_MESSAGE)


@contextmanager
def _open_safetensors(path: Path) -> Iterator[Any]:
    try:
        with safe_open(path, "numpy", backend="pread") as file:  # mmap would double peak memory.
            yield file
    except SafetensorError as error:
        raise ValueError(Message(t"its {path.name} is damaged: {error}")) from error


def _replace_legacy_suffix(name: str) -> str:
    for legacy_suffix, suffix in LEGACY_SUFFIXES.items():
        if name.endswith(legacy_suffix):
            return name.removesuffix(legacy_suffix) + suffix
    return name
