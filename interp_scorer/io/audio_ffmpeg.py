"""Decoding one track of an audio or video file with FFmpeg."""

import itertools
import math
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np

from interp_scorer.data.arrays import Float32Array
from interp_scorer.data.notes import Note, NoteCode
from interp_scorer.data.responses import MAX_RESPONSE_SECONDS
from interp_scorer.errors import RecordingError
from interp_scorer.io import audio_clock, audio_headers
from interp_scorer.io.audio_blocks import (
    MAX_TRACK_CHANNELS,
    AudioBlock,
    check_duration,
    check_tracks,
)
from interp_scorer.io.audio_clock import DecodedFrame
from interp_scorer.io.audio_packets import (
    Packet,
    PacketType,
    classify_packets,
    has_unlocated_mp3_loss,
)
from interp_scorer.io.audio_source import AudioSource

# These store timestamps, which start at zero. For most others, FFmpeg counts packets.
ZERO_BASED_FORMATS = frozenset(["mov", "matroska", "ogg", "flac", "asf"])
TIMESTAMPED_FORMATS = ZERO_BASED_FORMATS | {"flv", "mpeg", "mpegts", "wv"}
EXACT_DURATION_FORMATS = frozenset(["mov", "flac", "aiff", "caf", "wv", "ape"])
VALIDATING_CODECS = frozenset(["aac", "alac"])  # these reject a packet read at the wrong offset
MAX_SHORTFALL_SECONDS = 0.5  # against the declared duration
MAX_OGG_SHORTFALL_SECONDS = 0.2
MAX_CONSECUTIVE_ERRORS = 100_000  # about half an hour of packets


class Track(NamedTuple):
    stream_index: int
    channel_count: int


def list_tracks(recording: Path | bytes) -> list[Track]:
    """Return the audio tracks that have a decoder. Raises `RecordingError` if there are none."""
    with closing(AudioSource(recording)) as source, _open_container(source) as container:
        if not container.streams.audio:
            raise RecordingError(Note(NoteCode.NO_AUDIO_TRACK))
        decoders = {
            stream.index: stream.codec_context
            for stream in container.streams.audio
            if stream.codec_context
        }
        if not decoders:
            raise RecordingError(Note(NoteCode.UNSUPPORTED_CODEC))
        tracks = [Track(index, decoder.channels) for index, decoder in decoders.items()]
        sample_rate = max(decoder.sample_rate for decoder in decoders.values())
    check_tracks([track.channel_count for track in tracks], sample_rate)
    return tracks


def check_remaining_duration(recording: Path | bytes, track: Track, start_seconds: float) -> None:
    """Raise `RecordingError`, without decoding, if too much of `track` follows `start_seconds`."""
    with closing(AudioSource(recording)) as source, _open_container(source) as container:
        demuxer = _Demuxer(container, source, track.stream_index)
        max_seconds = start_seconds + MAX_RESPONSE_SECONDS + 1  # codecs add padding
        if 0 < (container.duration or 0) / av.time_base < max_seconds:
            return
        duration_seconds = demuxer.convert_to_seconds(demuxer.stream.duration) or 0.0
        if demuxer.format_name not in EXACT_DURATION_FORMATS or not duration_seconds:
            duration_seconds = 0.0
            for packet in demuxer.iter_packets():
                duration_seconds += demuxer.convert_to_seconds(packet.duration) or 0
                if duration_seconds > max_seconds:
                    break
        if duration_seconds > max_seconds:
            check_duration(duration_seconds - start_seconds)


def decode_track(source: AudioSource, track: Track) -> Generator[AudioBlock]:
    """Yield the consecutive blocks of `track`, from time zero.

    There is no seeking: with a variable bit rate, a seek can be off by seconds.
    """
    source.select_range()
    # FFmpeg stops at a chained Ogg stream with another format, and mistimes one with the same.
    offsets = audio_headers.find_ogg_chain_offsets(source)
    clock_seconds, is_clock_lost = 0.0, False
    for start_offset, stop_offset in zip(offsets, [*offsets[1:], None], strict=True):
        source.select_range(start_offset, stop_offset)
        stream_start_seconds = clock_seconds
        decode_stream = _decode_chained if start_offset else _decode_stream
        for block in decode_stream(source, track):
            if stop_offset and math.isinf(block.duration_seconds):
                is_clock_lost = True
                break
            if start_offset:
                block = block._replace(
                    start_seconds=stream_start_seconds + block.start_seconds,
                    is_damaged=block.is_damaged or is_clock_lost,
                )
            clock_seconds = block.end_seconds
            yield block


def _decode_chained(source: AudioSource, track: Track) -> Iterator[AudioBlock]:
    """Decode a later stream of an Ogg chain. If it cannot be opened, that is damage."""
    try:
        yield from _decode_stream(source, track)
    except av.FFmpegError, IndexError:
        yield AudioBlock(0.0, math.inf, is_damaged=True)


def _decode_stream(source: AudioSource, track: Track) -> Iterator[AudioBlock]:
    has_unlocated_loss = _has_unlocated_loss(source, track)
    with _open_container(source) as container:
        demuxer = _Demuxer(container, source, track.stream_index)
        frames = _decode_frames(demuxer)
        if demuxer.format_name not in TIMESTAMPED_FORMATS:
            yield from audio_clock.position_by_sample_count(frames, has_unlocated_loss)
            return
        delay_seconds = demuxer.get_delay_seconds()
        if delay_seconds and demuxer.format_name == "flac":  # its timestamps are sample numbers
            frames, delay_seconds = itertools.chain([DecodedFrame(0.0, 0.0)], frames), 0.0
        if delay_seconds:
            # An edit list, or a stream that starts earlier, shows that the delay is intended.
            is_lost = demuxer.format_name != "mov" and (
                (container.start_time or 0) / av.time_base > audio_clock.MAX_JITTER_SECONDS
            )
            yield AudioBlock(0.0, delay_seconds, is_damaged=is_lost)
        if demuxer.format_name == "ogg":
            frames = audio_clock.mark_misplaced_ogg_pages(frames)
        yield from audio_clock.position_by_timestamps(frames, delay_seconds, has_unlocated_loss)


@contextmanager
def _open_container(source: AudioSource) -> Iterator[Any]:
    ignores_length = audio_headers.has_stale_wav_header(source)
    # Allow no protocols, so that a playlist named as a recording cannot open another file or a URL.
    options = {"protocol_whitelist": "none", "ignore_length": str(int(ignores_length))}
    source.seek(0)
    source.bytes_since_packet = 0
    with av.open(source, "r", options=options) as container:
        yield container


class _Demuxer:
    """Reads the packets of one stream, and records how the file ended."""

    def __init__(self, container: Any, source: AudioSource, stream_index: int) -> None:
        self.container, self.source = container, source
        self.stream = container.streams[stream_index]
        self.format_name: str = container.format.name.partition(",")[0]
        self.codec_name: str = self.stream.codec_context.name
        self._tick_seconds = float(self.stream.time_base)
        self._last_packets: dict[int, Packet] = {}  # by stream index
        self._has_failed = False

    def convert_to_seconds(self, ticks: int | None) -> float | None:
        return None if ticks is None else ticks * self._tick_seconds

    def iter_packets(self) -> Iterator[Packet]:
        stream_index = self.stream.index
        try:
            for packet in self.container.demux():
                self._has_failed |= self.source.is_stalled
                if not packet.size:
                    continue
                self.source.bytes_since_packet = 0
                self._last_packets[packet.stream_index] = packet
                if packet.stream_index == stream_index:
                    yield packet
        except av.FFmpegError, IndexError:  # PyAV raises the latter if a stream appears mid-file
            self._has_failed = True

    def get_delay_seconds(self) -> float:
        """Return the time of the first packet, or 0 if it is negligible or an arbitrary origin."""
        seconds = self.convert_to_seconds(self.stream.start_time) or 0.0
        is_delay = audio_clock.MAX_JITTER_SECONDS < seconds < MAX_RESPONSE_SECONDS
        return seconds if is_delay and self.format_name in ZERO_BASED_FORMATS else 0.0

    def is_incomplete(self) -> bool:
        """After the last packet, return whether the file breaks off or was never finalized."""
        return (
            self._has_failed
            or audio_headers.has_stale_wav_header(self.source)
            or audio_headers.is_shorter_than_declared(self.source, self.format_name)
        )

    def find_unreached_end(self) -> float | None:
        """After the last packet, return the declared end time if the packets stop short of it."""
        stream, packets = self.stream, list(self._last_packets.values())
        if self._has_container_duration():
            end_seconds = (self.container.duration or 0) / av.time_base
        elif self.format_name in EXACT_DURATION_FORMATS | {"ogg"} or self._has_mp3_length():
            end_seconds = ((stream.start_time or 0) + (stream.duration or 0)) * self._tick_seconds
            packets = [packet for packet in packets if packet.stream_index == stream.index]
            if self.format_name == "ogg" and len(self.container.streams) == 1:
                granule_position = audio_headers.read_last_ogg_granule(self.source)
                end_seconds = max(end_seconds, granule_position * self._tick_seconds)
        else:
            return None
        end_times = [
            float((packet.pts + (packet.duration or 0)) * packet.time_base)
            for packet in packets
            if packet.pts is not None
        ]
        is_ogg = self.format_name == "ogg"
        tolerance = MAX_OGG_SHORTFALL_SECONDS if is_ogg else MAX_SHORTFALL_SECONDS
        return end_seconds if end_times and max(end_times) < end_seconds - tolerance else None

    def _has_container_duration(self) -> bool:
        if self.format_name == "matroska":
            return self.stream.duration is None  # FFmpeg sets it only when it estimates
        return self.format_name == "asf" and audio_headers.read_asf_size(self.source) > 0

    def _has_mp3_length(self) -> bool:
        """FFmpeg ignores the header of a file that is a sixteenth larger than it declares."""
        length = audio_headers.read_mp3_length(self.source) if self.format_name == "mp3" else None
        return length is not None and self.source.size < length.end_offset * 1.05


def _has_unlocated_loss(source: AudioSource, track: Track) -> bool:
    """Return whether bytes are missing from a file whose decoder cannot tell where."""
    with _open_container(source) as container:
        demuxer = _Demuxer(container, source, track.stream_index)
        format_name = demuxer.format_name
        if format_name == "mp3":
            length = audio_headers.read_mp3_length(source)
            if length is None or length.end_offset <= source.size:
                return False
            return has_unlocated_mp3_loss(demuxer.iter_packets(), source, length.frame_count)
        if format_name == "avi":  # FFmpeg skips a corrupt chunk, and numbers the rest in order
            tick_count = sum(packet.duration or 0 for packet in demuxer.iter_packets())
            missing_seconds = demuxer.convert_to_seconds(demuxer.stream.frames - tick_count) or 0
            return tick_count > 0 and missing_seconds > audio_clock.MAX_JITTER_SECONDS
        if format_name in TIMESTAMPED_FORMATS and (
            format_name != "mov" or demuxer.codec_name in VALIDATING_CODECS
        ):
            return False
        return audio_headers.is_shorter_than_declared(source, format_name)


def _decode_frames(demuxer: _Demuxer) -> Iterator[DecodedFrame]:
    """Yield a frame without samples for each lost packet, and an infinite one for a lost end."""
    decoder, error_count = _PacketDecoder(demuxer), 0
    for packet, packet_type in classify_packets(
        demuxer.iter_packets(), demuxer.source, demuxer.format_name, demuxer.codec_name
    ):
        frames = None if packet_type is PacketType.SILENCE else decoder.decode_packet(packet)
        if frames is None:
            duration = max(demuxer.convert_to_seconds(packet.duration) or 0.0, 0.0)
            if packet_type is not PacketType.METADATA:
                is_lost = packet_type is not PacketType.SILENCE
                timestamp = demuxer.convert_to_seconds(packet.pts)
                yield DecodedFrame(duration, timestamp, is_damaged=is_lost, file_offset=packet.pos)
        elif demuxer.format_name == "flac" and (len(frames) > 1 or packet.pts is None):
            # The parser merges the frames around a corrupt one, under the wrong timestamp.
            yield from (replace(frame, timestamp_seconds=None, is_damaged=True) for frame in frames)
        elif packet_type is PacketType.CORRUPT:
            yield from (replace(frame, is_damaged=True) for frame in frames)
        else:
            yield from frames
        error_count = error_count + 1 if frames is None else 0
        if error_count > MAX_CONSECUTIVE_ERRORS:
            yield DecodedFrame(math.inf, is_damaged=True)
            return
    yield from decoder.decode_packet(None) or ()
    if (end_seconds := demuxer.find_unreached_end()) or demuxer.is_incomplete():
        yield DecodedFrame(math.inf, end_seconds, is_damaged=True)


class _PacketDecoder:
    """Decodes packets to float32, through any change of sample format, rate or layout."""

    def __init__(self, demuxer: _Demuxer) -> None:
        self._demuxer, self._codec = demuxer, demuxer.stream.codec_context
        if demuxer.codec_name == "flac":
            self._codec.options = {"err_detect": "crccheck+explode"}
        self._resampler: Any = None
        self._input_format: object = None

    def decode_packet(self, packet: Packet | None) -> list[DecodedFrame] | None:
        """Return None if `packet` is undecodable. A `packet` of None flushes the decoder."""
        try:
            return [
                DecodedFrame(
                    frame.samples / frame.rate,
                    self._demuxer.convert_to_seconds(frame.pts),
                    self._convert_to_float(frame),
                    frame.rate,
                    file_offset=None if packet is None else packet.pos,
                )
                for frame in self._codec.decode(packet)
            ]
        except av.FFmpegError, ValueError, ZeroDivisionError:
            return None

    def _convert_to_float(self, frame: Any) -> Float32Array:
        """Return frames x channels. Raises `ValueError` for a frame that must be corrupt."""
        layout = frame.layout
        if layout.nb_channels > MAX_TRACK_CHANNELS:
            raise ValueError(f"frame has {layout.nb_channels} channels")
        if frame.format.name != "fltp":
            input_format = frame.format.name, layout.name, frame.rate
            if input_format != self._input_format:
                self._resampler = av.AudioResampler("fltp", layout, frame.rate)
                self._input_format = input_format
            [frame] = self._resampler.resample(frame)
        planes = [np.frombuffer(plane, np.float32, frame.samples) for plane in frame.planes]
        return np.array(planes).T
