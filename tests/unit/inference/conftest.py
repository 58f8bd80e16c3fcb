"""Empty caches, a mock hub, and a tiny BERT and Whisper with random weights."""

import json
import os

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer
from tokenizers.models import WordLevel

from tests.mock_hub import serve_mock_hub

CORRUPTED_BYTES = 2**16
HIDDEN_SIZE = 16
BERT_CONFIG = {
    "model_type": "bert",
    "hidden_size": HIDDEN_SIZE,
    "num_hidden_layers": 5,
    "num_attention_heads": 2,
    "max_position_embeddings": 20,
}


@pytest.fixture(autouse=True)
def cache_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("INTERP_SCORE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.delenv("INTERP_SCORE_PRECISION", raising=False)
    return tmp_path / "cache"


@pytest.fixture
def hub(monkeypatch):
    """A mock hub, which `HF_ENDPOINT` names."""
    with serve_mock_hub() as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        yield server


@pytest.fixture
def corrupt_file():
    """A function that zeroes up to 64 KiB from a file's middle, and keeps its size and mtime."""

    def zero_bytes(path):
        stat = path.stat()
        with path.open("r+b") as file:
            file.seek(stat.st_size // 2)
            file.write(bytes(min(CORRUPTED_BYTES, stat.st_size // 2)))
        os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))

    return zero_bytes


@pytest.fixture
def bert_tensors():
    shapes = {
        f"embeddings.{name}_embeddings.weight": (20, HIDDEN_SIZE)
        for name in ("word", "position", "token_type")
    }
    layer_names = ["embeddings.LayerNorm"]
    for index in range(BERT_CONFIG["num_hidden_layers"]):
        layer_names += [
            f"encoder.layer.{index}.{name}"
            for name in (
                *("attention.self.query", "attention.self.key", "attention.self.value"),
                *("attention.output.dense", "attention.output.LayerNorm"),
                *("intermediate.dense", "output.dense", "output.LayerNorm"),
            )
        ]
    for name in layer_names:
        is_norm = name.endswith("LayerNorm")
        shapes[f"{name}.weight"] = HIDDEN_SIZE if is_norm else (HIDDEN_SIZE, HIDDEN_SIZE)
        shapes[f"{name}.bias"] = HIDDEN_SIZE
    generator = np.random.default_rng(0)
    return {
        name: generator.normal(0, 0.3, shape).astype(np.float32) for name, shape in shapes.items()
    }


@pytest.fixture
def write_bert(tmp_path, bert_tensors):
    """A function that writes a checkpoint, with overrides for its config, and returns its path."""

    def write_checkpoint(name="bert", tensors=bert_tensors, **config):
        directory = tmp_path / name
        directory.mkdir()
        save_file(tensors, directory / "model.safetensors")
        (directory / "config.json").write_text(json.dumps(BERT_CONFIG | config))
        tokenizer = Tokenizer(WordLevel({"unknown": 0, "apple": 1}, "unknown"))
        tokenizer.enable_padding(length=8)
        tokenizer.save(str(directory / "tokenizer.json"))
        return directory

    return write_checkpoint


@pytest.fixture
def distilled_whisper_directory(tmp_path):
    """A checkpoint with large-v3's 128 mel bins, 2 decoder layers, and its teacher's heads."""
    size, matrix = 64, (64, 64)
    shapes = {
        "encoder.conv1.weight": (size, 128, 3),
        "encoder.conv2.weight": (size, size, 3),
        "encoder.conv1.bias": size,
        "encoder.conv2.bias": size,
        "encoder.embed_positions.weight": (1500, size),
        "decoder.embed_positions.weight": (448, size),
        "decoder.embed_tokens.weight": (20, size),
    }
    sublayers = ["fc1", "fc2", "final_layer_norm"]
    for attention in ("self_attn", "encoder_attn"):
        sublayers += [f"{attention}.{name}_proj" for name in ("q", "k", "v", "out")]
        sublayers.append(f"{attention}_layer_norm")
    layer_names = ["encoder.layer_norm", "decoder.layer_norm"]
    for layer in ("encoder.layers.0", "decoder.layers.0", "decoder.layers.1"):
        layer_names += [f"{layer}.{name}" for name in sublayers]
    for name in layer_names:
        shapes |= {f"{name}.weight": size if "norm" in name else matrix, f"{name}.bias": size}
    generator = np.random.default_rng(0)
    tensors = {
        name: generator.normal(0, 0.1, shape).astype(np.float16) for name, shape in shapes.items()
    }
    config = {
        "model_type": "whisper",
        "d_model": size,
        "num_mel_bins": 128,
        "vocab_size": 20,
        "encoder_layers": 1,
        "encoder_attention_heads": 2,
        "decoder_layers": 2,
        "decoder_attention_heads": 2,
    }
    generation_config = {"alignment_heads": [[1, 0], [25, 6]], "no_timestamps_token_id": 1}
    directory = tmp_path / "whisper"
    directory.mkdir()
    save_file(tensors, directory / "model.safetensors")
    (directory / "config.json").write_text(json.dumps(config))
    (directory / "generation_config.json").write_text(json.dumps(generation_config))
    vocabulary = {"unknown": 0, "<|notimestamps|>": 1}
    Tokenizer(WordLevel(vocabulary, "unknown")).save(str(directory / "tokenizer.json"))
    return directory
