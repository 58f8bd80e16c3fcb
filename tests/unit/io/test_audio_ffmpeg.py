"""Reading damaged and unusual recordings: a span is the right interval of time, or is flagged."""

import random
from contextlib import suppress
from fractions import Fraction

import numpy as np
import pytest

from interp_scorer.errors import RecordingError
from interp_scorer.io.audio import SAMPLE_RATE, read_audio
from interp_scorer.io.audio_ffmpeg import check_remaining_duration, list_tracks
from tests.unit.io.audio_files import (
    FFMPEG_FORMATS,
    FORMATS,
    SWEEP_SECONDS,
    damage_bytes,
    encode_sweep,
    encode_tracks,
    generate_sweep,
    measure_time_errors,
)

MAX_TIME_ERROR_SECONDS = 0.1
SPAN_SECONDS = 3
AMR_SPEECH_FRAME = b"\x3c" + bytes(range(1, 32))  # 20 ms at 12.2 kbit/s
AMR_NO_DATA_FRAME = b"\x7c"


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("sweeps")


def write_recording(path, contents):
    path.write_bytes(contents)
    return path


def read_spans(path):
    """Return the samples of each span by its start, with None if it is flagged or refused."""
    spans = dict.fromkeys(range(0, SWEEP_SECONDS, SPAN_SECONDS))
    for start in spans:
        with suppress(RecordingError):
            audio = read_audio(path, start, start + SPAN_SECONDS)
            spans[start] = None if audio.is_damaged else audio.samples
    return spans


def list_damaged_spans(path):
    return [start for start, samples in read_spans(path).items() if samples is None]


def shift_timestamps(after_seconds, shift_seconds):
    def edit_packets(packets):
        for packet in packets:
            if packet.pts * packet.time_base >= after_seconds:
                packet.pts = packet.dts = packet.pts + int(shift_seconds / packet.time_base)
        return packets

    return edit_packets


@pytest.mark.parametrize("damage", ["zeroed", "missing", "truncated"])
@pytest.mark.parametrize("format_name", FORMATS)
def test_span_is_at_its_original_time_or_flagged(directory, tmp_path, format_name, damage):
    contents, generator = encode_sweep(directory, format_name), random.Random(format_name + damage)
    offset = int(len(contents) * generator.uniform(0.2, 0.7))
    size = int(len(contents) * generator.uniform(0.01, 0.2))
    path = write_recording(tmp_path / "a", damage_bytes(contents, damage, offset, size))
    spans = read_spans(path)
    unflagged = {start: samples for start, samples in spans.items() if samples is not None}
    is_valid_silence = damage == "zeroed" and format_name in ("wav", "aiff")
    assert len(unflagged) < len(spans) or is_valid_silence
    for start, samples in unflagged.items():
        assert measure_time_errors(samples, start).max(initial=0) < MAX_TIME_ERROR_SECONDS


@pytest.mark.parametrize("format_name", FORMATS)
def test_intact_file_is_not_flagged(directory, format_name):
    audio = read_audio(encode_sweep(directory, format_name))
    assert not audio.is_damaged
    assert measure_time_errors(audio.samples, 0).max() < MAX_TIME_ERROR_SECONDS


@pytest.mark.parametrize(
    ("format_name", "expected_starts"),
    [
        *((name, [3]) for name in ("m4a", "mp4-opus", "webm", "flac", "wma")),
        *((name, [3, 6, 9]) for name in ("mp3", "mp3-no-xing", "mp3-vbr", "aac")),
    ],
)
def test_later_spans_are_flagged_only_without_timestamps(
    directory, tmp_path, format_name, expected_starts
):
    contents = encode_sweep(directory, format_name)
    damaged = damage_bytes(contents, "zeroed", int(len(contents) * 0.37), len(contents) // 20)
    path = write_recording(tmp_path / "a", damaged)
    assert list_damaged_spans(path) == expected_starts


@pytest.mark.parametrize("format_name", ["flac", "mp3", "mp3-no-xing", "aac", "webm"])
def test_loss_at_start_of_file_is_flagged(directory, format_name):
    contents = encode_sweep(directory, format_name)
    offset = {"flac": 9000, "webm": contents.index(b"\x1fC\xb6u") if b"webm" in contents else 0}
    damaged = damage_bytes(contents, "zeroed", offset.get(format_name, 0), 3000)
    assert read_audio(damaged, 0, 3).is_damaged


@pytest.mark.parametrize("damage", ["zeroed", "missing"])
def test_amr_spans_after_damage_are_flagged(tmp_path, damage):
    contents = b"#!AMR\n" + AMR_SPEECH_FRAME * 50 * SWEEP_SECONDS
    path = write_recording(tmp_path / "a", damage_bytes(contents, damage, 7000, 1001))
    assert list_damaged_spans(path) == [3, 6, 9]


def test_amr_discontinuous_transmission_is_silence():
    audio = read_audio(b"#!AMR\n" + (AMR_SPEECH_FRAME * 25 + AMR_NO_DATA_FRAME * 25) * 3)
    assert (audio.is_damaged, len(audio.samples)) == (False, 3 * SAMPLE_RATE)


def test_timestamp_gap_is_filled_with_silence(tmp_path):
    def drop_packets(packets):
        return [packet for packet in packets if not 1 < packet.pts * packet.time_base < 2]

    path = tmp_path / "a.webm"
    encode_tracks(path, [[generate_sweep(4)]], "webm", "libopus", edit=drop_packets)
    inside_gap, after_gap = read_audio(path, 1.2, 1.8), read_audio(path, 2.1, 4)
    assert (inside_gap.is_damaged, inside_gap.samples.any()) == (True, False)
    assert not after_gap.is_damaged
    assert measure_time_errors(after_gap.samples, 2.1).max() < 0.03


def test_absurd_timestamp_is_refused_without_padding(tmp_path):
    path, edit = tmp_path / "a.webm", shift_timestamps(1, Fraction(10**6))
    encode_tracks(path, [[generate_sweep(2)]], "webm", "libopus", edit=edit)
    with pytest.raises(RecordingError, match="limit of 10 minutes"):
        read_audio(path)
    assert len(read_audio(path, 0, 5).samples) == 5 * SAMPLE_RATE


@pytest.mark.parametrize("format_name", ["mp3-no-xing", "mp3", "aac", "opus"])
def test_decoding_continues_through_change_of_rate_and_channels(tmp_path, format_name):
    encoding, rate = FFMPEG_FORMATS[format_name], 48_000
    first = encode_tracks(tmp_path / "a", [[generate_sweep(2)]], *encoding)
    stereo = [generate_sweep(2, rate, start_seconds=2)] * 2
    audio = read_audio(first + encode_tracks(tmp_path / "b", [stereo], *encoding, rate))
    assert not audio.is_damaged
    assert len(audio.samples) / SAMPLE_RATE == pytest.approx(4, abs=0.25)
    assert np.percentile(measure_time_errors(audio.samples, 0), 90) < 0.25


def test_tracks_are_numbered_as_further_channels(tmp_path):
    path, sweep = tmp_path / "a.mp4", generate_sweep(1)
    encode_tracks(path, [[sweep / 100, sweep / 100], [generate_sweep(2)]], "mp4", "aac")
    audio = read_audio(path)
    assert (len(audio.samples) // SAMPLE_RATE, len(audio.other_channels)) == (2, 2)
    np.testing.assert_array_equal(read_audio(path, channel=3).samples, audio.samples)


@pytest.mark.parametrize("format_name", ["mp3", "mp3-no-xing", "aac", "flac", "vorbis"])
@pytest.mark.parametrize("trailer", [b"TAG" + bytes(125), bytes(300)], ids=["id3v1", "padding"])
def test_trailing_tag_or_padding_is_not_damage(directory, format_name, trailer):
    assert not read_audio(encode_sweep(directory, format_name) + trailer).is_damaged


def test_estimated_duration_is_not_evidence_of_damage(tmp_path):
    samples = np.r_[np.zeros(3 * SAMPLE_RATE, np.float32), generate_sweep(2)]
    audio = read_audio(encode_tracks(tmp_path / "a", [[samples]], "adts", "aac"))
    assert not audio.is_damaged


@pytest.mark.parametrize(
    ("codec", "sample_rate"),
    [("g726", 8000), ("g722", 16_000), ("mp2", 16_000), ("adpcm_yamaha", 16_000)],
)
def test_wav_codec_that_libsndfile_lacks_is_decoded(tmp_path, codec, sample_rate):
    sweep = generate_sweep(2, sample_rate)
    audio = read_audio(encode_tracks(tmp_path / "a", [[sweep]], "wav", codec, None, sample_rate))
    assert not audio.is_damaged
    assert len(audio.samples) / SAMPLE_RATE == pytest.approx(2, abs=0.15)
    assert np.median(measure_time_errors(audio.samples, 0)) < MAX_TIME_ERROR_SECONDS


def test_wav_with_placeholder_size_is_not_damaged(directory):
    contents = encode_sweep(directory, "wav")
    assert not read_audio(contents[:40] + b"\xff" * 4 + contents[44:]).is_damaged


@pytest.mark.parametrize("signature", [b"#!SILK_V3", b"\x02#!SILK_V3"])
def test_silk_error_names_format_and_remedy(signature):
    with pytest.raises(RecordingError, match=r"WeChat.*SILK.*Convert"):
        read_audio(signature + bytes(100))


@pytest.mark.parametrize("format_name", ["mp3-no-xing", "flac"])
def test_long_file_is_refused_without_decoding(directory, format_name):
    contents = encode_sweep(directory, format_name)
    if format_name == "flac":  # the sample count in STREAMINFO
        contents = contents[:22] + (700 * SAMPLE_RATE).to_bytes(4) + contents[26:]
    else:
        contents *= 52
    with pytest.raises(RecordingError, match="limit of 10 minutes"):
        check_remaining_duration(contents, list_tracks(contents)[0], start_seconds=0)


@pytest.mark.parametrize(
    ("container", "codec"), [("wav", "libmp3lame"), ("avi", "libmp3lame"), ("avi", "ac3")]
)
def test_span_after_skipped_bytes_in_wav_or_avi_is_flagged(tmp_path, container, codec):
    sweep = generate_sweep(8, 32_000)
    contents = encode_tracks(tmp_path / "a", [[sweep]], container, codec, sample_rate=32_000)
    assert not read_audio(contents).is_damaged
    damaged = damage_bytes(contents, "zeroed", len(contents) // 3, len(contents) // 8)
    assert read_audio(damaged, 6, 6.5).is_damaged
