"""The emission likelihoods of utterances: their language, words, voice and resemblance to noise."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from interp_scorer.asr.answer_finding.draft_recognizer import Draft
from interp_scorer.asr.answer_finding.exam_model import OTHER_SLOTS, SLOT_COUNT, Slot
from interp_scorer.asr.answer_finding.text_match import ItemMatcher
from interp_scorer.asr.answer_finding.utterances import Utterance
from interp_scorer.asr.answer_finding.voice_match import VoiceRatios
from interp_scorer.data.arrays import Float64Array
from interp_scorer.data.items import HAN_PATTERN, Item

# Whisper's log-odds of English, mapped to a log-likelihood ratio. A strong accent and a robotic
# Mandarin prompt both lie near -2.
ENGLISH_LOG_ODDS = [-6.5, -4.0, -1.5, 1.0, 4.0]
ENGLISH_LOG_RATIOS = [-4.0, -1.8, 0.0, 1.5, 3.5]
RELIABLE_LANGUAGE_SECONDS = 1.5
MIN_WRONG_LANGUAGE_RATE = 0.03
MAX_WRONG_LANGUAGE_RATE = 0.35  # for the answers, whose rate is fitted to the candidate's accent

OFF_TOPIC_PROBABILITY = 0.2
UNMATCHED_PROMPT_PROBABILITY = 0.6  # it is misheard, or is not the item's source
TRANSLATED_PROMPT_PROBABILITY = 0.02  # Whisper may translate a prompt that it misidentifies
INSTRUCTION_PHRASE_LOG_RATIO = 2.5
MAX_INSTRUCTION_PHRASES = 3
ANSWER_LOG_ODDS_OFFSET = -2.0  # for the best of many items to match by chance

# An utterance that is brief, or that the speaker network doubts, may be a cough or a breath.
NOISE_LOGIT_OFFSET = 2.0
BRIEF_SECONDS = [0.3, 1.0]
BRIEF_NOISE_PROBABILITIES = [0.4, 0.0]
NOISE_IN_ANSWER_RATIO = 0.01  # against noise elsewhere, so that noise is no answer by itself

CANDIDATE_ASIDE_PROBABILITY = 0.01  # that other speech is the candidate's, between two items
CANDIDATE_INTRODUCTION_PROBABILITY = 0.2  # the same, before the first item or after the last

EMPTY_DRAFT = Draft("", ENGLISH_LOG_ODDS[ENGLISH_LOG_RATIOS.index(0)])


@dataclass(frozen=True, eq=False)
class Evidence:
    """What each utterance shows by itself. Ratios are logs, and matrices are utterances x items."""

    language_ratios: Float64Array  # of the item's answer language against its prompt language
    reference_ratios: Float64Array
    source_ratios: Float64Array
    instruction_ratios: Float64Array
    noise_probabilities: Float64Array

    def compute_answer_weights(self) -> Float64Array:
        """Return the probability that each utterance is an answer, by its language and words."""
        log_odds = (self.language_ratios + self.reference_ratios).max(axis=1)
        return expit(log_odds + ANSWER_LOG_ODDS_OFFSET - self.instruction_ratios)

    def estimate_wrong_language_rate(self, answer_probabilities: Float64Array) -> float:
        wrong_count = (answer_probabilities * expit(-self.language_ratios)).sum()
        rate = wrong_count / (answer_probabilities.sum() + 1)
        return float(np.clip(rate, MIN_WRONG_LANGUAGE_RATE, MAX_WRONG_LANGUAGE_RATE))

    def compute_emissions(self, voices: VoiceRatios, wrong_language_rate: float) -> Float64Array:
        """Return utterances x (items + 1) x slots. The extra item is what follows the exam."""
        right_language, wrong_language = expit(self.language_ratios), expit(-self.language_ratios)
        candidate = _mix(right_language, wrong_language, wrong_language_rate)
        candidate *= voices.answer[:, None]
        prompter = _mix(wrong_language, right_language, MIN_WRONG_LANGUAGE_RATE)
        prompter *= voices.prompt[:, None]
        reference_match = np.exp(self.reference_ratios)
        answer_text = _mix(reference_match, 1, OFF_TOPIC_PROBABILITY)
        prompt_text = _mix(np.exp(self.source_ratios), 1, UNMATCHED_PROMPT_PROBABILITY)
        prompt_text += TRANSLATED_PROMPT_PROBABILITY * reference_match

        # Other speech, and noise, are in either language with probability 1/2.
        instruction = np.exp(self.instruction_ratios)
        noise = self.noise_probabilities / 2
        other, introduction = (
            instruction * _mix(voices.other / 2, candidate.mean(axis=1), probability) + noise
            for probability in (CANDIDATE_ASIDE_PROBABILITY, CANDIDATE_INTRODUCTION_PROBABILITY)
        )
        speech = (1 - self.noise_probabilities)[:, None]

        utterance_count, item_count = self.reference_ratios.shape
        emissions = np.zeros((utterance_count, item_count + 1, SLOT_COUNT))
        emissions[:, :-1, OTHER_SLOTS] = other[:, None, None]
        emissions[:, [0, -1], Slot.BEFORE_PROMPT] = introduction[:, None]
        emissions[:, :-1, Slot.PROMPT] = speech * prompter * prompt_text
        emissions[:, :-1, Slot.ANSWER] = speech * candidate * answer_text
        emissions[:, :-1, Slot.ANSWER] += NOISE_IN_ANSWER_RATIO * noise[:, None]
        return emissions


def collect_evidence(utterances: Sequence[Utterance], items: Sequence[Item]) -> Evidence:
    drafts = [utterance.draft or EMPTY_DRAFT for utterance in utterances]
    seconds = np.array([utterance.seconds for utterance in utterances])
    log_odds = [draft.english_log_odds for draft in drafts]
    english_ratios = np.interp(log_odds, ENGLISH_LOG_ODDS, ENGLISH_LOG_RATIOS)
    english_ratios *= (seconds / RELIABLE_LANGUAGE_SECONDS).clip(max=1)
    noise_logits = np.array([utterance.noise_logit for utterance in utterances])
    references, sources = ItemMatcher(items), ItemMatcher(items, use_sources=True)
    texts, shape = [draft.text for draft in drafts], (len(utterances), len(items))
    phrase_counts = [
        min(
            references.count_instruction_phrases(text),
            sources.count_instruction_phrases(text),
            MAX_INSTRUCTION_PHRASES,
        )
        for text in texts
    ]
    return Evidence(
        language_ratios=np.outer(english_ratios, list(map(_get_english_sign, items))),
        reference_ratios=np.reshape(list(map(references.compute_log_ratios, texts)), shape),
        source_ratios=np.reshape(list(map(sources.compute_log_ratios, texts)), shape),
        instruction_ratios=INSTRUCTION_PHRASE_LOG_RATIO * np.array(phrase_counts),
        noise_probabilities=np.maximum(
            expit(noise_logits + NOISE_LOGIT_OFFSET),
            np.interp(seconds, BRIEF_SECONDS, BRIEF_NOISE_PROBABILITIES),
        ),
    )


def _get_english_sign(item: Item) -> int:
    """Return 1 if `item` is answered in English, -1 if in Mandarin, and 0 if that is unknown."""
    if not item.references:
        return int(bool(HAN_PATTERN.search(item.source)))
    reference = item.references[0]
    return -1 if len(HAN_PATTERN.findall(reference)) > len(reference) / 2 else 1


def _mix(usual: Float64Array, exception: Float64Array | float, probability: float) -> Float64Array:
    """Return the likelihood of a mixture in which `exception` has `probability`."""
    return (1 - probability) * usual + probability * exception
