"""Apply moved cuts to a cached listing, without reading the whole run again."""

from typing import TYPE_CHECKING

import numpy as np

from interp_scorer.data.flags import Flag
from interp_scorer.review.cohort import (
    DURATION_TOLERANCE_SECONDS,
    find_duplicate_recordings,
    find_faint_recordings,
)
from interp_scorer.review.final_score import FinalScore
from interp_scorer.review.queue import fill_queue
from interp_scorer.review.resolution import apply_examiner_changes
from interp_scorer.review.snapshot import RunSnapshot
from interp_scorer.review.voice_comparison import find_different_voices
from interp_scorer.storage.cut_log import CutLog
from interp_scorer.storage.reader import RunReader

if TYPE_CHECKING:
    from interp_scorer.webapp.listing import ResponseListing

COHORT_FLAGS = frozenset([Flag.FAINT_SPEECH, Flag.DUPLICATE, Flag.SAME_AUDIO, Flag.SECOND_VOICE])


def apply_cut_moves(listing: ResponseListing, reader: RunReader) -> None:
    """Update `listing` in place if moved cuts are the only changes to its plan."""
    snapshot, log = listing.snapshot, CutLog(reader.database)
    if (plan_number := reader.get_metadata().plan_number) == snapshot.plan_number:
        return
    moves = log.get_moves(min_plan_number=snapshot.plan_number + 1)
    records_by_candidate = {
        move.key.candidate: log.get_records(move.key.candidate) for move in moves
    }
    if (
        len(moves) != plan_number - snapshot.plan_number
        or reader.get_metadata().plan_number != plan_number
    ):
        return

    updated: dict[int, FinalScore] = {}
    for candidate_id, records in records_by_candidate.items():
        rows = snapshot.rows_by_candidate[candidate_id]
        for row, record in zip(rows, records.values(), strict=True):
            old = snapshot.final_scores[row]
            is_same = record.fingerprint == old.record.fingerprint
            machine_score = old.machine_score if is_same else reader.get_score(record)
            updated[row] = FinalScore.from_machine_score(
                record, machine_score, snapshot.signature.piecewise_rubric
            )
    _add_cohort_flags(snapshot, updated)
    updated = _fill_queue(snapshot, updated)
    for candidate_id in {final_score.record.key.candidate for final_score in updated.values()}:
        rows = snapshot.rows_by_candidate[candidate_id]
        for row in updated.keys() & rows:
            snapshot.final_scores[row] = updated[row]
        apply_examiner_changes([snapshot.final_scores[row] for row in rows], reader, candidate_id)
    snapshot.rebuild_rows(sorted(updated))
    listing.update_rows(sorted(updated))
    snapshot.plan_number = plan_number


def _add_cohort_flags(snapshot: RunSnapshot, updated: dict[int, FinalScore]) -> None:
    """Compare `updated` with the run. Only recordings of a similar length can be duplicates."""
    final_scores = (updated.get(row, old) for row, old in enumerate(snapshot.final_scores))
    cohort = [
        (final_score.record, quality)
        for final_score in final_scores
        if (quality := final_score.machine_score.signal_quality)
    ]
    by_record = {id(final_score.record): final_score for final_score in updated.values()}
    updated_cohort = [pair for pair in cohort if id(pair[0]) in by_record]
    seconds = np.array([quality.speech_seconds for _, quality in cohort])
    updated_seconds = np.array([quality.speech_seconds for _, quality in updated_cohort])
    tolerances = DURATION_TOLERANCE_SECONDS * (1.01 + updated_seconds / 10)
    is_similar = (abs(seconds[:, None] - updated_seconds) <= tolerances).any(1)
    for record, flag, note in (
        *find_faint_recordings(cohort),
        *find_duplicate_recordings([cohort[index] for index in np.flatnonzero(is_similar)]),
        *find_different_voices(updated_cohort),
    ):
        if final_score := by_record.get(id(record)):
            final_score.flags.add(flag)
            final_score.notes += [note] if note else []


def _fill_queue(snapshot: RunSnapshot, updated: dict[int, FinalScore]) -> dict[int, FinalScore]:
    """Queue `updated`, and add each row that enters or leaves a queue of fixed size as a result."""
    review_share = snapshot.options.review_share
    if not review_share:
        fill_queue(list(updated.values()), review_share)
        return updated
    final_scores = [
        updated.get(row) or _remove_review_state(snapshot, old)
        for row, old in enumerate(snapshot.final_scores)
    ]
    fill_queue(final_scores, review_share)
    return {
        row: new
        for row, (old, new) in enumerate(zip(snapshot.final_scores, final_scores, strict=True))
        if row in updated or old.is_queued != new.is_queued
    }


def _remove_review_state(snapshot: RunSnapshot, old: FinalScore) -> FinalScore:
    """Return a copy of `old` as it was before the queue was filled."""
    new = FinalScore.from_machine_score(
        old.record, old.machine_score, snapshot.signature.piecewise_rubric
    )
    new.flags |= old.flags & COHORT_FLAGS
    new.notes += [note for note in old.notes if note not in new.notes]
    return new
