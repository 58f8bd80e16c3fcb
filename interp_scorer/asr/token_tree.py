"""Whisper's next-token distributions for one encoder output, memoized by token prefix."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from interp_scorer.asr.beam_search import TokenPrediction, Tokens
from interp_scorer.asr.decoder import Decoder, EncoderOutput
from interp_scorer.data.arrays import Float32Array


class VocabularyMasks(NamedTuple):
    """Additive masks on the logits."""

    first_token: Float32Array
    other_tokens: Float32Array


class _Node(NamedTuple):
    state_index: int  # in the `DecoderState`
    prediction: TokenPrediction


class TokenTree:
    """Decodes each prefix once, so that rescoring reuses the work of the beam search.

    A prefix is a tuple of the tokens that follow the prompt. The tree belongs to one thread.
    """

    def __init__(
        self,
        decoder: Decoder,
        encoder_output: EncoderOutput,
        prompt_tokens: Sequence[int],
        masks: VocabularyMasks,
    ) -> None:
        self.encoder_output = encoder_output
        self._decoder, self._mask = decoder, masks.other_tokens
        self._state = decoder.create_state(encoder_output)
        self.prompt_states = self._state.decode_prompt(prompt_tokens)
        [prediction] = decoder.predict_tokens(self.prompt_states[-1:], masks.first_token)
        self._root_index = len(prompt_tokens) - 1
        self._nodes: dict[Tokens, _Node] = {(): _Node(self._root_index, prediction)}

    def get_prediction(self, prefix: Tokens) -> TokenPrediction | None:
        """Return the distribution of the token after `prefix`, or None if it is not decoded."""
        node = self._nodes.get(prefix)
        return node.prediction if node else None

    def predict_next_tokens(self, prefixes: Sequence[Tokens]) -> list[TokenPrediction]:
        """Return the distribution after each of `prefixes`, in at most one run of the decoder."""
        if new_indices := self._index_new_nodes(prefixes):
            parent_indices = [
                new_indices.get(prefix[:-1]) or self._nodes[prefix[:-1]].state_index
                for prefix in new_indices
            ]
            states = self._state.decode_step([prefix[-1] for prefix in new_indices], parent_indices)
            predictions = self._decoder.predict_tokens(states, self._mask)
            for (prefix, index), prediction in zip(new_indices.items(), predictions, strict=True):
                self._nodes[prefix] = _Node(index, prediction)
        return [self._nodes[prefix].prediction for prefix in prefixes]

    def _index_new_nodes(self, prefixes: Iterable[Tokens]) -> dict[Tokens, int]:
        """Assign a node index to each missing prefix and ancestor. Parents come first."""
        new_indices: dict[Tokens, int] = {}
        first_index = self._root_index + len(self._nodes)
        for prefix in prefixes:
            missing = []
            while prefix not in self._nodes and prefix not in new_indices:
                missing.append(prefix)
                prefix = prefix[:-1]
            for ancestor in reversed(missing):
                new_indices[ancestor] = first_index + len(new_indices)
        return new_indices
