"""Refuse or report a new plan that takes responses, marks or candidates out of a run's results."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from interp_scorer.data.items import normalize_id
from interp_scorer.data.responses import ResponseKey
from interp_scorer.data.session import ExamSession
from interp_scorer.errors import InputError, format_truncated_list
from interp_scorer.messages import Message
from interp_scorer.storage.fingerprints import NO_RESPONSE_HASH
from interp_scorer.storage.reader import RunReader
from interp_scorer.storage.records import ResponseRecord

logger = logging.getLogger(__name__)

MAX_REMOVED_FRACTION = 0.1  # of the stored responses; one candidate's may always be removed
MIN_RETYPED_SIMILARITY = 85  # RapidFuzz's ratio, from 0 to 100, of a transcript and its correction

_OVERRIDE_ADVICE = Message(t"Nothing was changed. If this is intended, add `same_exam=True`")


@dataclass(frozen=True)
class PlanChange:
    old_records: Sequence[ResponseRecord]
    new_records: Sequence[ResponseRecord]
    renamed_records: frozenset[ResponseRecord]  # old records that have a successor under other IDs


def check_removed_responses(reader: RunReader, change: PlanChange, session: ExamSession) -> None:
    """Raise `InputError` if `change` removes an examiner's work or many responses; else warn."""
    responses = _select_responses(reader, change.old_records)
    all_keys = {record.key for record in change.new_records}
    answered_keys = {
        record.key for record in change.new_records if record.response_hash != NO_RESPONSE_HASH
    }
    removed = [
        record
        for record in change.old_records
        if record.key.candidate
        and record not in change.renamed_records
        and record.key not in (answered_keys if record in responses else all_keys)
    ]
    # Removing both a candidate's responses and their row of the roster is deliberate.
    withdrawn_ids = _find_unlisted_ids(reader, session)
    withdrawn_ids -= {normalize_id(response.candidate) for response in session.responses}
    unexpected = [
        record
        for record in removed
        if record not in responses or normalize_id(record.key.candidate) not in withdrawn_ids
    ]
    _check_reviewed_records(reader, unexpected)
    keys = [record.key for record in unexpected if record in responses]
    if len(keys) > MAX_REMOVED_FRACTION * len(responses) and len({key[0] for key in keys}) > 1:
        raise InputError(
            t"{len(keys)} of the {len(responses)} responses marked in {reader.directory} are gone: "
            t"{_format_keys(keys)}. Put them back, or choose another `out`. {_OVERRIDE_ADVICE}"
        )
    if keys := [record.key for record in removed if record in responses]:
        logger.warning(
            Message(
                t"{len(keys)} response(s) are gone, and are taken out of the results: "
                t"{_format_keys(keys)}"
            )
        )


def check_roster(reader: RunReader, session: ExamSession) -> None:
    """Raise `InputError` if the roster has lost most of those who responded; else warn."""
    if not (unlisted_ids := _find_unlisted_ids(reader, session)):
        return
    response_ids = {normalize_id(response.candidate) for response in session.responses}
    stored_roster = reader.get_roster()
    ids = [
        candidate.id for candidate in stored_roster if normalize_id(candidate.id) in unlisted_ids
    ]
    summary = Message(
        t"{len(ids)} of the {len(stored_roster)} candidates on the roster in {reader.directory} "
        t"are no longer listed: {format_truncated_list(ids)}"
    )
    if len(unlisted_ids & response_ids) > max(len(response_ids) / 2, 1):
        raise InputError(t"{summary}. Put them back on the roster. {_OVERRIDE_ADVICE}")
    logger.warning(summary)


def count_replaced_transcripts(reader: RunReader, change: PlanChange, session: ExamSession) -> int:
    """Return how many typed responses are gone, or differ by more than a correction."""
    from rapidfuzz import fuzz, utils  # only a run whose transcripts changed needs it

    def normalize_key(candidate_id: str, item_id: str) -> tuple[str, str]:
        return normalize_id(candidate_id), normalize_id(item_id)

    transcripts = {
        normalize_key(response.candidate, response.item.id): response.transcript
        for response in session.responses
    }
    contents = {(record.key, record.checksum) for record in change.new_records}
    scored_fingerprints = reader.get_scored_fingerprints()

    def is_corrected(record: ResponseRecord) -> bool:
        transcript = transcripts.get(normalize_key(record.key.candidate, record.key.item))
        if transcript is None or record.fingerprint not in scored_fingerprints:
            return False
        old_transcript = reader.get_score(record).transcript
        similarity = fuzz.ratio(old_transcript, transcript, processor=utils.default_process)
        return similarity >= MIN_RETYPED_SIMILARITY

    return sum(
        (record.key, record.checksum) not in contents
        and record not in change.renamed_records
        and not is_corrected(record)
        for record in change.old_records
        if record.checksum and not record.file
    )


def _select_responses(reader: RunReader, records: Sequence[ResponseRecord]) -> set[ResponseRecord]:
    """Exclude missing responses and unreadable files. Format 1 has scores but no checksums."""
    scored_fingerprints = reader.get_scored_fingerprints()
    return {
        record for record in records if record.checksum or record.fingerprint in scored_fingerprints
    }


def _check_reviewed_records(reader: RunReader, removed: Sequence[ResponseRecord]) -> None:
    reviewed_keys = {rating.key for rating in reader.review_log.get_ratings()}
    reviewed_keys |= {correction.key for correction in reader.review_log.get_corrections()}
    if keys := [record.key for record in removed if record.key in reviewed_keys]:
        raise InputError(
            t"{len(keys)} response(s) that examiners marked or corrected in {reader.directory} are "
            t"gone: {_format_keys(keys)}. Put them back in the responses, the item sheet or the "
            t"roster, or choose another `out`. {_OVERRIDE_ADVICE}"
        )


def _find_unlisted_ids(reader: RunReader, session: ExamSession) -> set[str]:
    """Return the normalized IDs that left the roster; none if `reset` dropped the whole of it."""
    if not session.roster:
        return set()
    old_ids, new_ids = (
        {normalize_id(candidate.id) for candidate in roster}
        for roster in (reader.get_roster(), session.roster)
    )
    return old_ids - new_ids


def _format_keys(keys: Sequence[ResponseKey]) -> str:
    return format_truncated_list([f"{key.candidate} {key.item}" for key in keys])
