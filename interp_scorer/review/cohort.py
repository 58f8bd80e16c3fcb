"""Flags that come from comparing the recordings of a run. They never change a score."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from interp_scorer.data.flags import Flag
from interp_scorer.data.transcription import SignalQuality
from interp_scorer.messages import Message
from interp_scorer.storage.records import ResponseRecord

TYPICAL_PEAK_DB = -19.0
MIN_RECORDINGS_FOR_MEDIAN = 50  # from this many, the run's median can lower the typical peak
MAX_DB_BELOW_TYPICAL = 16.0
MAX_DB_BELOW_CANDIDATE = 14.0  # below that candidate's loudest recording
DURATION_TOLERANCE_SECONDS = 0.03  # and as much again for every 10 s
MAX_FINGERPRINT_RMS_DB = 1.0
BLOCK_SIZE = 256  # recordings compared in one matrix product

type Cohort = Sequence[tuple[ResponseRecord, SignalQuality]]


class CohortFlag(NamedTuple):
    record: ResponseRecord
    flag: Flag
    note: str = ""


def find_faint_recordings(cohort: Cohort) -> Iterator[CohortFlag]:
    """Flag recordings so quiet that the speaker may be a silent candidate's neighbour."""
    typical_db = TYPICAL_PEAK_DB
    if len(cohort) >= MIN_RECORDINGS_FOR_MEDIAN:
        typical_db = min(typical_db, median(quality.peak_db for _, quality in cohort))
    loudest_db: dict[str, float] = defaultdict(lambda: -np.inf)
    for record, quality in cohort:
        loudest_db[record.key.candidate] = max(loudest_db[record.key.candidate], quality.peak_db)
    for record, quality in cohort:
        candidate_floor_db = loudest_db[record.key.candidate] - MAX_DB_BELOW_CANDIDATE
        if quality.peak_db < max(typical_db - MAX_DB_BELOW_TYPICAL, candidate_floor_db):
            yield CohortFlag(record, Flag.FAINT_SPEECH)


def find_duplicate_recordings(cohort: Cohort) -> Iterator[CohortFlag]:
    """Flag speech that occurs twice, even if it was re-encoded, padded or amplified.

    Recordings are sorted by duration, so each is compared only with those of similar length.
    """
    if not cohort:
        return
    ordered = sorted(cohort, key=lambda pair: pair[1].speech_seconds)
    seconds = np.array([quality.speech_seconds for _, quality in ordered])
    vectors = np.array([quality.audio_fingerprint for _, quality in ordered], np.float32)
    squared_norms = np.einsum("ij,ij->i", vectors, vectors)
    tolerances = DURATION_TOLERANCE_SECONDS * (1 + seconds / 10) + 1e-6
    starts, ends = np.searchsorted(seconds, [seconds - tolerances, seconds + tolerances])
    for offset in range(0, len(ordered), BLOCK_SIZE):
        rows = slice(offset, offset + BLOCK_SIZE)
        columns = slice(starts[offset], ends[rows].max())
        squared_distances = (
            squared_norms[rows, None]
            + squared_norms[columns]
            - 2 * vectors[rows] @ vectors[columns].T
        )
        is_match = squared_distances < MAX_FINGERPRINT_RMS_DB**2 * vectors.shape[1]
        is_match &= abs(seconds[rows, None] - seconds[columns]) <= tolerances[rows, None]
        for row in np.flatnonzero(is_match.sum(1) > 1):  # each recording matches itself
            record = ordered[offset + row][0]
            matches = (ordered[columns.start + index][0] for index in np.flatnonzero(is_match[row]))
            if other := next((match for match in matches if match.key != record.key), None):
                same_candidate = other.key.candidate == record.key.candidate
                flag = Flag.DUPLICATE if same_candidate else Flag.SAME_AUDIO
                yield CohortFlag(record, flag, Message(t"the same audio as {other.file}"))
