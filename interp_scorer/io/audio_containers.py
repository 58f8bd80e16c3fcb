"""Opening the tracks of an audio file: WAV with libsndfile, other formats with FFmpeg."""

import io
import math
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

import av
import soundfile

from interp_scorer.data.notes import Note, NoteCode
from interp_scorer.data.responses import MAX_RESPONSE_SECONDS
from interp_scorer.errors import RecordingError
from interp_scorer.io import audio_ffmpeg
from interp_scorer.io.audio_blocks import AudioBlock, check_duration, check_tracks
from interp_scorer.io.audio_cursor import CursorCache, TrackCursor
from interp_scorer.io.audio_headers import MIN_PLACEHOLDER_SIZE, has_stale_wav_header
from interp_scorer.io.audio_source import AudioSource

DECODING_ERRORS = (OSError, EOFError, ValueError, av.FFmpegError, soundfile.LibsndfileError)
WAV_SIGNATURES = (b"RIFF", b"RIFX", b"RF64")
SILK_SIGNATURES = (b"#!SILK", b"\x02#!SILK")


class TrackReader(NamedTuple):
    channel_count: int  # as declared; it may change within the track
    blocks: AbstractContextManager[Iterator[AudioBlock]]


@contextmanager
def open_tracks(
    recording: Path | bytes, start: float, stop: float, margin_seconds: float, cache: CursorCache
) -> Iterator[list[TrackReader]]:
    """Yield a reader for each track, whose blocks start `margin_seconds` before `start` or earlier.

    Raises `RecordingError` if the span from `start` to `stop` seconds is over a limit, and one of
    `DECODING_ERRORS` if the file is not audio.
    """
    first_seconds = max(start - margin_seconds, 0)
    with ExitStack() as stack:
        if wav := _open_wav(recording, stack):
            check_tracks([wav.channels], wav.samplerate)
            check_duration(min(wav.frames / wav.samplerate, stop) - start)
            yield [TrackReader(wav.channels, nullcontext(_decode_wav(wav, first_seconds)))]
            return
    tracks = audio_ffmpeg.list_tracks(recording)
    if stop - start > MAX_RESPONSE_SECONDS:
        audio_ffmpeg.check_remaining_duration(recording, tracks[0], start)
    if isinstance(recording, Path) and (start or stop < math.inf):
        cursors = cache.get_cursors(recording, tracks)
    else:
        cursors = [TrackCursor(recording, track, max_history_bytes=0) for track in tracks]
    yield [
        TrackReader(track.channel_count, cursor.open_blocks(first_seconds))
        for track, cursor in zip(tracks, cursors, strict=True)
    ]


def has_audio_track(path: Path) -> bool:
    """Return whether FFmpeg recognizes the contents of `path` as audio that it can decode."""
    try:
        return any(track.channel_count for track in audio_ffmpeg.list_tracks(path))
    except (RecordingError, *DECODING_ERRORS):
        return False


def _open_wav(recording: Path | bytes, stack: ExitStack) -> soundfile.SoundFile | None:
    """Return None if FFmpeg must decode `recording`. Recorders often use the wrong extension."""
    with closing(AudioSource(recording)) as source:
        signature = source.read_at(0, 8)
        if signature.startswith(SILK_SIGNATURES):
            raise RecordingError(Note(NoteCode.SILK_FORMAT))
        if not signature.startswith(WAV_SIGNATURES) or has_stale_wav_header(source):
            return None
    file = io.BytesIO(recording) if isinstance(recording, bytes) else recording.open("rb")
    try:
        wav = stack.enter_context(soundfile.SoundFile(stack.enter_context(file)))
    except soundfile.LibsndfileError:  # it lacks codecs such as G.722, G.726 and MP2
        return None
    return None if wav.subtype.startswith("MPEG") else wav  # it skips corrupt MP3 frames silently


def _decode_wav(wav: soundfile.SoundFile, start_seconds: float) -> Iterator[AudioBlock]:
    # libsndfile reports a short data chunk only in its log. The bytes may be missing anywhere.
    declared = re.search(r"^data : (\d+) \(should be", wav.extra_info, re.MULTILINE)
    is_damaged = declared is not None and int(declared[1]) < MIN_PLACEHOLDER_SIZE
    sample_rate, frame_index = wav.samplerate, 0
    if start_seconds and wav.seekable():
        frame_index = wav.seek(min(int(start_seconds * sample_rate), wav.frames))
    try:
        while len(frames := wav.read(sample_rate, dtype="float32", always_2d=True)):
            start, duration = frame_index / sample_rate, len(frames) / sample_rate
            yield AudioBlock(start, duration, frames, sample_rate, is_damaged)
            frame_index += len(frames)
    except soundfile.LibsndfileError:
        is_damaged = True
    if is_damaged:
        yield AudioBlock(frame_index / sample_rate, math.inf, is_damaged=True)
