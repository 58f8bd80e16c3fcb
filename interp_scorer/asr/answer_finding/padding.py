"""Pad an answer, so that the scorer treats its span as it would a separate clip."""

import math
from collections.abc import Sequence

import numpy as np

from interp_scorer.asr.answer_finding.alignment import Alignment
from interp_scorer.asr.answer_finding.doubts import FoundAnswer
from interp_scorer.asr.answer_finding.phrases import Interval, RecordingScan

START_PADDING_SECONDS = 0.45
END_PADDING_SECONDS = 0.55
CLEARANCE_SECONDS = 0.15  # from other speech, whose onset and echo are too faint to detect

# A weak first or last syllable is a separate phrase, which may be classified as noise.
MAX_EDGE_PAUSE_SECONDS = 0.5
MAX_EDGE_SECONDS = 0.7
EDGE_RANGE_DB = 25.0

# The scorer drops a beep inside a span, but flags `cut_off` for one that is this close outside.
NEAR_START_BEEP_SECONDS = 0.3
NEAR_END_BEEP_SECONDS = 0.9
BEEP_PADDING_SECONDS = 0.05

# Loud noise hides a weak first or last word altogether.
NOISY_SNR_DB = [10.0, 18.0]
NOISY_PADDING_SECONDS = [1.5, 0.0]


def pad_answer(answer: FoundAnswer, scan: RecordingScan, alignment: Alignment) -> Interval:
    """Widen the span of `answer`, but not into another utterance or a given span."""
    span = answer.span
    speech = set(alignment.events).difference(alignment.beeps)
    previous_end = max((e.end for e in speech if e.start < span.start), default=-math.inf)
    next_start = min((e.start for e in speech if e.start >= span.end), default=math.inf)
    before, after = max(span.start - previous_end, 0), next_start - span.end
    snr_db = answer.level_db - scan.noise_floor_db
    noisy_padding = float(np.interp(snr_db, NOISY_SNR_DB, NOISY_PADDING_SECONDS))
    start = span.start - max(START_PADDING_SECONDS, min(noisy_padding, before / 2))
    end = span.end + max(END_PADDING_SECONDS, min(noisy_padding, after / 2))
    for edge in _find_edge_phrases(answer, scan):
        start, end = min(start, edge.start), max(end, edge.end)
    start, end = _adjust_for_beeps(Interval(start, end), span, alignment.beeps)
    return Interval(
        max(start, span.start - max(before - CLEARANCE_SECONDS, before / 2), 0),
        min(end, span.end + max(after - CLEARANCE_SECONDS, after / 2), scan.duration_seconds),
    )


def _find_edge_phrases(answer: FoundAnswer, scan: RecordingScan) -> list[Interval]:
    return [
        Interval(phrase.start, phrase.end)
        for phrase in scan.phrases
        if answer.span.start - MAX_EDGE_PAUSE_SECONDS < phrase.end
        and phrase.start < answer.span.end + MAX_EDGE_PAUSE_SECONDS
        and phrase.end - phrase.start < MAX_EDGE_SECONDS
        and phrase.level_db > answer.level_db - EDGE_RANGE_DB
    ]


def _adjust_for_beeps(padded: Interval, speech: Interval, beeps: Sequence[Interval]) -> Interval:
    """Widen `padded` over the beeps that are near `speech`, and narrow it to exclude the others."""
    start, end = padded
    for beep in beeps:
        if beep.start < speech.start:
            is_near = speech.start - beep.end < NEAR_START_BEEP_SECONDS
            start = (
                min(start, beep.start - BEEP_PADDING_SECONDS) if is_near else max(start, beep.end)
            )
        else:
            is_near = beep.start - speech.end < NEAR_END_BEEP_SECONDS
            end = max(end, beep.end + BEEP_PADDING_SECONDS) if is_near else min(end, beep.start)
    return Interval(start, end)
