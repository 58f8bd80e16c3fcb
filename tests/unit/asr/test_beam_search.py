import math

import numpy as np
import pytest

from interp_scorer.asr.beam_search import TokenPrediction, run_beam_search

END_TOKEN = 0
MAX_TOKENS = 9


def search_distribution(get_probabilities, beam_size, ban_repeats=False):
    """Search a model where `get_probabilities(prefix)` gives each next token's probability."""

    def predict_next_tokens(prefixes):
        rows = np.log([get_probabilities(prefix) for prefix in prefixes])
        return [TokenPrediction(row, np.argsort(-row)) for row in rows]

    return run_beam_search(
        predict_next_tokens,
        end_token=END_TOKEN,
        beam_size=beam_size,
        max_tokens=MAX_TOKENS,
        ban_repeats=ban_repeats,
    )


def test_beam_search_finds_hypothesis_that_greedy_search_misses():
    def get_probabilities(prefix):
        return {(): [0.01, 0.55, 0.44], (1,): [0.36, 0.32, 0.32]}.get(prefix, [0.98, 0.01, 0.01])

    greedy_best = search_distribution(get_probabilities, beam_size=1)
    beam_best = search_distribution(get_probabilities, beam_size=2)
    assert (greedy_best.tokens, beam_best.tokens) == ((1,), (2,))
    assert math.exp(beam_best.log_probability) == pytest.approx(0.44 * 0.98)


def test_repetition_loop_ends_at_token_limit_or_banned_ngram():
    def get_probabilities(prefix):
        return [0.009, 0.99, 0.001]

    assert len(search_distribution(get_probabilities, 1).tokens) == MAX_TOKENS
    assert search_distribution(get_probabilities, 1, ban_repeats=True).tokens == (1,) * 4


def test_hypotheses_beyond_pruning_margin_are_not_expanded():
    prefixes = []

    def get_probabilities(prefix):
        prefixes.append(prefix)
        return [0.998, 0.001, 0.001]

    assert search_distribution(get_probabilities, beam_size=3).tokens == ()
    assert prefixes == [()]
