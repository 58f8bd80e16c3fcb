"""Align a recording's utterances and beeps with the items, while fitting its format and voices."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from interp_scorer.asr.answer_finding.candidate_model import CandidateModel
from interp_scorer.asr.answer_finding.evidence import Evidence, collect_evidence
from interp_scorer.asr.answer_finding.exam_model import (
    BEEP_SLOTS,
    OTHER_SLOTS,
    SLOT_COUNT,
    ExamFormat,
    Slot,
)
from interp_scorer.asr.answer_finding.forward_backward import (
    PRIOR_PRESENCE,
    compute_posterior,
    estimate_format,
)
from interp_scorer.asr.answer_finding.phrases import Interval
from interp_scorer.asr.answer_finding.utterances import Utterance
from interp_scorer.data.arrays import BoolArray, Float64Array
from interp_scorer.data.items import Item

ITERATION_COUNT = 6
MIN_FORMAT_WEIGHT = 1e-6  # a less probable format is abandoned
PRESENT, ABSENT = 0.9, 0.05  # the initial probabilities of a slot

MAX_DOUBLE_BEEP_SECONDS = 0.5  # beeps with a shorter pause are one signal
STRAY_BEEP_RATIO = 0.05  # the likelihood of a beep in one of `OTHER_SLOTS`
INTERRUPTING_BEEP_RATIO = 0.003  # the same, in a prompt or an answer
MISPLACED_ANCHOR_RATIO = 1e-12  # given times may contradict the order of the items


@dataclass(frozen=True, eq=False)
class Alignment:
    events: list[Interval]  # the utterances, beeps and given spans, in order of their start
    states: Float64Array  # the posterior, as events x (items + 1) x slots
    beeps: list[Interval]
    utterances: Sequence[Utterance]
    answer_probabilities: Float64Array  # utterances x items
    is_candidate_voice: BoolArray  # by utterance
    evidence: Evidence


def align_events(
    utterances: Sequence[Utterance],
    beeps: Sequence[Interval],
    items: Sequence[Item],
    anchors: Mapping[int, Interval],
) -> Alignment:
    """`anchors` has the given spans by item index. No utterance or beep may be inside one."""
    beeps = _merge_beeps(beeps)
    events = [*(Interval(u.start, u.end) for u in utterances), *beeps, *anchors.values()]
    order = sorted(range(len(events)), key=events.__getitem__)
    evidence = collect_evidence(utterances, items)
    candidate = CandidateModel(utterances, items, evidence)
    fixed_emissions = _create_fixed_emissions(len(beeps), list(anchors), len(items))
    formats = _create_initial_formats(bool(beeps))
    states = np.zeros((len(events), len(items) + 1, SLOT_COUNT))
    for _ in range(ITERATION_COUNT if events else 0):
        emissions = np.r_[candidate.emissions, fixed_emissions][order]
        states[order], formats = _run_iteration(sorted(events), emissions, formats)
        candidate.update_emissions(states[: len(utterances)])
    return Alignment(
        sorted(events),
        states[order],
        beeps,
        utterances,
        answer_probabilities=states[: len(utterances), :-1, Slot.ANSWER],
        is_candidate_voice=candidate.voices.answer > candidate.voices.other,
        evidence=evidence,
    )


def _run_iteration(
    events: Sequence[Interval], emissions: Float64Array, formats: Sequence[ExamFormat]
) -> tuple[Float64Array, list[ExamFormat]]:
    """Return the posterior, averaged over `formats`, and their re-estimates: one step of EM."""
    starts, ends = np.array(events).T
    pause_seconds = starts[1:] - np.maximum.accumulate(ends)[:-1]
    posteriors = [compute_posterior(emissions, pause_seconds, each) for each in formats]
    weights = softmax([posterior.log_likelihood for posterior in posteriors])
    states = np.zeros_like(emissions)
    for weight, posterior in zip(weights, posteriors, strict=True):
        states += weight * posterior.states
    plausible = itertools.compress(posteriors, weights > MIN_FORMAT_WEIGHT)
    return states, [estimate_format(posterior, pause_seconds) for posterior in plausible]


def _create_initial_formats(has_beeps: bool) -> list[ExamFormat]:
    beep_options = [(PRESENT, ABSENT), (ABSENT, PRESENT), (PRESENT, PRESENT)]
    formats = []
    for prompt in (PRESENT, ABSENT):
        for beeps in beep_options if has_beeps else [(ABSENT, ABSENT)]:
            presence = PRIOR_PRESENCE.copy()
            presence[[Slot.PROMPT, *BEEP_SLOTS]] = prompt, *beeps
            formats.append(ExamFormat(presence))
    return formats


def _create_fixed_emissions(
    beep_count: int, anchor_indices: list[int], item_count: int
) -> Float64Array:
    """Return the emissions of the beeps, then those of the anchors."""
    emissions = np.zeros((beep_count + len(anchor_indices), item_count + 1, SLOT_COUNT))
    beeps, anchors = emissions[:beep_count], emissions[beep_count:]
    beeps[:, :-1] = INTERRUPTING_BEEP_RATIO
    beeps[:, :-1, OTHER_SLOTS] = beeps[:, -1, Slot.BEFORE_PROMPT] = STRAY_BEEP_RATIO
    beeps[:, :-1, BEEP_SLOTS] = 1
    anchors[:, :, OTHER_SLOTS] = MISPLACED_ANCHOR_RATIO
    anchors[range(len(anchor_indices)), anchor_indices, Slot.ANSWER] = 1
    return emissions


def _merge_beeps(beeps: Sequence[Interval]) -> list[Interval]:
    signals: list[Interval] = []
    for beep in beeps:
        if signals and beep.start - signals[-1].end < MAX_DOUBLE_BEEP_SECONDS:
            signals[-1] = Interval(signals[-1].start, max(beep.end, signals[-1].end))
        else:
            signals.append(beep)
    return signals
