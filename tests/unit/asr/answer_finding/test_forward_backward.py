import itertools

import numpy as np
import pytest

from interp_scorer.asr.answer_finding.exam_model import SLOT_COUNT, ExamFormat, classify_transitions
from interp_scorer.asr.answer_finding.forward_backward import PRIOR_PRESENCE, compute_posterior


def test_posterior_equals_the_sum_over_all_paths():
    emissions = np.random.default_rng(0).random((3, 3, SLOT_COUNT))
    pause_seconds, exam_format = np.array([0.5, 6.0]), ExamFormat(PRIOR_PRESENCE)
    densities = exam_format.compute_pause_likelihoods(pause_seconds)
    kernels = exam_format.compute_transitions(2) * densities[:, classify_transitions(2)]
    initial, final = exam_format.compute_initial(3), exam_format.compute_final(3)
    expected = np.zeros_like(emissions)
    for path in itertools.combinations_with_replacement(np.ndindex(3, SLOT_COUNT), 3):
        items, slots = np.array(path).T
        likelihood = initial[path[0]] * final[path[-1]] * emissions[range(3), items, slots].prod()
        likelihood *= kernels[range(2), np.diff(items), slots[:-1], slots[1:]].prod()
        expected[range(3), items, slots] += likelihood

    posterior = compute_posterior(emissions, pause_seconds, exam_format)
    assert posterior.log_likelihood == pytest.approx(np.log(expected[0].sum()))
    assert posterior.states == pytest.approx(expected / expected[0].sum())
