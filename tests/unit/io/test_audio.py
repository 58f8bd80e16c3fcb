import av
import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from interp_scorer.asr.vad import detect_voice_activity
from interp_scorer.data.responses import MAX_RESPONSE_SECONDS
from interp_scorer.errors import RecordingError
from interp_scorer.io.audio import SAMPLE_RATE, read_audio
from tests.helpers import encode_audio, generate_noise


@pytest.fixture
def speech(read_samples):
    return read_samples("001_Q1")


def measure_speech_seconds(samples):
    return detect_voice_activity(samples).speech_mask.sum() / 100


@pytest.mark.parametrize(
    ("container", "codec"),
    [("ipod", "aac"), ("asf", "wmav2"), ("webm", "libopus"), ("flac", "flac")],
)
def test_format_is_detected_from_contents_not_extension(tmp_path, speech, container, codec):
    encode_audio(tmp_path / "answer.wav", speech, container, codec)
    samples = read_audio(tmp_path / "answer.wav").samples
    assert measure_speech_seconds(samples) == pytest.approx(measure_speech_seconds(speech), abs=0.3)


@pytest.mark.parametrize("gain", [0, -1], ids=["silent", "inverted"])
@pytest.mark.parametrize("endian", ["LITTLE", "BIG"])
def test_silent_or_inverted_channel_does_not_degrade_signal(tmp_path, speech, gain, endian):
    upsampled = soxr.resample(speech, SAMPLE_RATE, 44_100)
    path = tmp_path / "录音.wav"
    soundfile.write(path, np.c_[gain * upsampled, upsampled], 44_100, endian=endian)
    samples = read_audio(path).samples[: len(speech) - 1]
    assert abs(np.corrcoef(samples, speech[: len(samples)])[0, 1]) > 0.99


def test_span_and_channel_select_exact_samples(tmp_path):
    path, quiet_channel = tmp_path / "a.wav", generate_noise(5)
    soundfile.write(path, np.c_[generate_noise(5, 0.1), quiet_channel], SAMPLE_RATE, "FLOAT")
    audio = read_audio(path, 1.5, 3.25, channel=2)
    np.testing.assert_allclose(audio.samples, quiet_channel[24_000:52_000], atol=1e-6)
    np.testing.assert_allclose(audio.samples_before, quiet_channel[8_000:24_000], atol=1e-6)
    assert audio.other_channels == ()
    with pytest.raises(RecordingError, match="no audio after 9 s"):
        read_audio(path, 9)
    with pytest.raises(RecordingError, match="no channel 3, only 2"):
        read_audio(path, channel=3)


def test_loudest_channel_is_returned_first_from_file_contents(tmp_path):
    channels = np.c_[generate_noise(1, 0.01), generate_noise(1, 0.1)]
    soundfile.write(tmp_path / "a.wav", channels, SAMPLE_RATE)
    audio = read_audio((tmp_path / "a.wav").read_bytes())
    [other_channel] = audio.other_channels
    assert audio.samples.std() == pytest.approx(10 * other_channel.samples.std(), rel=0.01)


def test_span_past_end_of_file_is_truncated(tmp_path):
    soundfile.write(tmp_path / "a.wav", generate_noise(2), SAMPLE_RATE)
    assert not read_audio(tmp_path / "a.wav", 1, 2.5).is_truncated
    assert read_audio(tmp_path / "a.wav", 1, 5).is_truncated


@pytest.mark.parametrize("sample_rate", [8000, 22_050, 96_000])
@pytest.mark.parametrize("name", ["a.wav", "a.flac"])
def test_span_is_independent_of_sample_rate(tmp_path, speech, sample_rate, name):
    soundfile.write(tmp_path / name, soxr.resample(speech, SAMPLE_RATE, sample_rate), sample_rate)
    samples = read_audio(tmp_path / name, 2.5, 4).samples
    assert np.corrcoef(samples, speech[40_000:64_000])[0, 1] > 0.85


def test_duration_limit_applies_to_span_not_file(tmp_path):
    path = tmp_path / "a.wav"
    soundfile.write(path, np.zeros((MAX_RESPONSE_SECONDS + 1) * 1000, np.int16), 1000)
    with pytest.raises(RecordingError, match="limit") as raised:
        read_audio(path)
    assert raised.value.flag == "too_long"
    assert len(read_audio(path, 3, 4).samples) == SAMPLE_RATE


@given(st.sampled_from([b"", b"RIFF", b"OggS", b"ID3", b"fLaC"]), st.binary(max_size=100))
@settings(max_examples=50)
def test_random_bytes_raise_recording_error(tmp_path_factory, signature, contents):
    path = tmp_path_factory.getbasetemp() / "random.mp3"
    path.write_bytes(signature + contents)
    with pytest.raises(RecordingError):
        read_audio(path)


def test_playlist_cannot_open_another_file(tmp_path):
    soundfile.write(tmp_path / "other.wav", generate_noise(1), SAMPLE_RATE)
    (tmp_path / "list.mp3").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(RecordingError):
        read_audio(tmp_path / "list.mp3")


@pytest.mark.parametrize("name", ["a.wav", "a.mp3"])
def test_incomplete_file_is_partly_decoded_and_marked_damaged(tmp_path, speech, name):
    path = tmp_path / name
    soundfile.write(path, speech, SAMPLE_RATE)
    assert not read_audio(path).is_damaged
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    audio = read_audio(path)
    assert audio.is_damaged
    assert len(audio.samples) > SAMPLE_RATE


@pytest.mark.parametrize("declared_bytes", [0, 20_000])
def test_wav_with_stale_header_is_read_to_end_of_file(tmp_path, speech, declared_bytes):
    path = tmp_path / "a.wav"
    soundfile.write(path, speech, SAMPLE_RATE)
    contents = bytearray(path.read_bytes())
    contents[4:8] = (declared_bytes + 36).to_bytes(4, "little")  # the size of the RIFF chunk
    contents[40:44] = declared_bytes.to_bytes(4, "little")  # the size of the data chunk
    path.write_bytes(contents)
    audio = read_audio(path)
    assert (audio.is_damaged, len(audio.samples)) == (True, len(speech))


def test_metadata_after_wav_data_chunk_is_not_damage(tmp_path):
    soundfile.write(tmp_path / "a.wav", generate_noise(1), SAMPLE_RATE)
    with (tmp_path / "a.wav").open("ab") as file:
        file.write(b"id3 " + (9000).to_bytes(4, "little") + "标签".encode("gbk") * 2250)
    audio = read_audio(tmp_path / "a.wav")
    assert (audio.is_damaged, len(audio.samples)) == (False, SAMPLE_RATE)


def test_mp3_with_gbk_metadata_is_decoded(tmp_path):
    path = tmp_path / "a.mp3"
    with av.open(str(path), "w") as file:
        file.metadata["title"] = "x" * 8
        stream = file.add_stream("mp3", SAMPLE_RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(generate_noise(1)[None], "flt", "mono")
        frame.rate = SAMPLE_RATE
        file.mux([*stream.encode(frame), *stream.encode(None)])
    path.write_bytes(path.read_bytes().replace(b"x" * 8, "口译考试".encode("gbk"), 1))
    assert len(read_audio(path).samples) == pytest.approx(SAMPLE_RATE, rel=0.1)
