"""The built-in tagger, and parity of the NumPy forward pass with stanza."""

import pytest
import stanza
import torch

from interp_scorer.text.normalization import normalize_text
from interp_scorer.text.tagging import load_tagger, split_treebank_tokens
from recipes.tagger.compact import save_compact_model
from recipes.tagger.train import train_tagger

CONLLU_SENTENCE = (
    "1\tDogs\t_\tNOUN\tNNS\t_\t2\tnsubj\t_\t_\n"
    "2\tbark\t_\tVERB\tVBP\t_\t0\troot\t_\t_\n"
    "3\t.\t_\tPUNCT\t.\t_\t2\tpunct\t_\t_\n\n"
)


@pytest.fixture
def trainer(tmp_path):
    """A stanza tagger that was trained on a toy treebank."""
    for name in ("en_ewt-ud-train", "en_eslspok-ud-train"):
        (tmp_path / f"{name}.conllu").write_text(CONLLU_SENTENCE * 5)
    return train_tagger(tmp_path, 40)


def build_stanza_pipeline(trainer, directory):
    checkpoint_path = directory / "tagger.pt"
    trainer.save(checkpoint_path)
    # stanza writes a legacy format that its own `weights_only` loader rejects.
    torch.save(torch.load(checkpoint_path, weights_only=False), checkpoint_path)
    (directory / "resources.json").write_text("{}")
    return stanza.Pipeline(
        "en",
        dir=str(directory),
        processors="tokenize,pos",
        tokenize_pretokenized=True,
        pos_model_path=str(checkpoint_path),
        allow_unknown_language=True,
        download_method=None,
        use_gpu=False,
        logging_level="ERROR",
    )


def test_compact_tagger_predicts_same_tags_as_stanza(trainer, tmp_path):
    compact_path = tmp_path / "tagger.safetensors"
    save_compact_model(trainer.model.state_dict(), trainer.vocab.state_dict(), compact_path)
    tagger, pipeline = load_tagger(str(compact_path)), build_stanza_pipeline(trainer, tmp_path)
    assert tagger(["dogs", "bark"]) == ["NNS", "VBP"]
    for text in ["dogs bark", "bark bark dogs", "nobody has seen these dogs bark", "7"]:
        expected_tags = [word.xpos for word in pipeline([text.split()]).iter_words()]
        assert tagger(text.split()) == expected_tags


def test_built_in_tagger_assigns_penn_treebank_tags():
    tokens = normalize_text("The company's workers didn't sell five million cars")
    expected_tags = "DT NN POS NNS VBD RB VB CD CD NNS".split()
    assert load_tagger()(split_treebank_tokens(tokens)) == expected_tags
