"""Carry the scores of a format 1 run over to current fingerprints.

Format 1 identified a file by its size and modification time, and its fingerprints included the
release. So its records can be matched only once the exam's files have been read again.
"""

from collections.abc import Sequence
from dataclasses import replace

from interp_scorer.data.session import ExamSession
from interp_scorer.io.checksums import hash_values
from interp_scorer.storage.fingerprints import get_file_stamp, hash_config
from interp_scorer.storage.reader import RunReader
from interp_scorer.storage.records import ResponseRecord, RunSignature
from interp_scorer.storage.serializers import serialize_item
from interp_scorer.storage.store import RunStore


def has_format_1_records(reader: RunReader) -> bool:
    """Return whether the run was last planned in format 1, which has no hashes in its records."""
    query = "SELECT count(*) > 0 AND max(marking) = '' FROM responses WHERE candidate != ''"
    return bool(reader.database.fetch_value(query))


def adopt_format_1_scores(
    store: RunStore,
    session: ExamSession,
    records: Sequence[ResponseRecord],
    signature: RunSignature,
) -> list[tuple[ResponseRecord, ResponseRecord]]:
    """Pair each format 1 record whose file and item are unchanged with its successor in `records`.

    If `signature` scores as the run's did, the stored score is copied to the successor. `records`
    start with one for each of the session's responses and missing responses, in order.
    """
    if not has_format_1_records(store):
        return []
    stored_records = {record.fingerprint: record for record in store.get_records()}
    settings = store.get_serialized_signature()
    item_hashes = {
        item: hash_values(serialize_item(replace(item, weight=1)), settings)
        for item in session.items
    }
    fingerprints = (
        hash_values(
            response.candidate,
            item_hashes[response.item],
            response.transcript,
            get_file_stamp(response.recording),
        )
        for response in (*session.responses, *session.missing_responses)
    )
    pairs = [
        (stored_records[fingerprint], record)
        for fingerprint, record in zip(fingerprints, records, strict=False)
        if fingerprint in stored_records
    ]
    if hash_config(store.get_signature(), False) == hash_config(signature, False):
        store.copy_scores(
            (old, new)
            for old, new in pairs
            if not session.is_fluency_waived(new.key.candidate)  # format 1 had no waivers
        )
    return pairs
