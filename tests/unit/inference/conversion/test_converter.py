import json

import pytest

from interp_scorer.errors import ModelError
from interp_scorer.inference.cache import ensure_converted

DEBERTA_V3 = {
    "model_type": "deberta-v2",
    "relative_attention": True,
    "share_att_key": True,
    "pos_att_type": "p2c|c2p",
    "position_buckets": 8,
}


def convert_and_read_settings(source_directory):
    return json.loads((ensure_converted(str(source_directory)) / "settings.json").read_bytes())


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({}, {"LABEL_0": 0, "LABEL_1": 1}),
        ({"id2label": {"0": "no", "1": "yes"}}, {"no": 0, "yes": 1}),
        ({"label2id": {"yes": 0}}, {"yes": 0}),
    ],
)
def test_settings_have_labels(write_bert, config, expected):
    settings = convert_and_read_settings(write_bert(**config))
    assert settings == {"kind": "text", "layers": 5, "labels": expected, "tokens": 20}


def test_roberta_positions_start_after_padding_id(write_bert):
    assert convert_and_read_settings(write_bert(model_type="roberta"))["tokens"] == 18


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"model_type": "gpt2"}, "it is a gpt2, not one of: whisper, bert"),
        ({"hidden_act": "relu"}, 'hidden_act = "relu"'),
        ({"position_embedding_type": "relative_key"}, "position_embedding_type"),
        ({"is_decoder": True}, "is_decoder = true, and only false is supported"),
        ({"model_type": "whisper", "activation_function": "relu"}, "activation_function"),
        ({"model_type": "deberta-v2"}, "relative_attention"),
        (DEBERTA_V3 | {"conv_kernel_size": 3}, "conv_kernel_size"),
        (DEBERTA_V3 | {"share_att_key": False}, "share_att_key"),
        (DEBERTA_V3 | {"position_buckets": -1}, "position_buckets"),
    ],
)
def test_unsupported_configuration_raises_model_error(write_bert, config, message):
    with pytest.raises(ModelError, match=message):
        ensure_converted(str(write_bert(**config)))


@pytest.mark.parametrize("filename", ["model.safetensors", "config.json", "tokenizer.json"])
def test_missing_file_is_named(write_bert, filename):
    source_directory = write_bert()
    (source_directory / filename).unlink()
    with pytest.raises(ModelError, match=f"it has no {filename}"):
        ensure_converted(str(source_directory))


@pytest.mark.parametrize("filename", ["model.safetensors", "config.json"])
def test_truncated_file_is_named(write_bert, filename):
    path = write_bert() / filename
    path.write_bytes(path.read_bytes()[:-10])
    with pytest.raises(ModelError, match=f"its {filename} is"):
        ensure_converted(str(path.parent))
