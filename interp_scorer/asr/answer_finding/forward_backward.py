"""The forward-backward algorithm on the exam model, and the re-estimation of its format."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from interp_scorer.asr.answer_finding.exam_model import (
    MAX_ITEM_OFFSET,
    SLOT_COUNT,
    ExamFormat,
    Pause,
    classify_transitions,
    convert_to_log_pauses,
)
from interp_scorer.data.arrays import Float64Array

# Priors, by slot. A prior's strength is a number of items.
PRIOR_PRESENCE = np.array([0.15, 0.5, 0.05, 0.5, 0.05, 0.9, 0.05, 0.3])
PRIOR_STRENGTHS = np.array([3, 0.7, 6, 0.7, 6, 8, 6, 0.7])
PAUSE_PRIOR_STRENGTH = 1.5
MIN_PAUSE_SCALE = 0.3
MIN_STATE_PROBABILITY = 1e-200  # a backward variable can reach its reciprocal, and must be finite


@dataclass(frozen=True, eq=False)
class Posterior:
    states: Float64Array  # events x items x slots
    repeat_counts: Float64Array  # by slot, the expected number of self-transitions
    between_answers: Float64Array  # by pause, the probability that it is `Pause.BETWEEN_ANSWERS`
    log_likelihood: float


def compute_posterior(
    emissions: Float64Array, pause_seconds: Float64Array, exam_format: ExamFormat
) -> Posterior:
    """`emissions` is events x items x slots, and `pause_seconds` has one element fewer."""
    event_count, item_count, _ = emissions.shape
    max_offset = min(item_count - 1, MAX_ITEM_OFFSET)
    transitions = exam_format.compute_transitions(max_offset)
    pause_types = classify_transitions(max_offset)
    pause_likelihoods = exam_format.compute_pause_likelihoods(pause_seconds)
    padded = np.zeros((item_count + max_offset, SLOT_COUNT))
    windows = sliding_window_view(padded, max_offset + 1, axis=0)  # items x slots x offsets

    states, scales = np.empty_like(emissions), np.empty(event_count)
    predicted = exam_format.compute_initial(item_count)
    for index in range(event_count):
        if index:
            kernel = transitions * pause_likelihoods[index - 1][pause_types]
            padded[max_offset:] = states[index - 1]
            predicted = np.tensordot(windows, kernel[::-1], ([2, 1], [0, 1]))
        scales[index] = (predicted * emissions[index]).sum()
        states[index] = predicted * emissions[index] / scales[index]
        states[index, states[index] < MIN_STATE_PROBABILITY] = 0

    backward = exam_format.compute_final(item_count)
    final_scale = (backward * states[-1]).sum()
    backward = backward / final_scale
    repeat_counts, between_answers = np.zeros(SLOT_COUNT), np.empty(event_count - 1)
    states[-1] *= backward
    padded[:] = 0
    for index in reversed(range(event_count - 1)):
        kernel = transitions * pause_likelihoods[index][pause_types]
        padded[:item_count] = backward * emissions[index + 1] / scales[index + 1]
        counts = kernel * np.tensordot(states[index], windows, (0, 0)).transpose(2, 0, 1)
        repeat_counts += counts[0].diagonal()
        between_answers[index] = counts[pause_types == Pause.BETWEEN_ANSWERS].sum()
        backward = np.tensordot(windows, kernel, ([2, 1], [0, 2]))
        backward[states[index] == 0] = 0  # it is unbounded in an unreachable state
        states[index] *= backward
    log_likelihood = float(np.log(scales).sum() + np.log(final_scale))
    return Posterior(states, repeat_counts, between_answers, log_likelihood)


def estimate_format(posterior: Posterior, pause_seconds: Float64Array) -> ExamFormat:
    """Return the posterior means of the parameters, given the expected counts."""
    item_count = posterior.states.shape[1] - 1  # the last stands for what follows the exam
    entry_counts = (posterior.states.sum(axis=(0, 1)) - posterior.repeat_counts).clip(0, item_count)
    presence = (entry_counts + PRIOR_STRENGTHS * PRIOR_PRESENCE) / (item_count + PRIOR_STRENGTHS)

    prior = ExamFormat(presence)
    weights = np.r_[posterior.between_answers, PAUSE_PRIOR_STRENGTH]
    log_pauses = convert_to_log_pauses(np.r_[pause_seconds, prior.answer_pause_seconds])
    mean = np.average(log_pauses, weights=weights)
    squared_errors = np.r_[(log_pauses[:-1] - mean) ** 2, prior.answer_pause_scale**2]
    scale = max(np.average(squared_errors, weights=weights) ** 0.5, MIN_PAUSE_SCALE)
    return ExamFormat(presence, float(np.exp(mean)), float(scale))
