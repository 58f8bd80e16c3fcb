"""An essay model's directory: `essay-model.json` and `weights.safetensors`.

The arrays of prompt `n` are named `n.scaling`, `n.guards.*` and `n.method.*`. The guards and each
method name their own arrays.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from interp_scorer.errors import ErrorCollector, ModelError
from interp_scorer.essay.guards import deserialize_guards, serialize_guards
from interp_scorer.essay.method import Method
from interp_scorer.essay.migrations import migrate_method_arrays
from interp_scorer.essay.registry import create_method
from interp_scorer.essay.scorer import EssayModel, PromptScorer
from interp_scorer.inference.registry import DEFAULT_NLI_MODEL, add_revision
from interp_scorer.io.checksums import compute_sha256
from interp_scorer.io.model_directory import (
    CHECKSUM_KEY,
    WEIGHTS_FILE,
    ModelFiles,
    NamedArrays,
    add_prefix,
    compute_files_checksum,
    decode_arrays,
    encode_arrays,
    read_model_directory,
    remove_checksum,
    select_prefix,
    verify_checksum,
    write_model_directory,
)
from interp_scorer.io.serialization import deserialize_rubric, serialize_rubric
from interp_scorer.messages import Message

FORMAT_VERSION = 2
SETTINGS_FILE = "essay-model.json"
CHECKSUM_LENGTH = 12  # hexadecimal digits
UNSTORED_SETTINGS = frozenset(["device"])  # they describe the machine that trains
# A user edits these when the files that they name move, so they are not verified.
PATH_SETTINGS = frozenset(["glove", "wordnet", "norms", "encoder", "long_encoder"])


def save_essay_model(model: EssayModel, training_summary: pd.DataFrame, directory: Path) -> None:
    """Write `model` to `directory`. `training_summary` is stored for people to read."""
    arrays: NamedArrays = {"trained_on": np.array(sorted(model.training_hashes), np.int64)}
    for index, scorer in enumerate(model.scorers.values()):
        arrays |= add_prefix(f"{index}.method", scorer.method_arrays)
        arrays |= add_prefix(f"{index}.guards", serialize_guards(scorer.guards))
        arrays[f"{index}.scaling"] = scorer.scaling
    weights = encode_arrays(arrays)
    # The model's checksum depends on the order of these keys.
    settings = {
        "format_version": FORMAT_VERSION,
        "method": model.method_name,
        "settings": _serialize_method_settings(model.method),
        "reader": add_revision(DEFAULT_NLI_MODEL),
        "prompts": [
            {"text": prompt, "rubric": serialize_rubric(scorer.rubric)}
            for prompt, scorer in model.scorers.items()
        ],
        "training": json.loads(training_summary.to_json(orient="records")),
        "checksum": _compute_checksum(weights),
    }
    settings[CHECKSUM_KEY] = compute_files_checksum(_select_verified_contents(settings))
    write_model_directory(directory, SETTINGS_FILE, ModelFiles(settings, weights))


def load_essay_model(directory: Path) -> EssayModel:
    """Load a model of any format.

    Raises `ModelError` if it is missing or damaged, and `InputError` if its method needs an extra
    or a file that is missing.
    """
    if not (directory / SETTINGS_FILE).is_file():
        raise ModelError(t"{directory} has no {SETTINGS_FILE}. Make a model with `train_essays()`")
    input_errors = ErrorCollector()  # so that they are not reported as damage to the directory
    with (
        read_model_directory(directory, SETTINGS_FILE, FORMAT_VERSION) as files,
        input_errors.collect_errors(),
    ):
        model = _deserialize_model(files)
    input_errors.raise_errors()
    return model


def _serialize_method_settings(method: Method[Any]) -> dict[str, Any]:
    return {
        key: getattr(method, field_name)
        for key, field_name in method.SETTING_FIELDS.items()
        if key not in UNSTORED_SETTINGS
    }


def _select_verified_contents(settings: dict[str, Any]) -> ModelFiles:
    """Return what `CHECKSUM_KEY` covers. The key `checksum` stands for the weights."""
    method_settings = {
        key: value for key, value in settings["settings"].items() if key not in PATH_SETTINGS
    }
    return ModelFiles(settings | {"settings": method_settings}, b"")


def _deserialize_model(files: ModelFiles) -> EssayModel:
    settings = files.settings
    if _compute_checksum(files.weights) != settings["checksum"]:
        raise ValueError(Message(t"{WEIGHTS_FILE} is damaged"))
    verify_checksum(_select_verified_contents(settings))
    method_name = settings["method"]
    method = create_method(method_name, settings["settings"])
    arrays = decode_arrays(files.weights)
    scorers = {}
    for index, prompt in enumerate(settings["prompts"]):
        method_arrays = select_prefix(f"{index}.method", arrays)
        scorers[prompt["text"]] = PromptScorer(
            method,
            migrate_method_arrays(method_arrays, method_name, settings["format_version"]),
            arrays[f"{index}.scaling"],
            deserialize_guards(select_prefix(f"{index}.guards", arrays)),
            deserialize_rubric(prompt["rubric"]),
        )
    return EssayModel(
        method_name,
        method,
        scorers,
        training_hashes=frozenset(arrays["trained_on"].tolist()),
        checksum=_compute_checksum(json.dumps(remove_checksum(settings)).encode()),
    )


def _compute_checksum(contents: bytes) -> str:
    return compute_sha256(contents)[:CHECKSUM_LENGTH]
