"""What examiners enter: marks, corrected transcripts and dismissals of unmatched files."""

import unicodedata
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from functools import lru_cache

from interp_scorer.data.responses import ResponseKey
from interp_scorer.data.rubric import Rubric

EXAMINER_SEPARATOR = "; "  # between the names in a table cell


def get_timestamp() -> str:
    """Return the current UTC time in ISO 8601 format."""
    return datetime.now(UTC).isoformat(timespec="seconds")


@lru_cache(1024)
def normalize_examiner(name: str) -> str:
    """Fold case and character width, and remove whitespace, so that "张 三" equals "张三"."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


class RatingRole(StrEnum):
    """How a rating relates to the earlier ratings of its response."""

    INDEPENDENT = "independent"  # its examiner had seen none of them
    CORRECTION = "correction"  # replaces its examiner's own rating
    ADJUDICATION = "adjudication"  # independent, and given when the first two disagreed
    OVERRULING = "overruling"  # replaces all of them, and settles the response
    REPLACEMENT = ""  # of run formats 1 to 5: replaces all of them, and counts as one mark


@dataclass(frozen=True)
class HumanRating:
    """An examiner's mark. It applies until the response or its item changes."""

    key: ResponseKey
    version: str  # the `ResponseRecord.version` that the examiner marked
    mark: float
    rubric: Rubric  # the scale of `mark`
    examiner: str = ""
    reason: str = ""
    machine_score: float | None = None  # at the time of the rating
    blind: bool | None = None  # whether every other mark was hidden; None if unknown
    sample: str = ""  # how the response was selected: queue, random or chosen; empty if unknown
    role: RatingRole = RatingRole.INDEPENDENT
    is_reason_printed: bool = True  # whether `reason` is meant for the candidate
    time: str = field(default_factory=get_timestamp, compare=False)
    sequence_number: int = field(default=0, compare=False)  # assigned by the store, from 1

    def is_by(self, examiner: str) -> bool:
        return normalize_examiner(self.examiner) == normalize_examiner(examiner)


@dataclass(frozen=True)
class TranscriptCorrection:
    """An examiner's transcript. It applies until the response changes."""

    key: ResponseKey
    response_hash: str  # the `ResponseRecord.response_hash` that the examiner corrected
    transcript: str
    examiner: str
    machine_score: float  # before the correction
    last_rating_number: int = 0  # the `sequence_number` of the run's latest rating at the time
    time: str = field(default_factory=get_timestamp)


@dataclass(frozen=True)
class FileDismissal:
    """A declaration that an unmatched file is not an answer. It applies until the file changes."""

    file: str
    checksum: str  # the `ResponseRecord.checksum` of the file
    examiner: str
    reason: str = ""
    is_withdrawn: bool = False  # whether it cancels the earlier declaration instead
    time: str = field(default_factory=get_timestamp)
