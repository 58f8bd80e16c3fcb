import numpy as np

from interp_scorer.indicators.network import get_final_states


def test_final_states_skip_padding():
    states = np.arange(12).reshape(2, 3, 2)  # each step has one forward and one backward state
    mask = np.array([[True, True, True], [True, True, False]])
    assert get_final_states(states, mask, np).tolist() == [[4, 1], [8, 7]]
