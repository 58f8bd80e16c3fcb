"""Resolve a run's machine scores, cohort flags and examiners' changes into final scores."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from interp_scorer.data.flags import UNCERTAINTY_FLAGS, Flag
from interp_scorer.data.ratings import FileDismissal, HumanRating, TranscriptCorrection
from interp_scorer.data.rubric import Rubric
from interp_scorer.data.scores import MachineScore
from interp_scorer.review.cohort import find_duplicate_recordings, find_faint_recordings
from interp_scorer.review.final_score import (
    DOUBLE_MARKING_FLAGS,
    EMPTY_PANEL,
    REOPENING_FLAGS,
    FinalScore,
)
from interp_scorer.review.panel import get_tolerance, resolve_panel
from interp_scorer.review.queue import fill_queue
from interp_scorer.review.voice_comparison import find_different_voices
from interp_scorer.storage.reader import RunReader
from interp_scorer.storage.records import ResponseRecord, RunOptions


def load_final_scores(reader: RunReader) -> list[FinalScore]:
    """Return a final score for each record. Raises `InputError` if the run is unfinished."""
    signature = reader.get_signature()
    final_scores = [
        FinalScore.from_machine_score(record, score, signature.piecewise_rubric)
        for record, score in _iter_relabeled_scores(reader, signature.rubric)
    ]
    _add_cohort_flags(final_scores)
    fill_queue(final_scores, reader.get_metadata().options.review_share)
    apply_examiner_changes(final_scores, reader)
    return final_scores


def apply_examiner_changes(
    final_scores: Sequence[FinalScore], reader: RunReader, candidate_id: str | None = None
) -> None:
    """Update `final_scores` in place from the review log.

    If all of them belong to one candidate, `candidate_id` restricts the query.
    """
    review_flags, log = REOPENING_FLAGS | DOUBLE_MARKING_FLAGS, reader.review_log
    for final_score in final_scores:
        final_score.flags -= review_flags
    if not any(log.get_revision()):
        return
    ratings, options = log.get_ratings(candidate_id), reader.get_metadata().options
    _apply_ratings(final_scores, ratings, reader.get_signature().rubric, options)
    _apply_corrections(final_scores, log.get_corrections(candidate_id), reader)
    _apply_dismissals(final_scores, log.get_dismissals())
    if (options.examiners or 1) > 1:
        _flag_single_marks(final_scores, ratings)


def needs_two_marks(final_score: FinalScore) -> bool:
    """Return whether `examiners=2` applies to the response: it is queued until it is rated."""
    is_reopened = bool(final_score.corrected_score or final_score.outdated_rating)
    return final_score.is_queued or is_reopened or final_score.machine_score.raw_score is None


def _iter_relabeled_scores(
    reader: RunReader, rubric: Rubric
) -> Iterator[tuple[ResponseRecord, MachineScore]]:
    """Yield each record with its score, whose confidence is for the levels of `rubric`."""
    if not (old_rubrics := reader.get_outdated_rubrics()):
        yield from reader.iter_scores()
        return
    from interp_scorer.scoring.relabeling import relabel_score  # slow to import

    for record, score in reader.iter_scores():
        old_rubric = old_rubrics.get(record.fingerprint)
        yield record, relabel_score(score, old_rubric, rubric) if old_rubric else score


def _add_cohort_flags(final_scores: Sequence[FinalScore]) -> None:
    # Duplicate rows have equal records, so records are looked up by identity.
    by_record = {id(final_score.record): final_score for final_score in final_scores}
    cohort = [
        (final_score.record, quality)
        for final_score in final_scores
        if (quality := final_score.machine_score.signal_quality)
    ]
    cohort_flags = (
        *find_faint_recordings(cohort),
        *find_duplicate_recordings(cohort),
        *find_different_voices(cohort),
    )
    for record, flag, note in cohort_flags:
        by_record[id(record)].flags.add(flag)
        if note:
            by_record[id(record)].notes.append(note)


def _apply_ratings(
    final_scores: Sequence[FinalScore],
    ratings: Sequence[HumanRating],
    rubric: Rubric,
    options: RunOptions,
) -> None:
    histories = defaultdict(list)
    for rating in ratings:
        histories[rating.version].append(rating)
    latest_by_key = {rating.key: rating for rating in ratings}
    rated_scores = [score for score in final_scores if score.record.key in latest_by_key]
    tolerance = get_tolerance(options.mark_tolerance, rubric)
    current_versions = set()  # a key has several if its response is duplicated
    for final_score in rated_scores:
        current_versions.add(version := final_score.record.version)
        final_score.panel = EMPTY_PANEL
        if version in histories:
            convert_mark = partial(final_score.convert_mark, rubric=rubric)
            final_score.panel = resolve_panel(histories[version], convert_mark, rubric, tolerance)
        if final_score.panel.is_disputed:
            final_score.flags.add(Flag.EXAMINERS_DISAGREE)
    for final_score in rated_scores:
        latest = latest_by_key[final_score.record.key]
        is_outdated = not final_score.rating and latest.version not in current_versions
        final_score.outdated_rating = latest if is_outdated else None
        if is_outdated:
            final_score.flags.add(Flag.CHANGED_SINCE_REVIEW)


def _apply_corrections(
    final_scores: Sequence[FinalScore],
    corrections: Sequence[TranscriptCorrection],
    reader: RunReader,
) -> None:
    latest = {(correction.key, correction.response_hash): correction for correction in corrections}
    for final_score in final_scores:
        record, history = final_score.record, final_score.panel.history
        correction = latest.get((record.key, record.response_hash))
        if not correction or Flag.EXAMINER_ONLY in final_score.flags:  # no model scores the item
            continue
        final_score.corrected_score = reader.get_score(
            record.with_correction(correction.transcript)
        )
        # The uncertainty and its note were about the recognized transcript.
        final_score.flags -= UNCERTAINTY_FLAGS
        machine_note = final_score.machine_score.note
        final_score.notes = [note for note in final_score.notes if note != machine_note]
        if not history or history[-1].sequence_number <= correction.last_rating_number:
            final_score.flags.add(Flag.TRANSCRIPT_CORRECTED)


def _apply_dismissals(
    final_scores: Sequence[FinalScore], dismissals: Sequence[FileDismissal]
) -> None:
    latest = {(dismissal.file, dismissal.checksum): dismissal for dismissal in dismissals}
    for final_score in final_scores:
        record = final_score.record
        if not record.key.candidate and (dismissal := latest.get((record.file, record.checksum))):
            final_score.dismissal = None if dismissal.is_withdrawn else dismissal


def _flag_single_marks(final_scores: Sequence[FinalScore], ratings: Sequence[HumanRating]) -> None:
    """Flag each response that has only one rating, and that would be queued without it."""
    rated_versions = defaultdict(set)
    for rating in ratings:
        rated_versions[rating.key].add(rating.version)
    for final_score in final_scores:
        has_earlier_version = len(rated_versions.get(final_score.record.key, ())) > 1
        is_single = len(final_score.panel.counted) == 1 and not final_score.panel.is_overruled
        if is_single and (has_earlier_version or needs_two_marks(final_score)):
            final_score.flags.add(Flag.SECOND_MARK_NEEDED)
