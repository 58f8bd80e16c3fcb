"""Encoded test recordings, whose frequency gives each sample's original time."""

import io
from functools import cache

import av
import numpy as np
import soundfile

from interp_scorer.io.audio import SAMPLE_RATE

SWEEP_SECONDS = 12
SWEEP_START_HZ = 300
SWEEP_HZ_PER_SECOND = 200
WINDOW_SAMPLES = SAMPLE_RATE // 10

# The container, codec and muxer options of each format that FFmpeg writes.
FFMPEG_FORMATS = {
    "mp3": ("mp3", "libmp3lame", {}),
    "mp3-no-xing": ("mp3", "libmp3lame", {"write_xing": "0"}),
    "m4a": ("ipod", "aac", {"movflags": "faststart"}),
    "mp4-fragmented": ("mp4", "aac", {"movflags": "empty_moov", "frag_duration": "1000000"}),
    "mp4-opus": ("mp4", "libopus", {"movflags": "faststart"}),
    "aac": ("adts", "aac", {}),
    "opus": ("ogg", "libopus", {}),
    "webm": ("webm", "libopus", {"cluster_time_limit": "1000"}),
    "flac": ("flac", "flac", {}),
    "wma": ("asf", "wmav2", {}),
    "aiff": ("aiff", "pcm_s16be", {}),
}
LIBSNDFILE_FORMATS = {"wav": "WAV", "vorbis": "OGG", "mp3-vbr": "MP3"}
FORMATS = [*FFMPEG_FORMATS, *LIBSNDFILE_FORMATS]


def generate_sweep(seconds, sample_rate=SAMPLE_RATE, start_seconds=0):
    times = start_seconds + np.arange(round(seconds * sample_rate)) / sample_rate
    phase = 2 * np.pi * times * (SWEEP_START_HZ + SWEEP_HZ_PER_SECOND * times / 2)
    noise = np.random.default_rng(0).normal(0, 0.003, len(times))
    return (0.3 * np.sin(phase) + noise).astype(np.float32)


def measure_time_errors(samples, start_seconds):
    """Return the seconds by which each audible window of a sweep is displaced."""
    windows = samples[: len(samples) // WINDOW_SAMPLES * WINDOW_SAMPLES].reshape(-1, WINDOW_SAMPLES)
    spectra = abs(np.fft.rfft(windows * np.hanning(WINDOW_SAMPLES), SAMPLE_RATE // 2))
    original_seconds = (2 * spectra.argmax(1) - SWEEP_START_HZ) / SWEEP_HZ_PER_SECOND
    actual_seconds = start_seconds + (np.arange(len(windows)) + 0.5) * WINDOW_SAMPLES / SAMPLE_RATE
    return abs(original_seconds - actual_seconds)[windows.std(1) > 0.05]


def encode_tracks(path, tracks, container, codec, options=None, sample_rate=SAMPLE_RATE, edit=None):
    """Each track is channels x frames. `edit(packets)` returns those of a track to write."""
    with av.open(str(path), "w", container, options=options or {}) as file:
        layouts = ["mono" if len(track) == 1 else "stereo" for track in tracks]
        streams = [
            file.add_stream(codec, sample_rate, layout=layout, bit_rate=32_000)
            for layout in layouts
        ]
        for track, layout, stream in zip(tracks, layouts, streams, strict=True):
            frame = av.AudioFrame.from_ndarray(np.array(track), "fltp", layout)
            frame.rate, frame.pts = sample_rate, 0
            packets = [*stream.encode(frame), *stream.encode(None)]
            file.mux(edit(packets) if edit else packets)
    return path.read_bytes()


@cache
def encode_sweep(directory, format_name):
    sweep = generate_sweep(SWEEP_SECONDS)
    if format_name in FFMPEG_FORMATS:
        return encode_tracks(directory / format_name, [[sweep]], *FFMPEG_FORMATS[format_name])
    buffer = io.BytesIO()
    soundfile.write(buffer, sweep, SAMPLE_RATE, format=LIBSNDFILE_FORMATS[format_name])
    return buffer.getvalue()


def damage_bytes(contents, damage, offset, size):
    if damage == "truncated":
        return contents[:offset]
    filler = bytes(len(contents[offset : offset + size])) if damage == "zeroed" else b""
    return contents[:offset] + filler + contents[offset + size :]
