"""Decide which utterances form each answer, and whether an examiner must check that."""

from collections.abc import Iterator, Mapping
from itertools import compress, groupby
from typing import NamedTuple

import numpy as np

from interp_scorer.asr.answer_finding.alignment import Alignment
from interp_scorer.asr.answer_finding.exam_model import BEEP_SLOTS, Slot
from interp_scorer.asr.answer_finding.phrases import Interval
from interp_scorer.asr.answer_finding.voice_match import compare_voices
from interp_scorer.data.arrays import BoolArray
from interp_scorer.data.cuts import CutDoubt

# Above one half, any two assignments lie on one path, so the answers cannot be out of order.
MIN_MEMBER_PROBABILITY = 0.5
MAX_ITEM_ERROR_PROBABILITY = 0.05

# The risk of an utterance is the probability that it is misplaced, times these costs.
MAX_BOUNDARY_RISK = 0.1
EXTRA_SPEECH_COST = 0.3  # the scorer leaves out or flags most speech that is not an answer
UTTERANCE_SECONDS = [0.3, 1.5]
UTTERANCE_COSTS = [0.3, 1.0]
MIN_PADDING_SECONDS = 0.4  # an utterance this close to an answer lies within its cut

# Checks that do not rely on the model's assumptions, such as the order of the answers
MIN_MATCH_LOG_RATIO = 3.0
MIN_CLEAR_MATCH_LOG_RATIO = 6.0  # one misheard word seldom reaches this
MIN_MATCH_MARGIN = 4.0  # over the item to which the utterance is assigned
MAX_BELOW_OTHER_ANSWERS_DB = 14.0  # a fainter answer may be a neighbor's
MAX_HESITATION_SECONDS = 4.5  # a shorter pause may lie within one answer
MAX_CONTINUATION_SECONDS = 1.0  # after a shorter pause, the same voice continues the answer
MIN_SAME_VOICE_LOG_RATIO = 1.5


class FoundAnswer(NamedTuple):
    span: Interval  # from the start of its first utterance to the end of its last
    level_db: float
    match_log_ratio: float  # of its utterance that best matches the item's references
    doubt: CutDoubt | None

    @property
    def is_matched(self) -> bool:
        return self.match_log_ratio > MIN_MATCH_LOG_RATIO


def select_answers(alignment: Alignment) -> dict[int, FoundAnswer]:
    """Return the answers by item index, without those that were not found."""
    members = alignment.answer_probabilities > MIN_MEMBER_PROBABILITY
    answers = {
        index: _build_answer(alignment, index, members[:, index])
        for index in np.flatnonzero(members.any(axis=0)).tolist()
    }
    doubted_indices = {
        *_find_mismatched_items(alignment, members, answers),
        *_find_unsupported_items(alignment, answers),
        *_find_shiftable_items(alignment, answers),
        *_find_faint_items(answers),
    }
    return {
        index: answer._replace(doubt=CutDoubt.ITEM) if index in doubted_indices else answer
        for index, answer in answers.items()
    }


def _build_answer(alignment: Alignment, item_index: int, is_member: BoolArray) -> FoundAnswer:
    utterances = list(compress(alignment.utterances, is_member))
    span = Interval(utterances[0].start, max(utterance.end for utterance in utterances))
    doubt = None
    if 1 - alignment.answer_probabilities[:, item_index].max() > MAX_ITEM_ERROR_PROBABILITY:
        doubt = CutDoubt.ITEM
    elif (
        _compute_boundary_risk(alignment, item_index, span) > MAX_BOUNDARY_RISK
        or _has_excluded_continuation(alignment, is_member, span)
        or any(span.start < beep.start < span.end for beep in alignment.beeps)
    ):
        doubt = CutDoubt.BOUNDARY
    best_ratio = alignment.evidence.reference_ratios[is_member, item_index].max()
    level_db = max(utterance.level_db for utterance in utterances)
    return FoundAnswer(span, level_db, float(best_ratio), doubt)


def _compute_boundary_risk(alignment: Alignment, item_index: int, span: Interval) -> float:
    starts, ends = np.array([(u.start, u.end) for u in alignment.utterances]).T
    own_answer = alignment.answer_probabilities[:, item_index]
    other_answer = alignment.answer_probabilities.sum(axis=1) - own_answer
    no_answer = 1 - own_answer - other_answer
    is_inside = np.maximum(span.start - starts, ends - span.end) < MIN_PADDING_SECONDS
    risks = np.where(is_inside, other_answer + EXTRA_SPEECH_COST * no_answer, own_answer)
    return float((risks * np.interp(ends - starts, UTTERANCE_SECONDS, UTTERANCE_COSTS)).max())


def _has_excluded_continuation(alignment: Alignment, is_member: BoolArray, span: Interval) -> bool:
    """Return whether the answer's voice is heard just outside `span`."""
    adjacent = [
        utterance
        for utterance in alignment.utterances
        if 0
        <= max(span.start - utterance.end, utterance.start - span.end)
        < MAX_CONTINUATION_SECONDS
        and utterance.seconds > MIN_PADDING_SECONDS
    ]
    members = list(compress(alignment.utterances, is_member))
    return bool(adjacent and compare_voices(adjacent, members).max() > MIN_SAME_VOICE_LOG_RATIO)


def _find_mismatched_items(
    alignment: Alignment, members: BoolArray, answers: Mapping[int, FoundAnswer]
) -> Iterator[int]:
    """Yield both items, wherever the candidate clearly renders another than the assigned one.

    It is a coincidence if each of the two has a matching answer anyway.
    """
    matched_indices = {index for index, answer in answers.items() if answer.is_matched}
    for row in np.flatnonzero(members.any(axis=1) | alignment.is_candidate_voice):
        ratios = alignment.evidence.reference_ratios[row]
        indices = {int(ratios.argmax()), *np.flatnonzero(members[row]).tolist()}
        margin = ratios.max() - ratios[members[row]].max(initial=0)
        if margin > MIN_MATCH_MARGIN and not indices <= matched_indices:
            yield from indices


def _find_unsupported_items(
    alignment: Alignment, answers: Mapping[int, FoundAnswer]
) -> Iterator[int]:
    """Yield the items that neither words, a prompt nor a beep separate from the adjacent answer."""
    for index, first in answers.items():
        second = answers.get(index + 1)
        if not second or any(
            first.span.end <= e.start < second.span.start for e in alignment.events
        ):
            continue
        is_short_pause = second.span.start - first.span.end < MAX_HESITATION_SECONDS
        for item_index, answer, neighbor in [(index, first, second), (index + 1, second, first)]:
            if not answer.is_matched and (
                neighbor.doubt == CutDoubt.ITEM or (is_short_pause and not neighbor.is_matched)
            ):
                yield item_index


def _find_shiftable_items(
    alignment: Alignment, answers: Mapping[int, FoundAnswer]
) -> Iterator[int]:
    """Yield the answers that only timing keeps from being assigned to a skipped item.

    An item is fixed by matching words, by given times, or by its own prompt or beep. If most of the
    candidate's answers are misheard, the match must be clear.
    """
    clear_count = sum(a.match_log_ratio > MIN_CLEAR_MATCH_LOG_RATIO for a in answers.values())
    is_intelligible = 2 * clear_count >= len(answers)
    min_log_ratio = MIN_MATCH_LOG_RATIO if is_intelligible else MIN_CLEAR_MATCH_LOG_RATIO
    has_slot = alignment.states.sum(axis=0)[:-1] > MIN_MEMBER_PROBABILITY

    def is_fixed(index: int) -> bool:
        if answer := answers.get(index):
            return answer.match_log_ratio > min_log_ratio
        return bool(has_slot[index, [Slot.PROMPT, Slot.ANSWER, *BEEP_SLOTS]].any())

    for are_fixed, group in groupby(range(len(has_slot)), is_fixed):
        if not are_fixed and not (indices := set(group)) <= answers.keys():
            yield from indices & answers.keys()


def _find_faint_items(answers: Mapping[int, FoundAnswer]) -> list[int]:
    max_db = max((answer.level_db for answer in answers.values()), default=0)
    min_db = max_db - MAX_BELOW_OTHER_ANSWERS_DB
    return [index for index, answer in answers.items() if answer.level_db < min_db]
