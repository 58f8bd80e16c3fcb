"""Parity of the converted models with transformers, and with the files of earlier releases."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer
from tokenizers.models import WordLevel
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

from interp_scorer import ModelError
from interp_scorer.asr.whisper import Whisper
from interp_scorer.inference import registry
from interp_scorer.inference.cache import ensure_converted
from interp_scorer.inference.conversion.deberta import compute_log_buckets
from interp_scorer.inference.conversion.spectrogram import compute_mel_filters
from interp_scorer.inference.download import fetch_model, get_converted_directory
from interp_scorer.inference.layout import PRECISIONS
from interp_scorer.inference.runtime import OnnxModel, TextModel
from interp_scorer.io.audio import SAMPLE_RATE
from interp_scorer.io.checksums import hash_values
from interp_scorer.text.entailment import NliModel
from interp_scorer.training.transformer import load_transformer, load_weights, run_model
from tests.helpers import generate_noise
from tests.model_cache import load_text_model, load_whisper

TEXT = "Because of the drought, apple output fell by 15% this year."
# Hashes of the manifests that release 0.4.1 wrote, without `encoder.weights`.
MANIFEST_HASHES = {
    registry.DEFAULT_NLI_MODEL: "463ac5664ebd7468b197af83",
    registry.DEFAULT_ENCODER: "d1017cbee1d6447c065fe6d8",
    registry.DEFAULT_WHISPER: "6940c6669d0eda0c59cfe820",
}
CONVERT_WITHOUT_TORCH = """
import sys
from interp_scorer.inference.cache import ensure_converted

for name in sys.argv[1:]:
    ensure_converted(name)
assert not {"torch", "transformers", "stanza"} & set(sys.modules)
"""
TINY_TEXT_CONFIG = {
    "vocab_size": 50,
    "hidden_size": 64,
    "intermediate_size": 128,
    "num_hidden_layers": 5,
    "num_attention_heads": 4,
}
DEBERTA_V3_CONFIG = {
    "relative_attention": True,
    "share_att_key": True,
    "position_buckets": 16,
    "norm_rel_ebd": "layer_norm",
    "pos_att_type": "p2c|c2p",
    "position_biased_input": False,
}
TINY_WHISPER_CONFIG = {
    "d_model": 64,
    "encoder_layers": 1,
    "encoder_attention_heads": 4,
    "encoder_ffn_dim": 128,
    "decoder_layers": 2,
    "decoder_attention_heads": 2,
    "decoder_ffn_dim": 128,
}


def compute_cosines(actual, expected):
    return torch.cosine_similarity(torch.tensor(actual), expected, -1)


def save_random_model(model_class, config, directory, dtype=torch.float32, **save_options):
    """Save a model with random weights in `dtype`, and return it in float32."""
    torch.manual_seed(0)
    model = model_class(model_class.config_class(**config)).eval().requires_grad_(False)
    for parameter in model.parameters():  # Biases and layer norms are initialized to constants.
        parameter += 0.05 * torch.randn_like(parameter)
    model.to(dtype).save_pretrained(directory, **save_options)
    Tokenizer(WordLevel({"unknown": 0}, "unknown")).save(str(directory / "tokenizer.json"))
    return model.float()


def is_conversion_current(name):
    """Return whether the cached conversion is newer than every file of the inference package."""
    manifest_path = get_converted_directory(name) / "checksums.json"
    source_paths = Path(registry.__file__).parent.rglob("*.py")
    source_time = max(path.stat().st_mtime for path in source_paths)
    return manifest_path.exists() and manifest_path.stat().st_mtime > source_time


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("INTERP_SCORE_CACHE", str(tmp_path / "cache"))


def test_nli_model_matches_transformers(monkeypatch):
    reference, tokenizer = load_transformer(
        registry.DEFAULT_NLI_MODEL, transformers.AutoModelForSequenceClassification, 384
    )
    for repeat_count in (1, 17):  # The long text reaches the logarithmic position buckets.
        texts = TEXT.split() * repeat_count, ["apples", "were", "scarce"]
        encodings = tokenizer.encode_batch([texts, texts[::-1]], is_pretokenized=True)
        expected = run_model(reference, encodings).logits.softmax(-1)
        for precision in PRECISIONS:
            monkeypatch.setenv("INTERP_SCORE_PRECISION", precision)
            nli_model = NliModel(load_text_model(registry.DEFAULT_NLI_MODEL))
            probabilities = np.exp(nli_model.predict_entailment(*texts).log_probs)
            np.testing.assert_allclose(probabilities, expected, atol=0.05, err_msg=precision)


def test_encoder_matches_transformers(monkeypatch):
    reference, tokenizer = load_transformer(registry.DEFAULT_ENCODER, transformers.AutoModel, 512)
    encoding = tokenizer.encode(TEXT)
    expected = run_model(reference, [encoding]).last_hidden_state
    for precision in PRECISIONS:
        monkeypatch.setenv("INTERP_SCORE_PRECISION", precision)
        states = load_text_model(registry.DEFAULT_ENCODER).run([encoding.ids])["layer12"]
        assert compute_cosines(states, expected).min() > 0.995, precision


def test_whisper_matches_transformers(read_samples, monkeypatch):
    """The default Whisper has the same architecture, and its conversion is pinned below."""
    directory, samples = fetch_model(registry.DRAFT_WHISPER), read_samples("001_Q1")
    reference = load_weights(directory, transformers.WhisperForConditionalGeneration)
    processor = transformers.WhisperProcessor.from_pretrained(directory)
    features = processor(samples, sampling_rate=SAMPLE_RATE, return_tensors="pt").input_features
    expected = reference.model.encoder(features)
    token_ids = reference.generate(encoder_outputs=expected, language="en")[0]
    expected_text = processor.decode(token_ids, skip_special_tokens=True).strip()
    for precision in PRECISIONS:  # A loop, so that the slow reference runs once.
        monkeypatch.setenv("INTERP_SCORE_PRECISION", precision)
        whisper = load_whisper(registry.DRAFT_WHISPER)
        actual = whisper.encode_audio(samples, full_window=True)
        cosines = compute_cosines(actual.window_states, expected.last_hidden_state[0])
        assert cosines.mean() > 0.99, precision
        assert whisper.decode_text(actual, beam_size=1).text == expected_text, precision


def test_text_model_is_rejected_as_whisper():
    with pytest.raises(ModelError, match="not a speech model"):
        Whisper(registry.DEFAULT_ENCODER)


@pytest.mark.parametrize("name", MANIFEST_HASHES)
def test_conversion_is_byte_identical_to_earlier_releases(name, tmp_path, monkeypatch):
    """A change in the last bit of one constant can move a raw score: see `reproducible`."""
    if not is_conversion_current(name):  # CI converts the models just before the tests.
        monkeypatch.setenv("INTERP_SCORE_CACHE", str(tmp_path))
    directory = ensure_converted(name)
    manifest = json.loads((directory / "checksums.json").read_bytes())
    manifest.pop("encoder.weights", None)  # The last bits of its DFT basis depend on the platform.
    assert hash_values(manifest) == MANIFEST_HASHES[name]
    for path in tmp_path.rglob("*.weights"):  # pytest does not delete recent temporary directories.
        path.unlink()


def test_conversion_imports_no_deep_learning_library(tmp_path, empty_cache):
    configs = {
        "BertModel": TINY_TEXT_CONFIG,
        "DebertaV2ForSequenceClassification": TINY_TEXT_CONFIG | DEBERTA_V3_CONFIG,
        "WhisperForConditionalGeneration": TINY_WHISPER_CONFIG,
    }
    for class_name, config in configs.items():
        save_random_model(getattr(transformers, class_name), config, tmp_path / class_name)
    (tmp_path / "WhisperForConditionalGeneration" / "generation_config.json").unlink()
    directories = [tmp_path / class_name for class_name in configs]
    subprocess.run([sys.executable, "-c", CONVERT_WITHOUT_TORCH, *directories], check=True)


@pytest.mark.parametrize(
    ("class_name", "config"),
    [
        ("BertModel", {}),
        ("BertForMaskedLM", {}),
        ("RobertaForMaskedLM", {"type_vocab_size": 1}),
        ("XLMRobertaModel", {}),
        ("DebertaV2Model", DEBERTA_V3_CONFIG),
        ("DebertaV2ForSequenceClassification", DEBERTA_V3_CONFIG | {"position_biased_input": True}),
    ],
)
def test_text_architecture_matches_transformers(class_name, config, tmp_path, empty_cache):
    model_class = getattr(transformers, class_name)
    reference = save_random_model(model_class, TINY_TEXT_CONFIG | config, tmp_path)
    token_ids = torch.randint(2, 50, (2, 40))
    expected = reference(token_ids, output_hidden_states=True)
    outputs = TextModel(str(tmp_path)).run(token_ids.tolist())
    assert compute_cosines(outputs["layer5"], expected.hidden_states[5]).min() > 0.9995
    if class_name.endswith("Classification"):
        np.testing.assert_allclose(outputs["logits"], expected.logits, atol=0.02)
    else:
        assert "logits" not in outputs


@pytest.mark.parametrize(
    ("config", "dtype", "is_multilingual"),
    [
        ({"num_mel_bins": 128, "vocab_size": 51866}, torch.float16, True),
        ({"vocab_size": 51864, "tie_word_embeddings": False}, torch.bfloat16, False),
    ],
)
def test_sharded_whisper_variant_matches_transformers(
    config, dtype, is_multilingual, tmp_path, empty_cache
):
    model_class = transformers.WhisperForConditionalGeneration
    reference = save_random_model(
        model_class, TINY_WHISPER_CONFIG | config, tmp_path, dtype, max_shard_size="1MB"
    )
    (tmp_path / "generation_config.json").unlink()
    model = OnnxModel(str(tmp_path), "speech")
    assert model.settings["multilingual"] == is_multilingual
    assert model.settings["aligning_heads"] == [[1, 0], [1, 1]]

    samples = generate_noise(30)
    extractor = transformers.WhisperFeatureExtractor(reference.config.num_mel_bins)
    features = extractor(samples, sampling_rate=SAMPLE_RATE, return_tensors="pt").input_features
    states = model.load_graph("encoder").run({"samples": samples[None, None]})["states"]
    expected_states = reference.model.encoder(features).last_hidden_state
    assert compute_cosines(states, expected_states).min() > 0.999

    inputs = {"states": states[0, :2], "mask": np.zeros(config["vocab_size"], np.float32)}
    log_probs = model.load_graph("vocabulary").run(inputs)["log_probabilities"]
    expected = reference.proj_out(torch.tensor(inputs["states"])).log_softmax(-1)
    np.testing.assert_allclose(log_probs, expected, atol=0.05)


@pytest.mark.parametrize("filter_count", [80, 128])
def test_mel_filters_match_transformers(filter_count):
    expected = transformers.WhisperFeatureExtractor(feature_size=filter_count).mel_filters.T
    np.testing.assert_allclose(compute_mel_filters(filter_count), expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize(("bucket_count", "max_distance"), [(256, 512), (256, 1024), (16, 512)])
def test_log_buckets_match_transformers(bucket_count, max_distance):
    distances = np.arange(-max_distance, max_distance)
    expected = make_log_bucket_position(torch.tensor(distances), bucket_count, max_distance)
    buckets = compute_log_buckets(distances, bucket_count, max_distance)
    np.testing.assert_array_equal(buckets, expected)
