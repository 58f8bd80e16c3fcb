"""Drop the neighbors' speech, which would otherwise fill every pause."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from interp_scorer.asr.answer_finding.evidence import collect_evidence
from interp_scorer.asr.answer_finding.utterances import (
    FOREGROUND_RANGE_DB,
    REFERENCE_SPEECH_FRACTION,
    Utterance,
    estimate_answer_seconds,
    find_level_db,
)
from interp_scorer.data.arrays import normalize_vectors
from interp_scorer.data.items import Item

MIN_CANDIDATE_VOICE_COSINE = 0.75  # for a faint utterance to be the candidate's
# Neighbors answer every item, so only less faint speech than this can be the candidate's.
MAX_QUIET_ANSWER_FRACTION = 0.3  # of the foreground's answers
MIN_QUIET_ANSWER_WEIGHT = 0.9
MAX_PROMPT_LANGUAGE_LOG_RATIO = -2.5  # for a faint utterance to be a prompt
MIN_PROMPT_SOURCE_LOG_RATIO = 3.0


def drop_background(utterances: Sequence[Utterance], items: Sequence[Item]) -> list[Utterance]:
    """Drop utterances far below the answers' level, except prompts and the candidate's own."""
    if not utterances:
        return []
    evidence = collect_evidence(utterances, items)
    answer_weights = evidence.compute_answer_weights()
    seconds = np.array([utterance.seconds for utterance in utterances])
    weights = answer_weights * seconds
    total_seconds = min(sum(map(estimate_answer_seconds, items)), weights.sum())
    answer_db = find_level_db(
        utterances, weights.tolist(), REFERENCE_SPEECH_FRACTION * total_seconds
    )
    levels_db = np.array([utterance.level_db for utterance in utterances])
    is_foreground = levels_db > answer_db - FOREGROUND_RANGE_DB

    vectors = normalize_vectors(np.array([utterance.voice_vector for utterance in utterances]))
    candidate_vector = normalize_vectors((weights * is_foreground) @ vectors)
    is_prompt = (evidence.language_ratios.min(axis=1) < MAX_PROMPT_LANGUAGE_LOG_RATIO) | (
        evidence.source_ratios.max(axis=1) > MIN_PROMPT_SOURCE_LOG_RATIO
    )
    is_kept = is_foreground | is_prompt
    max_quiet_seconds = MAX_QUIET_ANSWER_FRACTION * weights[is_foreground].sum()
    is_candidate_voice = vectors @ candidate_vector > MIN_CANDIDATE_VOICE_COSINE
    if seconds[is_candidate_voice & ~is_kept].sum() < max_quiet_seconds:
        is_kept |= is_candidate_voice
    if seconds[~is_kept].sum() < max_quiet_seconds:
        is_kept |= answer_weights > MIN_QUIET_ANSWER_WEIGHT
    return list(compress(utterances, is_kept))
