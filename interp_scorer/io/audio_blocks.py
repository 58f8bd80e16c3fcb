"""The record that audio decoders yield, and the limits on what they decode."""

from typing import NamedTuple

from interp_scorer.data.arrays import Float32Array
from interp_scorer.data.notes import Note, NoteCode
from interp_scorer.data.responses import MAX_RESPONSE_SECONDS
from interp_scorer.errors import RecordingError

MAX_TRACK_CHANNELS = 8
MAX_FILE_CHANNELS = 16  # over all tracks
MAX_SAMPLE_RATE = 768_000


class AudioBlock(NamedTuple):
    """An interval of one track. A track that ends early has a final block of infinite duration."""

    start_seconds: float
    duration_seconds: float
    frames: Float32Array | None = None  # frames x channels; None for silence or a gap
    sample_rate: int = 0
    is_damaged: bool = False  # audio is missing here, or `start_seconds` is unreliable

    @property
    def end_seconds(self) -> float:
        return self.start_seconds + self.duration_seconds


def check_duration(duration_seconds: float) -> None:
    """Raise `RecordingError` if a response of `duration_seconds` is over the limit."""
    if round(duration_seconds, 3) > MAX_RESPONSE_SECONDS:
        max_minutes = MAX_RESPONSE_SECONDS // 60
        raise RecordingError(Note(NoteCode.TOO_LONG, max_minutes), "too_long")


def check_tracks(channel_counts: list[int], sample_rate: int) -> None:
    """Raise `RecordingError` if `channel_counts`, by track, or `sample_rate` is over a limit."""
    for count, limit in [
        (max(channel_counts), MAX_TRACK_CHANNELS),
        (sum(channel_counts), MAX_FILE_CHANNELS),
    ]:
        if count > limit:
            raise RecordingError(Note(NoteCode.TOO_MANY_CHANNELS, count, limit))
    if sample_rate > MAX_SAMPLE_RATE:
        raise RecordingError(Note(NoteCode.SAMPLE_RATE_TOO_HIGH, sample_rate, MAX_SAMPLE_RATE))
