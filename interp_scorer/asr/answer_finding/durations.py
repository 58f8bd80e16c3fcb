"""Favor alignments in which each answer is about as long as its references.

A hidden Markov model cannot score a whole answer's duration. So each utterance is scored by how it
changes the duration that the previous iteration's other utterances give the answer.
"""

import numpy as np

from interp_scorer.data.arrays import Float64Array

LOG_DURATION_SCALE = 0.45
DEGREES_OF_FREEDOM = 4
PRIOR_ANSWER_COUNT = 2  # at the expected speech rate, with which the candidate's rate is estimated
MIN_SECONDS = 0.5
RATIO_RANGE = (0.3, 3.0)


def compute_duration_ratios(
    answer_probabilities: Float64Array, seconds: Float64Array, expected_seconds: Float64Array
) -> Float64Array:
    """Return the likelihood ratio of each utterance's being in each answer.

    `answer_probabilities` and the result are utterances x items. `seconds` is by utterance, and
    `expected_seconds` by item, with 0 where it is unknown.
    """
    contributions = answer_probabilities * seconds[:, None]
    totals, counts = contributions.sum(axis=0), answer_probabilities.sum(axis=0)
    is_known = expected_seconds > 0
    log_expected = np.log(expected_seconds.clip(min=MIN_SECONDS))
    log_rates = (np.log(totals.clip(min=MIN_SECONDS)) - log_expected)[is_known & (counts > 0.5)]
    log_expected += np.median(np.r_[log_rates, np.zeros(PRIOR_ANSWER_COUNT)])

    def compute_likelihood(total_seconds: Float64Array) -> Float64Array:
        z_scores = (np.log(total_seconds.clip(min=MIN_SECONDS)) - log_expected) / LOG_DURATION_SCALE
        return (1 + z_scores**2 / DEGREES_OF_FREEDOM) ** (-(DEGREES_OF_FREEDOM + 1) / 2)

    has_others = (counts - answer_probabilities).clip(1e-6, 1)
    others = (totals - contributions) / has_others
    extending = compute_likelihood(others + seconds[:, None]) / compute_likelihood(others)
    alone = compute_likelihood(seconds[:, None])
    ratios = has_others * extending.clip(*RATIO_RANGE) + (1 - has_others) * alone.clip(*RATIO_RANGE)
    return np.where(is_known, ratios, 1)
