"""Dependency parsing with stanza's graph parser, on weights that `recipes/tagger` trained."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import safe_open
from stanza.models.common.vocab import ROOT_ID
from stanza.models.depparse.model import GraphParser
from stanza.models.pos.vocab import WordVocab
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from interp_scorer.io.weights_checksum import verify_weights
from interp_scorer.training.loop import batch_by_length

BUILT_IN_PARSER = Path(__file__).with_name("parser.safetensors")
BATCH_SIZE = 8  # stanza scores every relation of every word pair, so padding is costly
EMPTY_LEMMA = "_"  # the parser is trained without lemmas

# The architecture of the stored weights, under stanza's option names. The recipe trains with it.
ARCHITECTURE = {
    "word_emb_dim": 40,
    "tag_emb_dim": 40,
    "hidden_dim": 96,
    "num_layers": 2,
    "deep_biaff_hidden_dim": 64,
    "pretrain": False,
    "char": False,
    "use_upos": False,
    "use_ufeats": False,
    "linearization": False,
    "distance": False,
}
_NO_DROPOUT = {"dropout": 0, "rec_dropout": 0, "word_dropout": 0}
# Arguments that `GraphParser.predict` requires and `ARCHITECTURE` leaves unread.
_UNUSED_INPUTS = dict.fromkeys(
    "word_mask wordchars wordchars_mask upos ufeats pretrained deprel word_orig_idx wordlens "
    "text".split()
)


class TaggedSentence(NamedTuple):
    words: Sequence[str]
    tags: Sequence[str]  # Penn Treebank


class Arc(NamedTuple):
    """The dependency arc into one word."""

    head: int  # counted from 1, and 0 for the root
    relation: str  # Universal Dependencies


class DependencyParser:
    """Loads stanza's model from safetensors, since stanza's own checkpoints are pickles.

    One instance may be called from several threads.
    """

    def __init__(self, weights_path: Path = BUILT_IN_PARSER) -> None:
        verify_weights(weights_path)
        with safe_open(weights_path, "pt") as file:
            weights, units = file.get_tensors(), json.loads(file.metadata()["units"])
        self._vocabularies = {name: _create_vocabulary(units[name]) for name in units}
        with torch.random.fork_rng(devices=[]):  # initialization must not advance a seeded run
            self._model = GraphParser(ARCHITECTURE | _NO_DROPOUT, self._vocabularies)
        # Only word dropout reads this parameter, so the file omits it.
        self._model.load_state_dict(weights | {"drop_replacement": self._model.drop_replacement})
        self._model.eval()

    def parse_sentences(self, sentences: Sequence[TaggedSentence]) -> list[list[Arc]]:
        """Return one arc per word for each of `sentences`, none of which may be empty."""
        arcs_by_index: dict[int, list[Arc]] = {}
        for indices in batch_by_length([len(words) for words, _ in sentences], BATCH_SIZE):
            indices.reverse()  # stanza packs a batch, which requires descending lengths
            batch = [sentences[index] for index in indices]
            arcs_by_index.update(zip(indices, self._parse_batch(batch), strict=True))
        return [arcs_by_index[index] for index in range(len(sentences))]

    @torch.no_grad()
    def _parse_batch(self, batch: Sequence[TaggedSentence]) -> list[list[Arc]]:
        word_ids = self._encode_units("word", [words for words, _ in batch])
        predictions = self._model.predict(
            word=word_ids,
            xpos=self._encode_units("xpos", [tags for _, tags in batch]),
            lemma=self._encode_units("lemma", [[EMPTY_LEMMA] * len(words) for words, _ in batch]),
            head=torch.zeros_like(word_ids[:, 1:]),  # only its shape is read
            sentlens=[len(words) + 1 for words, _ in batch],
            **_UNUSED_INPUTS,
        )
        return [[Arc(int(head), relation) for head, relation in arcs] for arcs in predictions]

    def _encode_units(self, vocabulary_name: str, sequences: Sequence[Sequence[str]]) -> Tensor:
        """Return the padded IDs of `sequences`, each prefixed with the root symbol."""
        vocabulary = self._vocabularies[vocabulary_name]
        id_sequences = [torch.tensor([ROOT_ID, *vocabulary.map(units)]) for units in sequences]
        return pad_sequence(id_sequences, batch_first=True)


def _create_vocabulary(units: list[str]) -> WordVocab:
    unit_ids = {symbol: index for index, symbol in enumerate(units)}
    return WordVocab.load_state_dict({"_id2unit": units, "_unit2id": unit_ids})
