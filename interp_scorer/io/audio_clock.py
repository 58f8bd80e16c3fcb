"""Positioning decoded frames in time, so that a gap does not shift the audio after it."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from interp_scorer.data.arrays import Float32Array
from interp_scorer.io.audio_blocks import AudioBlock

MAX_JITTER_SECONDS = 0.08  # between a timestamp and the sample count
LOOKAHEAD_FRAMES = 8  # a timestamp offset must persist for this many frames
MIN_DRIFT_PERIOD_SECONDS = 30.0  # an offset that accumulates over longer is clock drift
MAX_RESTART_SECONDS = 0.5  # a backward jump to below this timestamp starts a chained stream


@dataclass(frozen=True, slots=True)
class DecodedFrame:
    """A decoder's output for one packet. `samples` is None if there was none."""

    duration_seconds: float
    timestamp_seconds: float | None = None
    samples: Float32Array | None = None  # frames x channels
    sample_rate: int = 0
    is_damaged: bool = False
    file_offset: int | None = None  # of the packet; in Ogg, of its page

    def to_block(self, start_seconds: float, is_clock_lost: bool) -> AudioBlock:
        is_damaged = self.is_damaged or is_clock_lost
        return AudioBlock(
            start_seconds, self.duration_seconds, self.samples, self.sample_rate, is_damaged
        )


def position_by_sample_count(
    frames: Iterable[DecodedFrame], is_clock_lost: bool
) -> Iterator[AudioBlock]:
    """Position the frames of a format without timestamps. Damage invalidates all later times."""
    clock_seconds = 0.0
    for frame in frames:
        is_clock_lost |= frame.is_damaged
        yield frame.to_block(clock_seconds, is_clock_lost)
        clock_seconds += frame.duration_seconds


def position_by_timestamps(
    frames: Iterable[DecodedFrame], start_seconds: float, is_clock_lost: bool
) -> Iterator[AudioBlock]:
    """Position `frames` from `start_seconds`, with a block without samples for each gap."""
    clock_seconds = synchronized_seconds = start_seconds
    applied_offset, previous_offset = None, 0.0
    for frame, offsets in _look_ahead(frames):
        if offsets and frame.timestamp_seconds is not None:
            if applied_offset is None:
                applied_offset = previous_offset = offsets[0]
            shift = max(min(offsets) - applied_offset, 0) + min(max(offsets) - applied_offset, 0)
            if abs(shift) > MAX_JITTER_SECONDS:
                is_drift = (
                    abs(offsets[0] - previous_offset) < MAX_JITTER_SECONDS / 2
                    and clock_seconds - synchronized_seconds > MIN_DRIFT_PERIOD_SECONDS
                )
                if shift > 0:
                    yield AudioBlock(clock_seconds, shift, is_damaged=is_clock_lost or not is_drift)
                    clock_seconds += shift
                elif not is_drift and frame.timestamp_seconds > MAX_RESTART_SECONDS:
                    is_clock_lost = True
                applied_offset, synchronized_seconds = applied_offset + shift, clock_seconds
            previous_offset = offsets[0]
        yield frame.to_block(clock_seconds, is_clock_lost)
        clock_seconds += frame.duration_seconds


def mark_misplaced_ogg_pages(frames: Iterable[DecodedFrame]) -> Iterator[DecodedFrame]:
    """Mark the page before each timestamp jump as damaged.

    FFmpeg times a page by the previous page's granule position, so it reports a gap one page late.
    """
    page: list[DecodedFrame] = []
    expected_seconds = math.inf
    for frame in frames:
        timestamp = frame.timestamp_seconds
        if timestamp is not None and timestamp > expected_seconds + MAX_JITTER_SECONDS:
            page = [replace(earlier_frame, is_damaged=True) for earlier_frame in page]
        if page and frame.file_offset not in (None, page[-1].file_offset):
            yield from page
            page = []
        page.append(frame)
        start_seconds = expected_seconds if timestamp is None else timestamp
        expected_seconds = start_seconds + frame.duration_seconds
    yield from page


def _look_ahead(frames: Iterable[DecodedFrame]) -> Iterator[tuple[DecodedFrame, list[float]]]:
    """Yield each frame with the offsets, timestamp minus sample time, of it and the next few."""
    window: deque[tuple[DecodedFrame, float | None]] = deque()

    def pop_frame() -> tuple[DecodedFrame, list[float]]:
        offsets = [offset for _, offset in window if offset is not None]
        frame, offset = window.popleft()
        return frame, [] if offset is None else offsets

    sample_seconds = 0.0
    for frame in frames:
        timestamp = frame.timestamp_seconds if math.isfinite(frame.duration_seconds) else None
        window.append((frame, None if timestamp is None else timestamp - sample_seconds))
        sample_seconds += frame.duration_seconds
        if len(window) > LOOKAHEAD_FRAMES:
            yield pop_frame()
    while window:
        yield pop_frame()
