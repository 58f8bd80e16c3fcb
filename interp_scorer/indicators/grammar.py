"""The input of the grammar indicator: the response's Penn Treebank tags and hidden states."""

from collections.abc import Sequence

import numpy as np

from interp_scorer.indicators.network_input import FeatureSequence, NetworkInput
from interp_scorer.text.entailment import NliModel
from interp_scorer.text.numbers import Token
from interp_scorer.text.tagging import Tagger, split_treebank_tokens

# Stored models depend on the order of both lists.
TAGS = """
    CC CD DT EX FW IN JJ JJR JJS MD NN NNP NNPS NNS PDT POS PRP PRP$ RB RBR RBS RP TO UH VB VBD
    VBG VBN VBP VBZ WDT WP WP$ WRB
""".split()
# Tags alone cannot distinguish "is go" from "has go", or "a books" from "the books".
FUNCTION_WORDS = """
    a an the this that these those many much more most very every i we you he she it they be am is
    are was were been being have has had do does did will would can not to of in on at by for from
    with as than and but so if because although there
""".split()
UNKNOWN_TAG = "X"
_COLUMN_INDICES = {symbol: index for index, symbol in enumerate([*TAGS, *FUNCTION_WORDS])}


def build_grammar_input(
    tokens: Sequence[Token], tagger: Tagger, nli_model: NliModel
) -> NetworkInput:
    """Return a row per treebank token: its one-hot tag and function word, and its hidden state.

    The network's projection of the one-hot columns is the paper's randomly initialized embedding.
    """
    words = split_treebank_tokens(tokens)
    one_hot = np.zeros((len(words), len(_COLUMN_INDICES)), np.float32)
    for row, word, tag in zip(one_hot, words, tagger(words), strict=True):
        row[[_COLUMN_INDICES[symbol] for symbol in (tag, word) if symbol in _COLUMN_INDICES]] = 1
    embeddings = np.concatenate([one_hot, nli_model.encode_words(words)], 1)
    return {"response": FeatureSequence.from_embeddings(embeddings)}


def decode_tags(grammar_input: NetworkInput) -> list[str]:
    """Return each treebank token's tag, or `UNKNOWN_TAG` if it is not in `TAGS`."""
    one_hot = grammar_input["response"].embeddings[:, : len(TAGS)].tolist()
    return [TAGS[row.index(1)] if 1 in row else UNKNOWN_TAG for row in one_hot]
