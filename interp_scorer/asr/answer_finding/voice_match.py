"""Learn from one recording which voices answer, prompt and instruct."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from interp_scorer.asr.answer_finding.exam_model import OTHER_SLOTS, Slot
from interp_scorer.asr.answer_finding.utterances import Utterance
from interp_scorer.data.arrays import Float32Array, Float64Array, normalize_vectors

MAX_REFERENCE_COUNT = 300  # the longest utterances, with which every utterance is compared

# The log-likelihood ratio that two utterances have one speaker
HALF_RELIABILITY_SECONDS = 0.45  # a shorter utterance's voice vector is mostly noise
NEUTRAL_COSINE = 0.74  # for very long utterances
COSINE_WEIGHT = 17.0
LEVEL_SCALE_DB = 8.0
MAX_LEVEL_PENALTY = 3.0
LOG_RATIO_RANGE = (-5.0, 3.5)

NEW_VOICE_PROBABILITIES = np.array([0.03, 0.1, 0.3, 0.6, 0.9])  # one is fitted to each role
MIN_NEW_OTHER_VOICE_PROBABILITY = 0.3
FAINT_RANGE_DB = [10.0, 20.0]  # below the answers, where a new voice is unlikely to be one
FAINT_RATIOS = [1.0, 0.02]
PRIOR_SECONDS = 1.0  # of speech in an unknown voice, which every role has
CANDIDATE_PRIOR_ODDS = 0.5  # that an utterance is the candidate's


class VoiceRatios(NamedTuple):
    """For each utterance, the likelihood of its voice in a role, against an unknown voice."""

    answer: Float64Array
    prompt: Float64Array
    other: Float64Array


class VoiceMatcher:
    """`answer_weights` says how well the words of each of `utterances` identify the candidate."""

    def __init__(self, utterances: Sequence[Utterance], answer_weights: Float64Array) -> None:
        self._answer_weights = answer_weights
        self._seconds = np.array([utterance.seconds for utterance in utterances])
        self._levels_db = np.array([utterance.level_db for utterance in utterances])
        self._reference_indices = np.argsort(-self._seconds, kind="stable")[:MAX_REFERENCE_COUNT]
        references = [utterances[index] for index in self._reference_indices.tolist()]
        self._ratios = np.exp(compare_voices(utterances, references))

    def compute_ratios(self, states: Float64Array) -> VoiceRatios:
        """`states` is the posterior, as utterances x items x slots.

        An utterance is compared only with those of other items, so an error cannot confirm itself.
        """
        item_probabilities = states.sum(axis=2)
        independence = 1 - item_probabilities @ item_probabilities[self._reference_indices].T
        independence[self._reference_indices, range(len(self._reference_indices))] = 0
        slots = states.sum(axis=1)
        answers, prompts = slots[:, Slot.ANSWER], slots[:, Slot.PROMPT]
        others = slots[:, OTHER_SLOTS].sum(axis=1)

        def compare_with(references: Float64Array, new_voice: Float64Array | float) -> Float64Array:
            weights = independence * (references * self._seconds)[self._reference_indices]
            total = (weights * self._ratios).sum(axis=1) + PRIOR_SECONDS * new_voice
            return total / (weights.sum(axis=1) + PRIOR_SECONDS)

        identifying = answers * self._answer_weights
        is_near = self._compare_levels(identifying)
        answer = _mix_with_new_voice(compare_with(identifying, is_near), is_near, answers)
        # The other roles belong to other people.
        is_other_person = 1 / (1 + CANDIDATE_PRIOR_ODDS * answer)
        new_voice = is_other_person * (1 + CANDIDATE_PRIOR_ODDS)
        prompt = compare_with(prompts * is_other_person, new_voice)
        other = compare_with((1 - answers) * is_other_person, new_voice)
        return VoiceRatios(
            answer,
            _mix_with_new_voice(prompt, new_voice, prompts),
            _mix_with_new_voice(other, new_voice, others, MIN_NEW_OTHER_VOICE_PROBABILITY),
        )

    def _compare_levels(self, weights: Float64Array) -> Float64Array:
        """Return the likelihood of each level, for a speaker as near as that of `weights`."""
        level_db = np.average(
            self._levels_db, weights=weights * self._seconds + np.finfo(float).eps
        )
        return np.interp(level_db - self._levels_db, FAINT_RANGE_DB, FAINT_RATIOS)


def compare_voices(rows: Sequence[Utterance], columns: Sequence[Utterance]) -> Float64Array:
    """Return the log-likelihood ratio that each pair has one speaker, from voice and level."""
    reliability = np.outer(_compute_reliability(rows), _compute_reliability(columns))
    cosines = _stack_vectors(rows) @ _stack_vectors(columns).T
    level_changes_db = np.subtract.outer(
        *([utterance.level_db for utterance in side] for side in (rows, columns))
    )
    level_penalty = ((level_changes_db / LEVEL_SCALE_DB) ** 2).clip(max=MAX_LEVEL_PENALTY)
    voice_log_ratios = COSINE_WEIGHT * (cosines - NEUTRAL_COSINE * reliability)
    return (reliability * (voice_log_ratios - level_penalty)).clip(*LOG_RATIO_RANGE)


def _mix_with_new_voice(
    known_voice: Float64Array,
    new_voice: Float64Array | float,
    members: Float64Array,
    min_probability: float = 0.0,
) -> Float64Array:
    """Mix the two likelihoods in the proportion that best fits the role's `members`."""
    probabilities = NEW_VOICE_PROBABILITIES[min_probability <= NEW_VOICE_PROBABILITIES]
    mixtures = known_voice + np.outer(probabilities, new_voice - known_voice)
    log_likelihoods = np.log(mixtures) @ members
    return np.average(mixtures, axis=0, weights=np.exp(log_likelihoods - log_likelihoods.max()))


def _compute_reliability(utterances: Sequence[Utterance]) -> Float64Array:
    seconds = np.array([utterance.seconds for utterance in utterances])
    return np.sqrt(seconds / (seconds + HALF_RELIABILITY_SECONDS))


def _stack_vectors(utterances: Sequence[Utterance]) -> Float32Array:
    return normalize_vectors(np.array([utterance.voice_vector for utterance in utterances]))
