import numpy as np
import pytest
from safetensors.numpy import save

from interp_scorer.errors import ModelError
from interp_scorer.text.normalization import normalize_text
from interp_scorer.text.tagging import load_tagger, split_treebank_tokens


def test_clitics_and_multiword_numbers_are_split():
    tokens = split_treebank_tokens(normalize_text("The company's five million cars"))
    assert tokens == ["the", "company", "'s", "5", "million", "cars"]


@pytest.mark.parametrize("path", ["default", "combined.pt"])
def test_stanza_package_or_checkpoint_is_rejected(path):
    with pytest.raises(ModelError, match=rf'`tagger` .*\.safetensors file or "built-in".*{path}'):
        load_tagger(path)


def test_error_for_missing_file_includes_path(tmp_path):
    with pytest.raises(ModelError, match=r"missing\.safetensors"):
        load_tagger(str(tmp_path / "missing.safetensors"))


@pytest.mark.parametrize(
    "content",
    [b"not safetensors", save({"bias": np.zeros(1)}), save({"bias": np.zeros(1)}, {"units": "{}"})],
    ids=["corrupt", "no_metadata", "no_vocabulary"],
)
def test_file_that_is_not_tagger_raises_model_error(tmp_path, content):
    path = tmp_path / "invalid.safetensors"
    path.write_bytes(content)
    with pytest.raises(ModelError, match=r"invalid\.safetensors"):
        load_tagger(str(path))
