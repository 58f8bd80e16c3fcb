"""The names under which the published methods store their arrays. They must never change."""

import torch
from torch import nn

from interp_scorer.io.model_directory import NamedArrays, add_prefix, select_prefix

STANDARDIZER_KEY = "standardiser"

# MSSF
VOCABULARY_KEY = "vocabulary"
DOC2VEC_KEY = "doc2vec"
WORD_EMBEDDING_KEY = "network.words.weight"
SENTENCE_LSTM_INPUT_KEY = "network.sentence_lstm.weight_ih_l0"
SENTENCE_LSTM_HIDDEN_KEY = "network.sentence_lstm.weight_hh_l0"
FEATURE_WEIGHTS_KEY = "network.feature_weights"

# The discourse model
USES_LONG_ENCODER_KEY = "long"
PCA_MEAN_KEY = "centre"
PCA_PROJECTION_KEY = "compression"
NGRAMS_KEY = "grams"
FEATURE_MASK_KEY = "kept"
HEAD_WEIGHTS_KEY = "head"
HEAD_BIAS_KEY = "bias"

_NETWORK_PREFIX = "network"
# The stored name of each attribute of `MssfNetwork` and `DiscourseNetwork` that has weights.
_STORED_ATTRIBUTE_NAMES = {
    "encoder": "encoder",
    "word_embedding": "words",
    "word_lstm": "word_lstm",
    "sentence_mean": "sentence_centre",
    "sentence_gain": "sentence_gain",
    "sentence_lstm": "sentence_lstm",
    "attention": "attention",
    "feature_weights": "feature_weights",
    "shallow_layer": "shallow",
    "output_layers": "output",
    "output_gain": "output_gain",
    "pca_mean": "centre",
    "pca_projection": "compression",
    "head_weights": "head",
    "head_bias": "bias",
}


def serialize_network(network: nn.Module) -> NamedArrays:
    """Return the state of `network` under its stored names."""
    arrays = {
        _get_stored_name(name): tensor.cpu().numpy()
        for name, tensor in network.state_dict().items()
    }
    return add_prefix(_NETWORK_PREFIX, arrays)


def restore_network(network: nn.Module, arrays: NamedArrays) -> None:
    """Load into `network` the state that `serialize_network` put among `arrays`."""
    state_names = {_get_stored_name(name): name for name in network.state_dict()}
    network.load_state_dict(
        {
            state_names[stored_name]: torch.tensor(array)
            for stored_name, array in select_prefix(_NETWORK_PREFIX, arrays).items()
        }
    )


def _get_stored_name(state_name: str) -> str:
    attribute, *path = state_name.split(".")
    return ".".join([_STORED_ATTRIBUTE_NAMES[attribute], *path])
