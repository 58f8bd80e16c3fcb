"""Finding the corrupt packets that FFmpeg would skip, or decode, without an error."""

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import Any

from interp_scorer.io.audio_headers import MAX_PADDING_BYTES, skip_tags
from interp_scorer.io.audio_source import AudioSource

MAX_MP3_FRAME_BYTES = 1441
MAX_MP3_FRAME_COUNT_ERROR = 2  # encoders differ on whether the Xing frame and padding count
MIN_ZEROED_BYTES = 16
MP3_SYNC_WORD = b"\xff\xe0"
_FIRST_AMR_SILENCE_TYPE = {"amrnb": 8, "amrwb": 9}

Packet = Any  # an `av.Packet`


class PacketType(Enum):
    AUDIO = auto()
    SILENCE = auto()  # discontinuous transmission, which FFmpeg's AMR decoders reject
    METADATA = auto()  # a tag or padding, on which a decoding error is expected
    CORRUPT = auto()


def classify_packets(
    packets: Iterable[Packet], source: AudioSource, format_name: str, codec_name: str
) -> Iterator[tuple[Packet, PacketType]]:
    """Yield each of the non-empty `packets` with its type. The names are FFmpeg's."""
    if format_name == "mp3":
        return _classify_mp3_packets(packets, source)
    if format_name == "aac":
        return _classify_adts_packets(packets, source)
    if format_name in ("wav", "avi") and codec_name.startswith(("mp2", "mp3")):
        return ((packet, _classify_embedded_mp3_packet(packet)) for packet in packets)
    return ((packet, _classify_packet(packet, codec_name)) for packet in packets)


def has_unlocated_mp3_loss(
    packets: Iterable[Packet], source: AudioSource, frame_count: int
) -> bool:
    """Return whether some of the declared `frame_count` are missing, with no sign of where."""
    sizes_by_header: dict[bytes, int] = {}
    packet_count = 0
    for packet, packet_type in _classify_mp3_packets(packets, source):
        expected_size = sizes_by_header.setdefault(bytes(packet)[:3], packet.size)
        if packet_type is PacketType.CORRUPT or packet.size < expected_size:
            return False
        packet_count += 1
    return packet_count < frame_count - MAX_MP3_FRAME_COUNT_ERROR


def _classify_packet(packet: Packet, codec_name: str) -> PacketType:
    if codec_name in _FIRST_AMR_SILENCE_TYPE:
        header = bytes(packet)[0]
        if not header or header & 0b1000_0011:  # the padding bits
            return PacketType.CORRUPT
        if header >> 3 >= _FIRST_AMR_SILENCE_TYPE[codec_name]:
            return PacketType.SILENCE
    elif codec_name == "opus" and packet.size >= MIN_ZEROED_BYTES and not any(bytes(packet)):
        return PacketType.CORRUPT
    return PacketType.AUDIO


def _classify_mp3_packets(
    packets: Iterable[Packet], source: AudioSource
) -> Iterator[tuple[Packet, PacketType]]:
    """FFmpeg's parser prepends the bytes that it skips to the next frame."""
    tags_end = skip_tags(source, 0)
    for index, packet in enumerate(packets):
        offset = packet.pos or 0
        has_sync_word = bytes(packet)[:2] >= MP3_SYNC_WORD
        if not has_sync_word:
            tags_end = max(tags_end, skip_tags(source, offset))
        if offset < tags_end:
            yield packet, PacketType.METADATA
        elif index == 0 and offset - tags_end > MAX_MP3_FRAME_BYTES:  # more than the Xing frame
            yield packet, PacketType.CORRUPT
        elif has_sync_word:
            yield packet, PacketType.AUDIO
        elif packet.size <= MAX_PADDING_BYTES and (
            skip_tags(source, offset + packet.size) >= source.size
        ):
            yield packet, PacketType.METADATA
        else:
            yield packet, PacketType.CORRUPT


def _classify_embedded_mp3_packet(packet: Packet) -> PacketType:
    """A packet that does not start with a frame has skipped bytes, or is the padding at the end."""
    contents = bytes(packet)
    if contents[:2] >= MP3_SYNC_WORD:
        return PacketType.AUDIO
    is_padding = packet.size <= MAX_PADDING_BYTES and MP3_SYNC_WORD[:1] not in contents
    return PacketType.METADATA if is_padding else PacketType.CORRUPT


def _classify_adts_packets(
    packets: Iterable[Packet], source: AudioSource
) -> Iterator[tuple[Packet, PacketType]]:
    """FFmpeg's demuxer drops the bytes that it skips, so each packet is compared with the file."""
    offset = 0
    for packet in packets:
        offset = skip_tags(source, offset)
        is_contiguous = source.read_at(offset, packet.size) == bytes(packet)
        yield packet, PacketType.AUDIO if is_contiguous else PacketType.CORRUPT
        offset += packet.size
