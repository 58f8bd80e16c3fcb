import json
import os

import numpy as np
import pytest

from interp_scorer.asr.decoder import Decoder, EncoderOutput
from interp_scorer.errors import InputError, ModelError
from interp_scorer.inference.cache import ensure_converted
from interp_scorer.inference.integrity import build_manifest
from interp_scorer.inference.runtime import OnnxModel, TextModel, get_cpu_precision

TOKEN_IDS = [[1, 2, 3], [4, 5, 6]]


@pytest.fixture
def model_name(write_bert):
    return str(write_bert())


def test_telemetry_is_disabled():
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_unknown_precision_is_rejected(monkeypatch):
    assert get_cpu_precision() == "int8"
    monkeypatch.setenv("INTERP_SCORE_PRECISION", "bfloat16")
    with pytest.raises(InputError, match="bfloat16, not int8 or float32"):
        get_cpu_precision()


def test_text_model_is_rejected_as_speech_model(model_name):
    with pytest.raises(ModelError, match="not a speech model"):
        OnnxModel(model_name, "speech")


def test_tokenizer_does_not_pad(model_name):
    assert OnnxModel(model_name, "text").load_tokenizer().encode("apple").ids == [1]


def test_graph_returns_only_requested_outputs(model_name):
    model = OnnxModel(model_name, "text")
    inputs = {"input": model.copy_to_device(np.array(TOKEN_IDS, np.int64))}
    assert list(model.load_graph("layers0").run(inputs, ["layer2"])) == ["layer2"]


def test_damaged_graph_does_not_change_outputs(model_name, corrupt_file):
    expected = TextModel(model_name).run(TOKEN_IDS)["layer5"]
    corrupt_file(ensure_converted(model_name) / "layers0.int8.onnx")
    np.testing.assert_array_equal(TextModel(model_name).run(TOKEN_IDS)["layer5"], expected)


def test_cached_distilled_whisper_has_usable_alignment_heads(distilled_whisper_directory):
    directory = ensure_converted(str(distilled_whisper_directory))
    settings = json.loads((directory / "settings.json").read_bytes())
    assert settings["aligning_heads"] == [[1, 0], [1, 1]]
    (directory / "settings.json").write_text(json.dumps(settings | {"aligning_heads": [[25, 6]]}))
    (directory / "checksums.json").write_text(build_manifest(directory))

    model = OnnxModel(str(distilled_whisper_directory), "speech")
    samples = np.zeros((1, 1, 16_000), np.float32)
    states = model.load_graph("encoder").run({"samples": samples})["states"][0]
    decoder_state = Decoder(model).create_state(EncoderOutput(states, 1.0))
    assert decoder_state.compute_cross_attention([1, 2, 3]).shape == (2, 3, 50)


def test_layer_count_skips_later_graphs(model_name):
    model = TextModel(model_name, layer_count=99)
    assert model.layer_count == 5
    assert model.run(TOKEN_IDS)["layer5"].shape == (2, 3, 16)
    assert "layer5" not in model.run(TOKEN_IDS, layer_count=2)
    assert "layer5" not in TextModel(model_name, layer_count=4).run(TOKEN_IDS)
