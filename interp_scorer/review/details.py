"""Everything that a run holds about one response, and its audio."""

import math
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from interp_scorer.data.explanation import Explanation
from interp_scorer.data.items import Item
from interp_scorer.data.notes import Note, NoteCode
from interp_scorer.data.ratings import HumanRating, TranscriptCorrection
from interp_scorer.data.responses import MAX_RESPONSE_SECONDS
from interp_scorer.data.transcription import Transcription
from interp_scorer.errors import RecordingError
from interp_scorer.io.audio import Audio, read_audio
from interp_scorer.io.audio_overview import AudioOverview, read_overview
from interp_scorer.io.checksums import hash_file
from interp_scorer.review.final_score import FinalScore
from interp_scorer.review.snapshot import RunSnapshot
from interp_scorer.storage.reader import RunReader
from interp_scorer.storage.records import ResponseRecord


@dataclass(frozen=True)
class ResponseDetails:
    final_score: FinalScore
    score_row: dict[str, Any]  # its row of scores.csv
    item: Item | None  # None for an unmatched file
    explanation: Explanation | None
    transcription: Transcription | None
    changes: list[HumanRating | TranscriptCorrection]  # to any version of this response

    @property
    def editable_transcript(self) -> str:
        """The transcript that an examiner may correct, which excludes any Mandarin."""
        if self.transcription and not self.final_score.corrected_score:
            return self.transcription.english_text
        return self.final_score.current_score.transcript

    def is_current_change(self, change: HumanRating | TranscriptCorrection) -> bool:
        """Return whether `change` was made to this version of the response."""
        record = self.final_score.record
        if isinstance(change, HumanRating):
            return change.version == record.version
        return change.response_hash == record.response_hash


def load_response_details(
    snapshot: RunSnapshot, reader: RunReader, row_index: int
) -> ResponseDetails:
    final_score = snapshot.final_scores[row_index]
    record = final_score.record
    return ResponseDetails(
        final_score=final_score,
        score_row=snapshot.scores.iloc[row_index].to_dict(),
        item=snapshot.get_item(record),
        explanation=reader.get_explanation(final_score.current_record),
        transcription=reader.get_transcription(record, snapshot.signature),
        changes=reader.review_log.get_changes(record.key),
    )


def read_scored_audio(
    snapshot: RunSnapshot, record: ResponseRecord, context_seconds: float = 0
) -> Audio:
    """Read the audio of `record`, with `context_seconds` more on each side.

    Raises `RecordingError` if the file is missing, or is no longer the one that was scored.
    """
    start = max((record.start or 0) - context_seconds, 0)
    end = min((record.end or math.inf) + context_seconds, start + MAX_RESPONSE_SECONDS)
    return read_audio(get_scored_file(snapshot, record), start, end, record.channel)


def read_scored_overview(snapshot: RunSnapshot, record: ResponseRecord) -> AudioOverview:
    """Return the overview of the whole file of `record`. Raises as `get_scored_file` does."""
    return _read_overview_cached(get_scored_file(snapshot, record), record.checksum, record.channel)


def get_scored_file(snapshot: RunSnapshot, record: ResponseRecord) -> Path:
    """Raises `RecordingError` if the file is missing, or is no longer the one that was scored."""
    path = snapshot.get_audio_path(record)
    if not path.is_file():
        raise RecordingError(Note(NoteCode.FILE_MISSING))
    status = path.stat()
    if record.checksum not in ("", _hash_file_cached(path, status.st_size, status.st_mtime_ns)):
        raise RecordingError(Note(NoteCode.FILE_CHANGED))
    return path


@lru_cache(16)
def _read_overview_cached(path: Path, checksum: str, channel: int | None) -> AudioOverview:
    """`checksum` is only part of the cache key."""
    return read_overview(path, channel)


@lru_cache(256)
def _hash_file_cached(path: Path, size: int, modified_ns: int) -> str:
    """`size` and `modified_ns` are only part of the cache key."""
    return hash_file(path)
