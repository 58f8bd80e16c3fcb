"""Natural language inference (NLI) in both directions between a response and a reference."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax

from interp_scorer.data.arrays import Float32Array
from interp_scorer.inference.runtime import TextModel
from interp_scorer.text.encoder import pool_subwords

MAX_TOKENS = 384  # subword tokens in a pair of texts; a longer pair is truncated
PAIR_LAYER_OFFSETS = (3, 0)  # the layers that give a pair's word states, counted from the last
SINGLE_TEXT_LAYER = 8


@dataclass(frozen=True)
class NliOutput:
    """In `log_probs` and `cls_states`, row 0 has the response as premise, row 1 the reference."""

    log_probs: Float32Array  # one column per class of the model
    cls_states: Float32Array  # the last layer's [CLS] states, which the classifier reads
    reference_states: Float32Array  # one row per word, with the response as premise
    response_states: Float32Array  # one row per word, with the reference as premise


class NliModel:
    """An NLI cross-encoder. It sets the tokenizer of `model` to truncate at `MAX_TOKENS`."""

    def __init__(self, model: TextModel) -> None:
        self._model = model
        model.tokenizer.enable_truncation(MAX_TOKENS)
        # The column of `NliOutput.log_probs` for the entailment class.
        self.entailment_index: int = model.settings["labels"]["entailment"]

    def encode_words(self, words: Sequence[str]) -> Float32Array:
        """Return a hidden state for each word of a single text.

        The states indicate grammatical errors, as DeBERTa was pretrained to detect replaced tokens.
        """
        encoding = self._model.tokenizer.encode(list(words), is_pretokenized=True)
        states = self._model.run([encoding.ids], SINGLE_TEXT_LAYER)[f"layer{SINGLE_TEXT_LAYER}"]
        return pool_subwords(states[0], encoding, len(words))

    def predict_entailment(self, response: Sequence[str], reference: Sequence[str]) -> NliOutput:
        """Classify the pair twice, with each list of words in turn as the premise."""
        forward, backward = (
            self._model.tokenizer.encode(list(premise), list(hypothesis), is_pretokenized=True)
            for premise, hypothesis in ((response, reference), (reference, response))
        )
        outputs = self._model.run([forward.ids, backward.ids])
        layers = [
            outputs[f"layer{self._model.layer_count - offset}"] for offset in PAIR_LAYER_OFFSETS
        ]
        states = np.concatenate(layers, -1)
        return NliOutput(
            log_probs=log_softmax(outputs["logits"], -1),
            cls_states=layers[-1][:, 0].copy(),
            reference_states=pool_subwords(states[0], forward, len(reference), sequence_index=1),
            response_states=pool_subwords(states[1], backward, len(response), sequence_index=1),
        )
