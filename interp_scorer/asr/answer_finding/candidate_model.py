"""The emissions of utterances, adapted to the candidate's voice, accent and speech rate."""

from collections.abc import Sequence

import numpy as np

from interp_scorer.asr.answer_finding.durations import compute_duration_ratios
from interp_scorer.asr.answer_finding.evidence import Evidence
from interp_scorer.asr.answer_finding.exam_model import Slot
from interp_scorer.asr.answer_finding.utterances import Utterance, estimate_answer_seconds
from interp_scorer.asr.answer_finding.voice_match import VoiceMatcher, VoiceRatios
from interp_scorer.data.arrays import Float64Array
from interp_scorer.data.items import Item

INITIAL_WRONG_LANGUAGE_RATE = 0.1


class CandidateModel:
    """`emissions` is utterances x (items + 1) x slots, and `update_emissions` replaces it."""

    def __init__(
        self, utterances: Sequence[Utterance], items: Sequence[Item], evidence: Evidence
    ) -> None:
        self._evidence = evidence
        self._seconds = np.array([utterance.seconds for utterance in utterances])
        self._expected_seconds = np.array(list(map(estimate_answer_seconds, items)))
        self._duration_ratios = np.ones((len(utterances), len(items)))
        self._voice_matcher = None
        if utterances:
            self._voice_matcher = VoiceMatcher(utterances, evidence.compute_answer_weights())
        self.voices = VoiceRatios(*np.ones((len(VoiceRatios._fields), len(utterances))))
        self.emissions = evidence.compute_emissions(self.voices, INITIAL_WRONG_LANGUAGE_RATE)

    def update_emissions(self, states: Float64Array) -> None:
        """Fit the model to the posterior `states`, which has the shape of `emissions`."""
        if not self._voice_matcher:
            return
        answers = states[:, :-1, Slot.ANSWER]
        self.voices = self._voice_matcher.compute_ratios(states)
        wrong_language_rate = self._evidence.estimate_wrong_language_rate(answers)
        # The geometric mean with the previous ratios damps oscillation.
        ratios = compute_duration_ratios(answers, self._seconds, self._expected_seconds)
        self._duration_ratios = np.sqrt(self._duration_ratios * ratios)
        self.emissions = self._evidence.compute_emissions(self.voices, wrong_language_rate)
        self.emissions[:, :-1, Slot.ANSWER] *= self._duration_ratios
