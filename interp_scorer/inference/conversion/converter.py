"""Convert a model in the format of transformers to a directory of ONNX graphs."""

import json
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto
from tokenizers import Tokenizer

from interp_scorer.inference.conversion.bert import TEXT_MODEL_TYPES, convert_text_model
from interp_scorer.inference.conversion.checkpoint import (
    MISSING_WEIGHTS_MESSAGE,
    Checkpoint,
    read_json_object,
)
from interp_scorer.inference.conversion.graph import GraphBuilder
from interp_scorer.inference.conversion.whisper import convert_whisper
from interp_scorer.inference.layout import (
    CONFIG_FILE,
    GENERATION_CONFIG_FILE,
    OVERFLOW_PROBE_GRAPH,
    SETTINGS_FILE,
    SHARD_INDEX_FILE,
    TOKENIZER_FILE,
    WEIGHTS_FILE,
)
from interp_scorer.messages import Message

NO_TIMESTAMPS_TOKEN = "<|notimestamps|>"
TOKENIZER_REMEDY = Message(
    t"Put the model in a folder with the {TOKENIZER_FILE} of its base model, and name that folder"
)


def check_convertible(source_directory: Path, filenames: Collection[str]) -> None:
    """Raise `ValueError` for the defects that can be found without the weights.

    `filenames` are all of the model's files, including those that are not downloaded yet.
    """
    if WEIGHTS_FILE not in filenames and SHARD_INDEX_FILE not in filenames:
        raise ValueError(MISSING_WEIGHTS_MESSAGE)
    model_type = read_json_object(source_directory / CONFIG_FILE).get("model_type")
    supported_types = ("whisper", *TEXT_MODEL_TYPES)
    if model_type not in supported_types:
        raise ValueError(Message(t"it is a {model_type}, not one of: {', '.join(supported_types)}"))
    _check_tokenizer(source_directory)


def convert_model(source_directory: Path, output_directory: Path) -> None:
    """Write the graphs, tokenizer and settings of a Whisper or a text encoder.

    Raises `ValueError` if the model is malformed or unsupported.
    """
    check_convertible(source_directory, [path.name for path in source_directory.iterdir()])
    checkpoint = Checkpoint.from_directory(source_directory)
    config = read_json_object(source_directory / CONFIG_FILE)
    if config["model_type"] == "whisper":
        generation = _read_generation_config(source_directory)
        settings = convert_whisper(checkpoint, config, generation, output_directory)
    else:
        settings = convert_text_model(checkpoint, config, output_directory)
    (output_directory / SETTINGS_FILE).write_text(json.dumps(settings))
    shutil.copyfile(source_directory / TOKENIZER_FILE, output_directory / TOKENIZER_FILE)
    _write_overflow_probe(output_directory)


def _read_generation_config(source_directory: Path) -> dict[str, Any]:
    """Older checkpoints have their generation options in `CONFIG_FILE`."""
    path = source_directory / GENERATION_CONFIG_FILE
    return read_json_object(path if path.is_file() else source_directory / CONFIG_FILE)


def _check_tokenizer(source_directory: Path) -> None:
    path = source_directory / TOKENIZER_FILE
    if not path.is_file():
        raise ValueError(Message(t"it has no {TOKENIZER_FILE}. {TOKENIZER_REMEDY}"))
    try:
        tokenizer = Tokenizer.from_buffer(path.read_bytes())
    except ValueError as error:
        raise ValueError(Message(t"its {TOKENIZER_FILE} is damaged: {error}")) from error
    # Whisper large-v3 added a language token, which shifts the IDs of the later special tokens.
    expected_id = _read_generation_config(source_directory).get("no_timestamps_token_id")
    actual_id = tokenizer.token_to_id(NO_TIMESTAMPS_TOKEN)
    if expected_id is not None and actual_id != expected_id:
        raise ValueError(
            Message(
                t"its {TOKENIZER_FILE} belongs to another model: the ID of "
                t"{NO_TIMESTAMPS_TOKEN} is "
                t"{actual_id}, not {expected_id}. {TOKENIZER_REMEDY}"
            )
        )


def _write_overflow_probe(output_directory: Path) -> None:
    """Write the graph with which the runtime detects an int8 kernel that saturates."""
    graph = GraphBuilder(output_directory, OVERFLOW_PROBE_GRAPH)
    rows = graph.add_input("rows", TensorProto.UINT8, [8, 64])
    product = graph.add_node("MatMulInteger", rows, np.full((64, 64), 127, np.int8))
    graph.write_graphs({"product": product})
