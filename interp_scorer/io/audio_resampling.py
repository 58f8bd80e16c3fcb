"""Joining the blocks of one track into a span at 16 kHz."""

import math
from collections.abc import Iterable, Iterator
from itertools import batched, groupby
from typing import NamedTuple

import numpy as np
import soxr

from interp_scorer.data.arrays import Float32Array
from interp_scorer.io.audio_blocks import AudioBlock, check_duration

SAMPLE_RATE = 16_000
MARGIN_SECONDS = 1.0  # of context that is read on each side of a span
BLOCKS_PER_BATCH = 4


class Segment(NamedTuple):
    """Contiguous audio with one sample rate and channel count in the file."""

    start_seconds: float
    frame_count: int  # at `SAMPLE_RATE`
    chunks: list[Float32Array]  # each frames x channels; none for silence or a gap


class TrackSpan(NamedTuple):
    segments: list[Segment]
    channel_count: int
    is_damaged: bool


def resample_span(
    blocks: Iterable[AudioBlock], start: float, stop: float, channel_count: int
) -> TrackSpan:
    """Resample from `start` to `stop` seconds, plus `MARGIN_SECONDS` on each side.

    Only damage within the span counts. `channel_count` is the minimum for the result.
    """
    is_damaged = False

    def select_blocks() -> Iterator[AudioBlock]:
        nonlocal is_damaged
        for block in blocks:
            if block.start_seconds >= stop + MARGIN_SECONDS:
                return
            if block.is_damaged and block.start_seconds < stop and block.end_seconds > start:
                is_damaged = True
            if math.isfinite(block.duration_seconds):
                check_duration(min(block.end_seconds, stop) - start)
                yield block

    segments = []
    for block_format, run in groupby(select_blocks(), _get_format):
        if block_format:
            segments.append(_resample_run(run, *block_format))
            channel_count = max(channel_count, block_format[1])
        else:
            segments.append(_clip_silence(list(run), start - MARGIN_SECONDS, stop + MARGIN_SECONDS))
    return TrackSpan(segments, channel_count, is_damaged)


def copy_span(span: TrackSpan, channels: Float32Array, offset_seconds: float) -> None:
    """Write `span` into `channels`, a channels x frames array that starts at `offset_seconds`."""
    for segment in span.segments:
        index = convert_to_index(segment.start_seconds, offset_seconds)
        for chunk in segment.chunks:
            is_mono = chunk.shape[1] == 1  # it is copied to every channel
            channels[: None if is_mono else chunk.shape[1], index : index + len(chunk)] = chunk.T
            index += len(chunk)


def convert_to_index(seconds: float, offset_seconds: float) -> int:
    return round((seconds - offset_seconds) * SAMPLE_RATE)


def _get_format(block: AudioBlock) -> tuple[int, int] | None:
    return None if block.frames is None else (block.sample_rate, block.frames.shape[1])


def _resample_run(blocks: Iterable[AudioBlock], sample_rate: int, channel_count: int) -> Segment:
    resampler = soxr.ResampleStream(sample_rate, SAMPLE_RATE, channel_count)
    start_seconds, chunks = math.inf, []
    for batch in batched(blocks, BLOCKS_PER_BATCH, strict=False):
        start_seconds = min(start_seconds, batch[0].start_seconds)
        frames = np.concatenate([block.frames for block in batch if block.frames is not None])
        frames[~np.isfinite(frames)] = 0
        chunks.append(resampler.resample_chunk(np.ascontiguousarray(frames)))
    chunks.append(resampler.resample_chunk(chunks[0][:0], last=True))  # flush the filter
    return Segment(start_seconds, sum(map(len, chunks)), chunks)


def _clip_silence(blocks: list[AudioBlock], min_seconds: float, max_seconds: float) -> Segment:
    start_seconds = max(blocks[0].start_seconds, min_seconds)
    end_seconds = min(blocks[-1].end_seconds, max_seconds)
    return Segment(start_seconds, max(convert_to_index(end_seconds, start_seconds), 0), [])
