"""What an audio file's headers declare about its length. FFmpeg reports this only in its log."""

import re
import struct
import uuid
from typing import NamedTuple

from interp_scorer.io.audio_source import AudioSource

MAX_PADDING_BYTES = 4096  # anything longer after the audio is metadata or more audio
MIN_PLACEHOLDER_SIZE = 0x7FFF0000  # a recorder that cannot seek declares 2 or 4 GiB
MAX_CHUNKS = 100_000  # bounds each traversal
RIFF_HEADER_BYTES = 12
ID3V1_BYTES = 128
OGG_HEADER_BYTES = 27
MAX_OGG_PAGE_BYTES = 65_307
MAX_OGG_FIRST_PAGE_BYTES = 128
SCAN_CHUNK_BYTES = 2**20

_METADATA_HEADER = re.compile(rb"[A-Za-z_][\w ]{3}.{3}\0|ID3[\2-\4]", re.DOTALL)  # chunk or ID3 tag
# The frame count and the byte count, in an MP3's first frame.
_XING_HEADER = re.compile(rb"(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f](.{4})(.{4})", re.DOTALL)
_VBRI_HEADER = re.compile(rb"VBRI\0\x01.{4}(.{4})(.{4})", re.DOTALL)  # in the opposite order
_OGG_FIRST_PAGE = b"OggS\0\x02" + bytes(8)  # the first page of a stream, at granule position 0
_ASF_FILE_PROPERTIES = uuid.UUID("8CABDCA1-A947-11CF-8EE4-00C00C205365").bytes_le


class Mp3Length(NamedTuple):
    frame_count: int
    end_offset: int


def has_stale_wav_header(source: AudioSource) -> bool:
    """Return whether the audio continues past the declared size of the data chunk.

    A recorder that loses power leaves that size at zero, or at the last value that it wrote.
    """
    if not (data_chunk := _find_wav_data(source)):
        return False
    offset, size = data_chunk
    end_offset = offset + size + size % 2
    is_metadata = _METADATA_HEADER.match(source.read_at(end_offset, 8))
    return source.size - end_offset > MAX_PADDING_BYTES and not is_metadata


def is_shorter_than_declared(source: AudioSource, format_name: str) -> bool:
    """Return whether bytes are missing, at an unknown offset. `format_name` is FFmpeg's."""
    header = source.read_at(0, 32).ljust(32, b"\0")
    match format_name:
        case "wav":
            offset, size = _find_wav_data(source) or (0, 0)
        case "aiff":
            offset, size = 0, int.from_bytes(header[4:8])  # some writers include the 8-byte header
        case "au":
            offset, size = struct.unpack_from(">II", header, 4)
        case "w64":
            offset, size = 0, int.from_bytes(header[16:24], "little")
        case "asf":
            offset, size = 0, read_asf_size(source)
        case "mov":
            return _has_incomplete_mp4_box(source)
        case "ogg":
            return _has_incomplete_ogg_page(source)
        case _:
            return False
    return size < MIN_PLACEHOLDER_SIZE and offset + size > source.size


def read_asf_size(source: AudioSource) -> int:
    """Return the declared file size, or 0 for a broadcast, whose duration FFmpeg estimates."""
    _, _, properties = source.read_at(0, 2**16).partition(_ASF_FILE_PROPERTIES)
    is_broadcast = int.from_bytes(properties[72:73]) & 1
    return 0 if is_broadcast else int.from_bytes(properties[24:32], "little")


def read_mp3_length(source: AudioSource) -> Mp3Length | None:
    """Return None if there is no Xing or VBRI header, in which case the duration is estimated."""
    offset = skip_tags(source, 0)
    first_frame = source.read_at(offset, 64)
    if header := _XING_HEADER.search(first_frame):
        frame_count, byte_count = map(int.from_bytes, header.groups())
    elif header := _VBRI_HEADER.search(first_frame):
        byte_count, frame_count = map(int.from_bytes, header.groups())
    else:
        return None
    return Mp3Length(frame_count, offset + byte_count) if frame_count else None


def read_last_ogg_granule(source: AudioSource) -> int:
    """Return the sample count at the end of the last page, even if that fails its checksum."""
    return int.from_bytes(_read_last_ogg_page(source)[6:14], "little", signed=True)


def find_ogg_chain_offsets(source: AudioSource) -> list[int]:
    """Return the offset of each recording in a chained Ogg file, and [0] for any other file."""
    offsets, first_page = [0], source.read_at(0, OGG_HEADER_BYTES)
    if not first_page.startswith(_OGG_FIRST_PAGE):
        return offsets
    if _read_last_ogg_page(source)[14:18] in (b"", first_page[14:18]):  # the serial number
        return offsets
    previous_offset = 0
    for chunk_offset in range(0, source.size, SCAN_CHUNK_BYTES):
        chunk = source.read_at(chunk_offset, SCAN_CHUNK_BYTES + len(_OGG_FIRST_PAGE) - 1)
        for match in re.finditer(_OGG_FIRST_PAGE, chunk):
            offset = chunk_offset + match.start()
            if offset - previous_offset > MAX_OGG_FIRST_PAGE_BYTES:  # or else it is multiplexed
                offsets.append(offset)
            previous_offset = offset
    return offsets


def skip_tags(source: AudioSource, offset: int) -> int:
    """Return the offset after any ID3, APE or Lyrics3 tags that start at `offset`."""
    for _ in range(MAX_CHUNKS):
        header = source.read_at(offset, 16)
        if header.startswith(b"ID3"):
            size = sum(byte << 7 * index for index, byte in enumerate(reversed(header[6:10])))
            offset += 10 + size
        elif header.startswith(b"TAG"):
            offset += ID3V1_BYTES
        elif header.startswith(b"APETAGEX"):
            offset += 32 + int.from_bytes(header[12:16], "little")
        elif header.startswith(b"LYRICSBEGIN"):
            return source.size
        else:
            break
    return offset


def _find_wav_data(source: AudioSource) -> tuple[int, int] | None:
    """Return the offset and the declared size of a RIFF file's samples."""
    if source.read_at(0, 4) != b"RIFF":
        return None
    offset = RIFF_HEADER_BYTES
    for _ in range(MAX_CHUNKS):
        chunk_id, size = struct.unpack("<4sI", source.read_at(offset, 8).ljust(8, b"\0"))
        if chunk_id == b"data":
            return offset + 8, size
        if not chunk_id.isascii() or not chunk_id.strip(b"\0"):
            break
        offset += 8 + size + size % 2  # padded to an even size
    return None


def _has_incomplete_mp4_box(source: AudioSource) -> bool:
    offset, is_fragmented = 0, False
    for _ in range(MAX_CHUNKS):
        header = source.read_at(offset, 16).ljust(16, b"\0")
        size, box_type, large_size = struct.unpack(">I4sQ", header)
        size = large_size if size == 1 else size
        is_fragmented |= box_type == b"moof"
        if not box_type.isalnum():  # FFmpeg finds no fragment after an invalid box
            return is_fragmented and source.size - offset > MAX_PADDING_BYTES
        if size < 8 or offset + size > source.size:
            return size > 0 and box_type in (b"mdat", b"moof")
        offset += size
    return False


def _has_incomplete_ogg_page(source: AudioSource) -> bool:
    page = _read_last_ogg_page(source)
    if len(page) < OGG_HEADER_BYTES:
        return True
    table_end = OGG_HEADER_BYTES + page[OGG_HEADER_BYTES - 1]
    trailer_bytes = len(page) - table_end - sum(page[OGG_HEADER_BYTES:table_end])
    is_final_page = page[5] & 0b100
    return trailer_bytes < 0 or (trailer_bytes > ID3V1_BYTES and not is_final_page)


def _read_last_ogg_page(source: AudioSource) -> bytes:
    """Return from the last page's header to the end of the file; nothing if it is not near."""
    tail_bytes = min(MAX_OGG_PAGE_BYTES + MAX_PADDING_BYTES, source.size)
    tail = source.read_at(source.size - tail_bytes, tail_bytes)
    _, signature, rest = tail.rpartition(b"OggS\0")
    return signature and signature + rest
