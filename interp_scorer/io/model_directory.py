"""A model directory: settings in JSON and arrays in safetensors. Nothing is pickled."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from interp_scorer.errors import InputError, ModelError
from interp_scorer.io.atomic import write_atomically
from interp_scorer.io.checksums import compute_sha256
from interp_scorer.messages import Message, describe_cause

WEIGHTS_FILE = "weights.safetensors"
CHECKSUM_KEY = "sha256"  # in the settings file. Earlier releases did not write it

type NamedArrays = dict[str, NDArray[Any]]


class ModelFiles(NamedTuple):
    settings: dict[str, Any]
    weights: bytes  # the contents of `WEIGHTS_FILE`


def encode_arrays(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    return safetensors.numpy.save(
        {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    )


def decode_arrays(weights: bytes) -> NamedArrays:
    return safetensors.numpy.load(weights)


def add_prefix(prefix: str, arrays: Mapping[str, NDArray[Any]]) -> NamedArrays:
    """Rename each array to `prefix.name`."""
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def select_prefix(prefix: str, arrays: Mapping[str, NDArray[Any]]) -> NamedArrays:
    """Return the arrays named `prefix.name`, keyed by `name`."""
    return {
        name.removeprefix(f"{prefix}."): array
        for name, array in arrays.items()
        if name.startswith(f"{prefix}.")
    }


def compute_files_checksum(files: ModelFiles) -> str:
    """Return the SHA-256 of the settings, without `CHECKSUM_KEY`, followed by the weights."""
    return compute_sha256(json.dumps(remove_checksum(files.settings)).encode() + files.weights)


def remove_checksum(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key != CHECKSUM_KEY}


def verify_checksum(files: ModelFiles) -> str:
    """Return the checksum of `files`. Raises `ValueError` if they store a different one."""
    checksum = compute_files_checksum(files)
    if files.settings.get(CHECKSUM_KEY, checksum) != checksum:
        raise ValueError(Message(t"it is damaged, since its files do not match their checksum"))
    return checksum


def write_model_directory(directory: Path, settings_file: str, files: ModelFiles) -> None:
    """Write the settings last, so that an interrupted write is not mistaken for a model."""
    settings_text = json.dumps(files.settings, indent=1, ensure_ascii=False) + "\n"
    try:
        directory.mkdir(parents=True, exist_ok=True)
        write_atomically(directory / WEIGHTS_FILE, files.weights)
        write_atomically(directory / settings_file, settings_text.encode())
    except OSError as error:
        raise ModelError(t"Cannot write a model to {directory}: {describe_cause(error)}") from error


@contextmanager
def read_model_directory(
    directory: Path, settings_file: str, max_format_version: int
) -> Iterator[ModelFiles]:
    """Yield the directory's files for the block to deserialize.

    Raises `ModelError` if they cannot be read, or if the block finds them malformed.
    """
    try:
        settings = json.loads((directory / settings_file).read_bytes())
        if settings["format_version"] > max_format_version:
            raise ModelError(
                t"{directory} was written by a newer interp-score. Upgrade to use it. If it was "
                t"not, it is damaged. Restore it from a copy"
            )
        yield ModelFiles(settings, (directory / WEIGHTS_FILE).read_bytes())
    except (
        OSError,
        ValueError,
        LookupError,
        TypeError,
        safetensors.SafetensorError,
        InputError,
    ) as error:
        raise ModelError(
            t"{directory} is not a usable model directory: {error}. Restore it from a copy, or "
            t"train it again. For the built-in model, reinstall interp-score"
        ) from error
