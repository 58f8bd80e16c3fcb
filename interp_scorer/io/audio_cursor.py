"""Reading many spans of a compressed file in one pass of its decoder, within bounded memory."""

import heapq
import math
import threading
import weakref
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from interp_scorer.io.audio_blocks import AudioBlock
from interp_scorer.io.audio_ffmpeg import Track, decode_track
from interp_scorer.io.audio_source import AudioSource

MAX_HISTORY_BYTES = 128 * 2**20  # of decoded audio: 6 minutes of 44.1 kHz stereo
MAX_IDLE_CURSORS = 16
BLOCK_OVERHEAD_BYTES = 500


class TrackCursor:
    """A suspended decoder and its latest blocks, up to `max_history_bytes`. It is thread-safe.

    A span that starts before those blocks restarts the decoder, so spans are best read in order.
    The blocks of a span do not depend on which spans were read earlier.
    """

    def __init__(self, recording: Path | bytes, track: Track, max_history_bytes: int) -> None:
        self._source, self._track = AudioSource(recording), track
        self._max_history_bytes = max_history_bytes
        self._decoder: Iterator[AudioBlock] | None = None
        self._history: deque[AudioBlock] = deque()
        self._discarded_seconds = -math.inf  # the end of the latest block that left `_history`
        self._condition = threading.Condition()
        self._waiting_starts: list[float] = []  # a heap
        self._is_busy = False
        self.history_bytes = 0
        self.pass_count = 0

    @contextmanager
    def open_blocks(self, start_seconds: float) -> Iterator[Iterator[AudioBlock]]:
        """Wait for the cursor, earliest span first, and yield the blocks from `start_seconds`."""
        with self._condition:
            heapq.heappush(self._waiting_starts, start_seconds)
            self._condition.wait_for(
                lambda: not self._is_busy and self._waiting_starts[0] == start_seconds
            )
            heapq.heappop(self._waiting_starts)
            self._is_busy = True
        try:
            yield self._iter_blocks(start_seconds)
        except BaseException:
            self._decoder = None  # a generator that has raised cannot resume
            raise
        finally:
            self._source.close()
            with self._condition:
                self._is_busy = False
                self._condition.notify_all()

    def _iter_blocks(self, start_seconds: float) -> Iterator[AudioBlock]:
        if self._decoder is None or start_seconds < self._discarded_seconds:
            self._decoder = decode_track(self._source, self._track)
            self._history.clear()
            self._discarded_seconds, self.history_bytes = -math.inf, 0
            self.pass_count += 1
        yield from (block for block in self._history if block.end_seconds > start_seconds)
        for block in self._decoder:
            self._append_block(block)
            if block.end_seconds > start_seconds:
                yield block

    def _append_block(self, block: AudioBlock) -> None:
        self._history.append(block)
        self.history_bytes += _count_bytes(block)
        while self.history_bytes > self._max_history_bytes:
            discarded = self._history.popleft()
            self.history_bytes -= _count_bytes(discarded)
            self._discarded_seconds = discarded.end_seconds


class CursorCache:
    """Shares a cursor for each track. Idle ones are dropped beyond `max_history_bytes` in all."""

    def __init__(self, max_history_bytes: int = MAX_HISTORY_BYTES) -> None:
        self._max_history_bytes = max_history_bytes
        self._lock = threading.Lock()
        self._live = weakref.WeakValueDictionary[object, TrackCursor]()  # recent, or in use
        self._recent: dict[object, list[TrackCursor]] = {}  # by file, least recently used first

    def get_cursors(self, path: Path, tracks: list[Track]) -> list[TrackCursor]:
        status = path.stat()
        file_key = path.absolute(), status.st_size, status.st_mtime_ns, status.st_ctime_ns
        track_bytes = self._max_history_bytes // len(tracks)
        with self._lock:
            cursors = [
                self._live.setdefault((file_key, track), TrackCursor(path, track, track_bytes))
                for track in tracks
            ]
            self._recent.pop(file_key, None)
            while len(self._recent) >= MAX_IDLE_CURSORS or self._is_over_budget():
                del self._recent[next(iter(self._recent))]
            self._recent[file_key] = cursors
        return cursors

    def clear(self) -> None:
        """Drop the idle cursors, which closes their decoders."""
        with self._lock:
            self._recent.clear()

    def _is_over_budget(self) -> bool:
        sizes = (cursor.history_bytes for cursors in self._recent.values() for cursor in cursors)
        return sum(sizes) > self._max_history_bytes


def _count_bytes(block: AudioBlock) -> int:
    return BLOCK_OVERHEAD_BYTES + (0 if block.frames is None else block.frames.nbytes)
