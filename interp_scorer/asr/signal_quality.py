"""Measure a recording's signal quality, and detect missing audio. Whisper is not needed."""

from collections.abc import Iterator

import numpy as np
from scipy import fft, ndimage

from interp_scorer.asr.segmentation import FramedAudio
from interp_scorer.asr.speaker_embedding import analyze_voice
from interp_scorer.asr.speakers import select_distinct_channels
from interp_scorer.asr.vad import (
    POWER_EPSILON,
    SAMPLES_PER_FRAME,
    VadResult,
    convert_db_to_amplitude,
    detect_voice_activity,
    find_runs,
)
from interp_scorer.data.arrays import BoolArray, Float32Array
from interp_scorer.data.transcription import FRAMES_PER_SECOND, SignalQuality
from interp_scorer.io.audio import Audio
from interp_scorer.messages import Message

MIN_SIGNAL_DB = -80.0  # a working microphone in a silent room exceeds this

# Clipping. Resampling and codecs add ripple to a clipped peak, so the maximum is not the ceiling.
CLIPPING_CEILING_PERCENTILE = 99.9
CLIPPING_CEILING_FRACTION = 0.85

# Audio fingerprint
LOUD_RANGE_DB = 12  # below the peak; the first and last such frames delimit the fingerprint
FINGERPRINT_POINT_COUNT = 48  # per band
FINGERPRINT_BAND_EDGE_BINS = [1, 8, 20, 35]  # of 100 Hz each, within the telephone band
FINGERPRINT_RANGE_DB = 30.0

# A frame is mid-word if it is near the peak and well above the noise floor.
MID_WORD_RANGE_DB = 20.0
MIN_MID_WORD_SNR_DB = 15.0

# Dropouts
DROPOUT_BELOW_PEAK_DB = 70.0
MIN_DROPOUT_FRAMES = 10
DROPOUT_ONSET_FRAMES = 2  # checked for speech before a dropout

# Speech that crosses the start or end of a response
FINAL_LEVEL_FRAMES = 3  # averaged for the level at the end
MIN_TRAILING_SILENCE_FRAMES = 40
MIN_TRAILING_CONTEXT_FRAMES = 20  # with fewer after the response, the file ends there
MIN_END_PAUSE_FRAMES = 80  # across a shorter pause, speech continues
MIN_START_PAUSE_FRAMES = 20  # shorter, because a prompt may end just before the start


def measure_signal_quality(audio: FramedAudio) -> SignalQuality | None:
    """Return the level, SNR, clipping, fingerprint and voice of `audio`; None without speech."""
    vad = audio.vad
    if not vad.has_speech:
        return None
    amplitudes = abs(audio.frames[vad.speech_mask] - audio.frames.mean()).ravel()
    ceiling = CLIPPING_CEILING_FRACTION * np.percentile(amplitudes, CLIPPING_CEILING_PERCENTILE)
    first, last = np.flatnonzero(vad.level_db >= vad.peak_db - LOUD_RANGE_DB)[[0, -1]]
    voice = analyze_voice(audio)
    return SignalQuality(
        peak_db=vad.peak_db,
        snr_db=vad.snr_db,
        clipped_fraction=float((amplitudes > ceiling).mean()),
        speech_seconds=float(last + 1 - first) / FRAMES_PER_SECOND,
        audio_fingerprint=_compute_fingerprint(audio.frames[first : last + 1]),
        speaker_embedding=voice.embedding,
        has_second_voice=voice.has_second_voice,
    )


def has_no_signal(vad: VadResult) -> bool:
    return vad.peak_db < MIN_SIGNAL_DB


def may_be_incomplete(audio: Audio, framed_audio: FramedAudio, beep_mask: BoolArray) -> bool:
    """Return whether `audio` starts mid-word, drops out mid-word or is truncated.

    `framed_audio` must have all the frames of `audio`. A tightly trimmed or noise-gated recording
    can look the same, so this is weaker evidence than `is_cut_off`.
    """
    vad = framed_audio.vad
    if audio.is_truncated or not vad.has_speech:
        return audio.is_truncated
    mid_word_mask = ~beep_mask & (vad.level_db > _compute_mid_word_threshold_db(vad))
    if mid_word_mask[0] and not len(audio.samples_before):
        return True
    dropout_amplitude = convert_db_to_amplitude(vad.peak_db - DROPOUT_BELOW_PEAK_DB)
    return any(
        end - start >= MIN_DROPOUT_FRAMES
        and mid_word_mask[max(start - DROPOUT_ONSET_FRAMES, 0) : start].any()
        for start, end in find_runs(abs(framed_audio.frames).max(axis=1) < dropout_amplitude)
    )


def is_cut_off(audio: Audio, answer: FramedAudio) -> bool:
    """Return whether speech crosses the start or end of `audio`, or the file ends mid-word.

    `answer` has the frames of `audio` that are attributed to the candidate.
    """
    vad, speech_indices = answer.vad, answer.speech_indices
    if not len(speech_indices):
        return False
    frame_count = len(audio.samples) // SAMPLES_PER_FRAME
    if (
        vad.level_db[-FINAL_LEVEL_FRAMES:].mean() > _compute_mid_word_threshold_db(vad)
        and frame_count - speech_indices[-1] < MIN_TRAILING_SILENCE_FRAMES
        and len(audio.samples_after) < MIN_TRAILING_CONTEXT_FRAMES * SAMPLES_PER_FRAME
    ):
        return True
    if not len(audio.samples_before) and not len(audio.samples_after):
        return False

    context = detect_voice_activity(np.r_[audio.samples_before, audio.samples, audio.samples_after])
    loud_mask = context.speech_mask & (context.level_db > vad.peak_db - MID_WORD_RANGE_DB)
    loud_indices = np.flatnonzero(loud_mask) - len(audio.samples_before) // SAMPLES_PER_FRAME
    indices_before = loud_indices[loud_indices < 0]
    indices_after = loud_indices[loud_indices >= frame_count]
    return bool(
        (len(indices_before) and speech_indices[0] - indices_before[-1] < MIN_START_PAUSE_FRAMES)
        or (len(indices_after) and indices_after[0] - speech_indices[-1] < MIN_END_PAUSE_FRAMES)
    )


def describe_signal_problems(audio: Audio) -> Iterator[str]:
    """Yield a message for each problem of `audio` that shows without speech recognition."""
    if audio.is_damaged:
        yield Message(t"damaged: audio is missing, or may be shifted in time. Copy the file again")
    clearest, *other_channels = select_distinct_channels(audio)
    vad = clearest.framed_audio.vad
    if has_no_signal(vad):
        yield Message(t"no signal: the microphone recorded nothing")
    elif not vad.has_speech:
        yield Message(t"silent, or nothing but steady noise")
    elif is_cut_off(clearest.audio, clearest.framed_audio) and not audio.is_damaged:
        yield Message(t"the speech runs over the start or the end")
    elif audio.is_truncated:
        yield Message(t"the file stops before the answer's end")
    if other_channels:
        yield Message(
            t"its channels hold different sounds. If one is the candidate's, set `channel`"
        )


def _compute_mid_word_threshold_db(vad: VadResult) -> float:
    return max(vad.peak_db - MID_WORD_RANGE_DB, vad.noise_floor_db + MIN_MID_WORD_SNR_DB)


def _compute_fingerprint(frames: Float32Array) -> list[int]:
    """Return each band's level at evenly spaced times, in dB below that band's maximum."""
    power = abs(fft.rfft(frames * np.hanning(SAMPLES_PER_FRAME))) ** 2
    band_power = np.add.reduceat(power, FINGERPRINT_BAND_EDGE_BINS, axis=1)[:, :-1]
    sigma = len(frames) / FINGERPRINT_POINT_COUNT / 2
    band_power = ndimage.gaussian_filter1d(band_power, sigma, axis=0)
    point_indices = np.linspace(0, len(frames) - 1, FINGERPRINT_POINT_COUNT).astype(int)
    level_db = 10 * np.log10(band_power[point_indices] + POWER_EPSILON)
    attenuation_db = (level_db.max(0) - level_db).clip(max=FINGERPRINT_RANGE_DB)
    return attenuation_db.T.ravel().round().astype(int).tolist()
