"""A seekable reader of a recording that can release its file handle between reads."""

import io
from pathlib import Path
from typing import BinaryIO

MAX_BYTES_PER_PACKET = 32 * 2**20  # FFmpeg buffers all that it skips in search of a packet


class AudioSource:
    """Reads a file's path or its contents. After `close`, the next read reopens the file.

    A suspended decoder therefore holds no handle, which on Windows would lock the file.
    """

    def __init__(self, source: Path | bytes) -> None:
        self._source = source
        self._file: BinaryIO | None = None
        self._range_start = self._offset = 0
        self._file_size = len(source) if isinstance(source, bytes) else source.stat().st_size
        self.size = self._file_size  # of the selected range
        self.bytes_since_packet = 0  # the demuxer's caller resets it

    @property
    def is_stalled(self) -> bool:
        """Whether `read` is reporting the end of the file because no packet has been found."""
        return self.bytes_since_packet > MAX_BYTES_PER_PACKET

    def select_range(self, start: int = 0, stop: int | None = None) -> None:
        """Expose only the file's bytes from `start` to `stop`; by default, all of them."""
        self._range_start, self._offset = start, 0
        self.size = (self._file_size if stop is None else stop) - start

    def read_at(self, offset: int, size: int) -> bytes:
        """Return up to `size` bytes from `offset`, without changing the position of `read`."""
        if offset >= self.size:
            return b""
        if self._file is None:
            source = self._source
            self._file = io.BytesIO(source) if isinstance(source, bytes) else source.open("rb")
        self._file.seek(self._range_start + offset)
        return self._file.read(min(size, self.size - offset))

    def read(self, size: int) -> bytes:
        contents = b"" if self.is_stalled else self.read_at(self._offset, size)
        self._offset += len(contents)
        self.bytes_since_packet += len(contents)
        return contents

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        offset += {io.SEEK_SET: 0, io.SEEK_CUR: self._offset, io.SEEK_END: self.size}[whence]
        if offset < 0:
            return -1
        self._offset = offset
        return offset

    def tell(self) -> int:
        return self._offset

    def close(self) -> None:
        if self._file:
            self._file.close()
        self._file = None
