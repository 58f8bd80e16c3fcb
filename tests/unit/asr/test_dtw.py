import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from interp_scorer.asr.dtw import find_token_starts


@given(st.lists(st.integers(5, 30), min_size=2, max_size=12))
def test_token_starts_match_block_diagonal_attention(token_lengths):
    identity = np.eye(len(token_lengths), dtype=np.float32)
    attention = np.repeat(identity, token_lengths, 1)[None] + 0.001
    expected = [0, *itertools.accumulate(token_lengths[:-1])]
    np.testing.assert_allclose(find_token_starts(attention, 0), expected, atol=1)
