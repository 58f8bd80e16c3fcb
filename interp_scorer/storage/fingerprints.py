"""The hashes that decide whether a stored score still applies.

They are part of the run format: changing one would rescore every run and detach its ratings.
"""

from dataclasses import replace

from interp_scorer.data.items import Item, TimeSpan
from interp_scorer.data.responses import Recording, Response
from interp_scorer.io.checksums import hash_values
from interp_scorer.storage.records import ResponseRecord, RunSignature
from interp_scorer.storage.serializers import serialize_item, serialize_scoring_settings

NO_RESPONSE_HASH = "none"


def hash_item(item: Item) -> str:
    """Hash the content of `item`. Its ID, form and weight do not affect a score."""
    return hash_values(serialize_item(replace(item, id="", form="", weight=1)))


def hash_config(signature: RunSignature, fluency_waived: bool) -> str:
    """Hash `signature` without the release or the levels: a change to those rescores nothing."""
    return hash_values(hash_values(serialize_scoring_settings(signature)), fluency_waived)


def hash_response(response: Response, checksum: str) -> str:
    """Hash the audio and transcript of `response`. An unreadable file is identified by its name."""
    if response.is_missing:
        return NO_RESPONSE_HASH
    file, *span = get_file_span(response.recording)
    return hash_values(checksum or file, span, response.transcript, bool(file))


def has_typed_transcript(record: ResponseRecord, transcript: str) -> bool:
    """Return whether `transcript` was typed for the recording of `record`, and not recognized."""
    return _hash_recording(record, transcript) == record.response_hash


def replace_span(record: ResponseRecord, span: TimeSpan, transcript: str) -> ResponseRecord:
    """Return `record` with the `version` that it has for `span`. Its `fingerprint` is unchanged.

    `transcript` is that of its machine score.
    """
    typed_transcript = transcript if has_typed_transcript(record, transcript) else None
    moved = replace(record, start=span[0], end=span[1])
    return replace(moved, response_hash=_hash_recording(moved, typed_transcript))


def _hash_recording(record: ResponseRecord, transcript: str | None) -> str:
    """Equals `hash_response` for a response with the recording of `record`."""
    span = [record.start, record.end, record.channel]
    return hash_values(record.checksum or record.file, span, transcript, True)


def hash_recognition_context(record: ResponseRecord, signature: RunSignature) -> str:
    """Hash what a transcription depends on, other than the audio and the recognizer's name."""
    return hash_values(record.item_hash, signature.item_aware)


def compute_fingerprint(
    response: Response, response_hash: str, item_hash: str, config_hash: str
) -> str:
    item = response.item
    item_name = f"{item.id} (form {item.form})" if item.form else item.id  # frozen, unlike `name`
    return hash_values(response.candidate, item_name, response_hash, item_hash, config_hash)


def get_file_span(
    recording: Recording | None,
) -> tuple[str, float | None, float | None, int | None]:
    """Return the file name, start, end and channel."""
    if recording is None:
        return "", None, None, None
    return recording.name, recording.start, recording.end, recording.channel


def get_file_stamp(recording: Recording | None) -> object:
    """Return a value that changes with the file's span, size or modification time."""
    try:
        status = recording.path.stat() if recording else None
    except OSError, ValueError:  # scoring the response reports the cause
        status = None
    return get_file_span(recording), status and (status.st_size, status.st_mtime_ns)
