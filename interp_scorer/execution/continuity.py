"""Reconcile an exam session with what its run directory already holds."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from interp_scorer.data.items import normalize_id
from interp_scorer.data.responses import Recording, Response
from interp_scorer.data.session import ExamSession
from interp_scorer.errors import InputError
from interp_scorer.execution import removals
from interp_scorer.execution.planning import ChecksumCache, plan_run
from interp_scorer.execution.renames import find_renamed_records
from interp_scorer.execution.stored_cuts import apply_stored_cuts
from interp_scorer.messages import Message
from interp_scorer.storage.reader import RunReader
from interp_scorer.storage.records import ResponseRecord

_OTHER_EXAM_ADVICE = Message(
    t"so this looks like another exam. Choose another `out`. If it is the same one, add "
    t"`same_exam=True`"
)


def check_same_exam(
    reader: RunReader,
    stored_records: Sequence[ResponseRecord],
    input_path: Path,
    session: ExamSession,
    checksums: ChecksumCache,
) -> None:
    """Raise `InputError` if `session` seems to be another exam than the stored one, or part of it.

    Candidate IDs recur between exams, so its responses would otherwise replace the stored ones.
    """
    if not reader.get_metadata().input_path:
        return
    stored_records = [record for record in stored_records if record.key.candidate]
    _check_contents(reader, stored_records, input_path, session, checksums)
    session = restore_deleted_responses(session, stored_records, input_path, checksums)
    session = apply_stored_cuts(reader, session, checksums)
    if not _contains_records(session, stored_records, checksums):
        new_records = plan_run(session, checksums, reader.get_signature()).records
        renamed = frozenset(old for old, _ in find_renamed_records(stored_records, new_records))
        change = removals.PlanChange(stored_records, new_records, renamed)
        _check_replaced_count(
            reader,
            removals.count_replaced_transcripts(reader, change, session),
            sum(bool(record.checksum) for record in stored_records),
        )
        removals.check_removed_responses(reader, change, session)
    removals.check_roster(reader, session)


def _contains_records(
    session: ExamSession, records: Sequence[ResponseRecord], checksums: ChecksumCache
) -> bool:
    """Return whether `session` has every one of `records` unchanged, without planning it."""
    contents = {
        (response.candidate, response.item.form, response.item.id, checksums.get_checksum(response))
        for response in (*session.responses, *session.missing_responses)
    }
    return all((*record.key, record.checksum) in contents for record in records)


def _check_contents(
    reader: RunReader,
    stored_records: Sequence[ResponseRecord],
    input_path: Path,
    session: ExamSession,
    checksums: ChecksumCache,
) -> None:
    """Compare the checksums and the items' sources of `session` with the stored ones."""
    stored_input_path = reader.get_metadata().input_path
    records = [record for record in stored_records if record.checksum]
    stored_sources = {item.source for item in reader.get_items().values()}
    has_common_item = any(item.source in stored_sources for item in session.items)

    if str(stored_input_path) != str(input_path.resolve()):  # the exam may have been moved
        contents = {
            (response.candidate, checksums.get_checksum(response)) for response in session.responses
        }
        match_count = sum((record.key.candidate, record.checksum) in contents for record in records)
        if not has_common_item or 2 * match_count <= len(records):
            raise InputError(
                t"The output folder holds the marks of {stored_input_path}. Choose another `out`. "
                t"If this is that exam in another place, add `same_exam=True`"
            )
        return

    # A transcript may be corrected, so its checksum counts only if every item is new.
    stored = {record.checksum for record in records if record.file or not has_common_item}
    current = set(map(checksums.get_checksum, session.responses)) - {""}
    if stored and not has_common_item and stored != current:
        raise InputError(
            t"Every item and some responses differ from those marked in {reader.directory}, "
            t"{_OTHER_EXAM_ADVICE}"
        )
    _check_replaced_count(reader, len(stored - current), len(stored))


def _check_replaced_count(reader: RunReader, replaced_count: int, stored_count: int) -> None:
    if replaced_count > max(stored_count / 2, 1):
        raise InputError(
            t"{replaced_count} of the {stored_count} responses marked in {reader.directory} are "
            t"gone or replaced, {_OTHER_EXAM_ADVICE}"
        )


def restore_deleted_responses(
    session: ExamSession,
    stored_records: Sequence[ResponseRecord],
    input_path: Path,
    checksums: ChecksumCache,
) -> ExamSession:
    """Add a response for each stored one whose file was deleted, so that it keeps its score.

    A renamed file is not deleted. Each deleted file is entered in `checksums.deleted_files`.
    """
    is_directory = input_path.is_dir()
    current_checksums = set(map(checksums.get_checksum, session.responses))
    answered = {(response.candidate, response.item) for response in session.responses}
    roster_ids = {normalize_id(candidate.id) for candidate in session.roster}
    restored = []
    for record in stored_records:
        has_audio = record.key.candidate and record.file and record.checksum
        if not has_audio or record.checksum in current_checksums:
            continue
        path = record.resolve_path(input_path if is_directory else input_path.parent)
        if path.exists():
            continue
        checksums.deleted_files[path] = record.checksum
        candidate_id, form, item_id = record.key
        recording = Recording(
            path,
            record.file,
            record.start,
            record.end,
            record.channel,
            cut_doubts=record.cut_doubts,
        )
        if is_directory and (not roster_ids or normalize_id(candidate_id) in roster_ids):
            restored += [
                Response(candidate_id, item, recording)
                for item in session.items.find_items(item_id, form)[:1]
                if (candidate_id, item) not in answered
            ]
    return replace(session, responses=[*session.responses, *restored]) if restored else session
