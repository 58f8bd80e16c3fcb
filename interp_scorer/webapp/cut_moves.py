"""Move one response's cut: score the new span, and store it with the move in one transaction."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from interp_scorer.data.cuts import CutDoubt, are_overlapping
from interp_scorer.data.flags import Flag
from interp_scorer.data.responses import Recording, Response
from interp_scorer.errors import InputError
from interp_scorer.review.details import get_scored_file
from interp_scorer.review.final_score import FinalScore
from interp_scorer.review.snapshot import RunSnapshot
from interp_scorer.storage.cut_log import CutLog, CutMove, ItemIdentity
from interp_scorer.storage.fingerprints import hash_item, hash_response
from interp_scorer.storage.reader import open_reader
from interp_scorer.storage.records import ResponseRecord, ScoredResponse
from interp_scorer.storage.store import RunStore, open_store_for_review
from interp_scorer.webapp.service import ConcurrentModificationError, ReviewService


@dataclass(frozen=True)
class MoveRequest:
    final_score: FinalScore
    span: tuple[float, float]
    examiner: str
    expected_change_count: int  # the number of ratings and corrections that the examiner has seen


def move_cut(service: ReviewService, snapshot: RunSnapshot, request: MoveRequest) -> ResponseRecord:
    """Save `request`, and return the response's new record.

    Raises `ConcurrentModificationError` if the response has changed, or if `score` has replaced the
    plan of `snapshot`. Raises `InterpScoreError`, and saves nothing, if the span cannot be scored.
    """
    old, plan_number = request.final_score.record, snapshot.plan_number
    new, scores = old, list[ScoredResponse]()
    if request.span != (old.start, old.end):
        scores = _score_span(service, snapshot, request)
        new = scores[0].record
    item = snapshot.get_item(old)
    assert item
    try:
        with open_store_for_review(service.run_directory) as store:
            records = CutLog(store.database).get_records(old.key.candidate)
            row_ids = [
                row_id for row_id, record in records.items() if record.version == old.version
            ]
            if not row_ids or _has_other_changes(store, request, plan_number):
                raise ConcurrentModificationError
            move = CutMove(
                key=old.key,
                source_hash=ItemIdentity.from_item(item).source_hash,
                checksum=old.checksum,
                earlier_span=(old.start, old.end),
                span=request.span,
                examiner=request.examiner,
                plan_number=store.get_metadata().plan_number + 1,
            )
            records |= dict.fromkeys(row_ids, new)
            store.move_cut(move, _update_doubts(records, new), scores)
    finally:  # the move may be saved even if its backup failed
        service.exporter.request_export()
    return new


def is_in_same_audio(first: ResponseRecord, second: ResponseRecord) -> bool:
    return (first.file, first.channel) == (second.file, second.channel)


def _has_other_changes(store: RunStore, request: MoveRequest, plan_number: int) -> bool:
    """Moves of other cuts since plan `plan_number` do not count."""
    moves = CutLog(store.database).get_moves(min_plan_number=plan_number + 1)
    changes = store.review_log.get_changes(request.final_score.record.key)
    return (
        store.get_metadata().plan_number != plan_number + len(moves)
        or len(changes) != request.expected_change_count
    )


def _score_span(
    service: ReviewService, snapshot: RunSnapshot, request: MoveRequest
) -> list[ScoredResponse]:
    """Return the span's score, then that of any transcript that was corrected for the same span."""
    # Imported lazily: the imports take seconds, and examiners often move no cut.
    from interp_scorer.execution.base import ScoringTask, run_task
    from interp_scorer.execution.planning import build_record, get_fixed_score, plan_corrections

    old = request.final_score.record
    response = _build_response(snapshot, request.final_score, request.span)
    record = build_record(response, old.checksum, old.item_hash, old.config_hash, old.flags)
    if fixed_score := get_fixed_score(response):
        return [ScoredResponse(record, fixed_score)]
    is_waived = any(
        candidate.fluency_waived and candidate.id == response.candidate
        for candidate in snapshot.roster
    )
    with open_reader(service.run_directory) as reader:
        stored = reader.get_transcription(record, snapshot.signature, allow_other_item=False)
        corrections = reader.review_log.get_corrections(response.candidate)
    task = ScoringTask(record, response, is_waived, transcription=stored)
    with service.open_scorer(needs_recognizer=stored is None) as scorer:
        scores = [run_task(scorer, each) for each in (task, *plan_corrections([task], corrections))]
    for _, machine_score, _ in scores:
        if machine_score.raw_score is None:
            raise InputError(t"Not saved: {machine_score.note}")
    return scores


def _build_response(
    snapshot: RunSnapshot, final_score: FinalScore, span: tuple[float, float]
) -> Response:
    """A transcript that was typed for the recording is detected as a part of `response_hash`."""
    record, item = final_score.record, snapshot.get_item(final_score.record)
    assert item
    if hash_item(original := replace(item, key_points=())) == record.item_hash:
        item = original  # the run stores derived key points too
    path = get_scored_file(snapshot, record)
    recording = Recording(path, record.file, record.start, record.end, record.channel)
    response = Response(record.key.candidate, item, recording)
    if hash_response(response, record.checksum) != record.response_hash:
        response = replace(response, transcript=final_score.machine_score.transcript)
    return replace(response, recording=replace(recording, start=span[0], end=span[1]))


def _update_doubts(
    records: dict[int, ResponseRecord], moved: ResponseRecord
) -> dict[int, ResponseRecord]:
    """Return the records in the file of `moved`, whose only possible doubt is now an overlap."""
    records = {key: record for key, record in records.items() if is_in_same_audio(record, moved)}

    def list_doubts(record: ResponseRecord) -> Sequence[CutDoubt]:
        has_overlap = any(
            other.key != record.key
            and (record is moved or other is moved or CutDoubt.OVERLAP in record.cut_doubts)
            and are_overlapping((record.start, record.end), (other.start, other.end))
            for other in records.values()
        )
        doubts = [] if record is moved else list(record.cut_doubts)
        doubts = [doubt for doubt in doubts if doubt != CutDoubt.OVERLAP]
        return [*doubts, CutDoubt.OVERLAP] if has_overlap else doubts

    updated = {}
    for row_id, record in records.items():
        doubts = tuple(list_doubts(record))
        flags: list[Flag] = [flag for flag in record.flags if flag != Flag.UNCERTAIN_CUT]
        flags += [Flag.UNCERTAIN_CUT] if doubts else []
        updated[row_id] = replace(record, cut_doubts=doubts, flags=tuple(flags))
    return updated
