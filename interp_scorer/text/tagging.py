"""Penn Treebank part-of-speech tagging, with a compact stanza model that runs in NumPy."""

import json
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from scipy.special import expit

from interp_scorer.data.arrays import Float32Array
from interp_scorer.errors import ModelError
from interp_scorer.inference.lstm import BiLSTM
from interp_scorer.io.weights_checksum import verify_weights
from interp_scorer.text.numbers import Token

BUILT_IN_TAGGER = Path(__file__).with_name("tagger.safetensors")
UNKNOWN_ID = 1  # in stanza's vocabularies
HIGHWAY_LAYER_COUNT = 2
EMBEDDING_CACHE_SIZE = 20_000  # tokens

type Tagger = Callable[[Sequence[str]], list[str]]

_TREEBANK_TOKEN = re.compile(r"'(?:s|d)\b|(?:(?!'(?:s|d)\b)\S)+")
# The prefixes of stanza's parameter names.
_CHARACTER_LSTM = "charmodel.charlstm"
_HIGHWAY_LSTM = "taggerlstm"


def split_treebank_tokens(tokens: Sequence[Token]) -> list[str]:
    """Split `tokens` as the treebanks do: "company's" is two tokens, and so is "5 million"."""
    return [part for token in tokens for part in _TREEBANK_TOKEN.findall(token.text)]


def load_tagger(path: str | None = None) -> Tagger:
    """Load the compact tagger in the `.safetensors` file `path`, or by default the built-in one.

    The result maps a non-empty list of treebank tokens to their tags.
    """
    path = path or str(BUILT_IN_TAGGER)
    if not path.endswith(".safetensors"):
        raise ModelError(
            t'`tagger` must be a compact tagger\'s .safetensors file or "built-in", got {path}'
        )
    try:
        return CompactTagger(Path(path))
    # The last three are raised by a safetensors file that contains something other than a tagger.
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise ModelError(t"Could not load the tagger {path}: {error}") from error


class CompactTagger:
    """The forward pass of stanza's tagger, for a file that `recipes/tagger` wrote.

    Word and character embeddings feed a highway BiLSTM, and a linear layer predicts each tag.
    """

    def __init__(self, path: Path) -> None:
        verify_weights(path)
        with safe_open(path, "numpy") as file:
            self._weights = file.get_tensors()
            vocabularies = json.loads(file.metadata()["units"])
        self._tags: list[str] = vocabularies["xpos"]
        self._word_ids, self._character_ids = (
            {symbol: index for index, symbol in enumerate(vocabularies[name])}
            for name in ("word", "char")
        )
        self._character_lstm = self._load_lstm(_CHARACTER_LSTM)
        self._highway_lstms = [
            self._load_lstm(f"{_HIGHWAY_LSTM}.lstm.{layer}") for layer in range(HIGHWAY_LAYER_COUNT)
        ]
        self._get_embedding = lru_cache(EMBEDDING_CACHE_SIZE)(self._embed_token)

    def __call__(self, tokens: Sequence[str]) -> list[str]:
        states = self._run_highway_lstm(np.stack([self._get_embedding(token) for token in tokens]))
        hidden_states = self._apply_linear("upos_hid", states).clip(min=0)
        logits = self._apply_linear("tag_clf.xpos", hidden_states)
        return [self._tags[tag_id] for tag_id in logits.argmax(1)]

    def _embed_token(self, token: str) -> Float32Array:
        """Concatenate the word embedding with an attention-pooled encoding of the characters."""
        weights = self._weights
        character_ids = [self._character_ids.get(character, UNKNOWN_ID) for character in token]
        states = self._character_lstm(
            weights["charmodel.char_emb.weight"][character_ids],
            self._get_initial_state(_CHARACTER_LSTM, 0),
        )
        pooled_state = expit(states @ weights["charmodel.char_attn.weight"][0]) @ states
        word_embedding = weights["word_emb.weight"][self._word_ids.get(token.lower(), UNKNOWN_ID)]
        return np.r_[word_embedding, weights["trans_char.weight"] @ pooled_state]

    def _run_highway_lstm(self, states: Float32Array) -> Float32Array:
        for layer, lstm in enumerate(self._highway_lstms):
            gate = expit(self._apply_linear(f"{_HIGHWAY_LSTM}.gate.{layer}", states))
            highway = np.tanh(self._apply_linear(f"{_HIGHWAY_LSTM}.highway.{layer}", states))
            states = lstm(states, self._get_initial_state(_HIGHWAY_LSTM, layer)) + gate * highway
        return states

    def _load_lstm(self, prefix: str) -> BiLSTM:
        forward_pattern = f"{prefix}.lstm.{{}}_l0"
        return BiLSTM.from_torch_weights(
            self._weights, forward_pattern, f"{forward_pattern}_reverse"
        )

    def _get_initial_state(self, prefix: str, layer: int) -> tuple[Float32Array, Float32Array]:
        """Return the learned hidden state and cell state for both directions of `layer`."""
        rows = slice(2 * layer, 2 * layer + 2)
        return self._weights[f"{prefix}_h_init"][rows], self._weights[f"{prefix}_c_init"][rows]

    def _apply_linear(self, prefix: str, inputs: Float32Array) -> Float32Array:
        return inputs @ self._weights[f"{prefix}.weight"].T + self._weights[f"{prefix}.bias"]
