import numpy as np

from interp_scorer.asr.token_tree import TokenTree, VocabularyMasks

PROMPT = (100, 101)


class FakeDecoder:
    """A hidden state, and a prediction, is the sequence of tokens from the root to a node."""

    def __init__(self):
        self.paths, self.batch_sizes = [], []

    def create_state(self, encoder_output):
        return self

    def decode_prompt(self, tokens):
        self.paths = [tuple(tokens[: index + 1]) for index in range(len(tokens))]
        return list(self.paths)

    def decode_step(self, tokens, parent_indices):
        self.batch_sizes.append(len(tokens))
        for token, parent_index in zip(tokens, parent_indices, strict=True):
            self.paths.append((*self.paths[parent_index], token))
        return self.paths[-len(tokens) :]

    def predict_tokens(self, states, mask):
        return states


def test_each_prefix_is_decoded_once_after_its_ancestors():
    decoder = FakeDecoder()
    tree = TokenTree(decoder, None, PROMPT, VocabularyMasks(np.zeros(1), np.zeros(1)))
    for prefixes in ([(1, 2), (1, 3), ()], [(1, 2), (1, 3, 4), (5,)], [(1,)]):
        assert tree.predict_next_tokens(prefixes) == [PROMPT + prefix for prefix in prefixes]
    assert decoder.batch_sizes == [3, 2]
    assert tree.get_prediction((1, 4)) is None
