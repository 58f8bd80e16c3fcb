"""The transitions of a left-to-right hidden Markov model of an exam.

Each item has the states in `Slot`, any of which may be absent. A state emits one or more events,
which are utterances or beeps, and the likelihood of a transition depends on the pause across it.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache

import numpy as np

from interp_scorer.data.arrays import Float64Array, IntArray


class Slot(IntEnum):
    """The states of one item, in order. Those in `OTHER_SLOTS` emit instructions and noise."""

    BEFORE_PROMPT = 0
    PROMPT = 1
    AFTER_PROMPT = 2
    START_BEEP = 3
    BEFORE_ANSWER = 4
    ANSWER = 5
    AFTER_ANSWER = 6
    END_BEEP = 7


class Pause(IntEnum):
    """The types of transition that have their own distribution of pauses."""

    OTHER = 0
    WITHIN_PROMPT = 1
    WITHIN_ANSWER = 2
    BEFORE_ANSWER = 3
    AFTER_ANSWER = 4
    ACROSS_SKIP = 5
    BETWEEN_ANSWERS = 6  # with no event between them
    BETWEEN_ANSWERS_ACROSS_SKIP = 7


SLOT_COUNT = len(Slot)
OTHER_SLOTS = [Slot.BEFORE_PROMPT, Slot.AFTER_PROMPT, Slot.BEFORE_ANSWER, Slot.AFTER_ANSWER]
BEEP_SLOTS = [Slot.START_BEEP, Slot.END_BEEP]

REPEAT_PROBABILITIES = np.array([0.5, 0.5, 0.3, 0.02, 0.3, 0.5, 0.3, 0.02])  # by slot
MISSING_ITEM_PROBABILITY = 0.01  # that an item has no event, although the format has some
LATE_START_PROBABILITY = 0.001  # that the recording starts at a given later state
EARLY_END_PROBABILITY = 0.003
MAX_ITEM_OFFSET = 30  # of a transition, apart from a late start or an early end

# Mixtures of Student's t on the log of the pause: weight, median in seconds, and scale.
MIN_PAUSE_SECONDS = 0.15
DEGREES_OF_FREEDOM = 6
PAUSE_MIXTURES = {
    Pause.OTHER: [(1.0, 1.5, 1.0)],
    Pause.WITHIN_PROMPT: [(0.55, 0.25, 0.6), (0.4, 0.9, 0.35), (0.05, 2.5, 0.6)],
    Pause.WITHIN_ANSWER: [(0.4, 0.25, 0.7), (0.35, 0.95, 0.35), (0.25, 3.0, 0.55)],
    Pause.BEFORE_ANSWER: [(1.0, 2.0, 0.8)],
    Pause.AFTER_ANSWER: [(1.0, 3.5, 1.0)],
    Pause.ACROSS_SKIP: [(0.85, 10.0, 0.6), (0.15, 3.0, 1.0)],
}
# An answer, or the time for one, hardly ever follows another at once.
BRIEF_PAUSE_SECONDS = [0.2, 0.9]
BRIEF_PAUSE_RATIOS = [0.05, 1.0]
SKIP_PAUSE_FACTOR = 2.4  # by which a skipped answer lengthens the pause between two others


@dataclass(frozen=True, eq=False)
class ExamFormat:
    """The parameters that are fitted to each recording."""

    presence: Float64Array  # by slot, the probability that an item has it
    answer_pause_seconds: float = 5.0  # the median between consecutive answers
    answer_pause_scale: float = 0.7

    def compute_pause_likelihoods(self, pause_seconds: Float64Array) -> Float64Array:
        """Return the densities, as pauses x `Pause`."""
        median, scale = self.answer_pause_seconds, self.answer_pause_scale
        mixtures = PAUSE_MIXTURES | {
            Pause.BETWEEN_ANSWERS: [(0.95, median, scale), (0.05, median, 1.0)],
            Pause.BETWEEN_ANSWERS_ACROSS_SKIP: [
                (0.55, SKIP_PAUSE_FACTOR * median, scale),
                (0.3, SKIP_PAUSE_FACTOR * median, 1.0),
                (0.15, median, scale),  # the candidate moves on at once
            ],
        }
        log_pauses = convert_to_log_pauses(pause_seconds)
        densities = np.stack([_compute_density(log_pauses, mixtures[pause]) for pause in Pause], 1)
        brevity = np.interp(pause_seconds, BRIEF_PAUSE_SECONDS, BRIEF_PAUSE_RATIOS)
        densities[:, Pause.ACROSS_SKIP :] *= brevity[:, None]
        return densities

    def compute_transitions(self, max_offset: int) -> Float64Array:
        """Return the probabilities, as item offset x source slot x destination slot."""
        absence = 1 - self.presence
        slots = np.arange(SLOT_COUNT)
        leaving = 1 - REPEAT_PROBABILITIES
        to_item_end = leaving * [absence[slot + 1 :].prod() for slot in slots]
        item_gaps = self._compute_item_absence() ** np.arange(max_offset)
        later_items = item_gaps[:, None, None] * np.outer(to_item_end, self._compute_entries())
        between = np.array([[absence[a + 1 : b].prod() * (a < b) for b in slots] for a in slots])
        same_item = leaving[:, None] * between * self.presence + np.diag(REPEAT_PROBABILITIES)
        return np.concatenate([same_item[None], later_items])

    def compute_initial(self, item_count: int) -> Float64Array:
        """Return the probability of each first state, as items x slots."""
        item_gaps = self._compute_item_absence() ** np.arange(item_count)
        return np.outer(item_gaps + LATE_START_PROBABILITY, self._compute_entries())

    def compute_final(self, item_count: int) -> Float64Array:
        """Return the probability of ending in each state, as items x slots.

        The last item stands for what follows the exam, so its own slots are not required.
        """
        to_item_end = [(1 - self.presence)[slot + 1 :].prod() for slot in Slot]
        item_gaps = self._compute_item_absence() ** np.arange(item_count - 1)[::-1]
        final = np.r_[np.outer(item_gaps, to_item_end), np.ones((1, SLOT_COUNT))]
        return (final + EARLY_END_PROBABILITY) * (1 - REPEAT_PROBABILITIES)

    def _compute_entries(self) -> Float64Array:
        """Return the probability that each slot is an item's first."""
        return self.presence * np.cumprod(np.r_[1, 1 - self.presence[:-1]])

    def _compute_item_absence(self) -> float:
        absence = (1 - self.presence).prod()
        return float(absence + MISSING_ITEM_PROBABILITY * (1 - absence))


def convert_to_log_pauses(pause_seconds: Float64Array) -> Float64Array:
    return np.log(np.maximum(pause_seconds, MIN_PAUSE_SECONDS))


@cache
def classify_transitions(max_offset: int) -> IntArray:
    """Return the `Pause` of each element of `ExamFormat.compute_transitions`."""
    shape = (max_offset + 1, SLOT_COUNT, SLOT_COUNT)
    return np.array([_classify_transition(*index) for index in np.ndindex(shape)]).reshape(shape)


def _classify_transition(item_offset: int, source: int, destination: int) -> Pause:
    if item_offset == 0 and source == destination:
        within = {Slot.PROMPT: Pause.WITHIN_PROMPT, Slot.ANSWER: Pause.WITHIN_ANSWER}
        return within.get(Slot(source), Pause.OTHER)
    skip_count = item_offset - 1 + (source < Slot.ANSWER) + (destination > Slot.ANSWER)
    if source == destination == Slot.ANSWER:
        return Pause.BETWEEN_ANSWERS_ACROSS_SKIP if skip_count else Pause.BETWEEN_ANSWERS
    if skip_count > 0:
        return Pause.ACROSS_SKIP
    if source == Slot.ANSWER:
        return Pause.AFTER_ANSWER
    return Pause.BEFORE_ANSWER if destination == Slot.ANSWER else Pause.OTHER


def _compute_density(
    log_pauses: Float64Array, mixture: list[tuple[float, float, float]]
) -> Float64Array:
    """The normalizing constant is left out, as every `Pause` has the same one."""
    weights, medians, scales = np.array(mixture).T
    z_scores = (log_pauses[:, None] - np.log(medians)) / scales
    kernels = (1 + z_scores**2 / DEGREES_OF_FREEDOM) ** (-(DEGREES_OF_FREEDOM + 1) / 2)
    return kernels @ (weights / scales)
