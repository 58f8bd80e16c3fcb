"""Voice activity detection (VAD) from short-term energy and zero-crossing rate."""

from dataclasses import dataclass

import numpy as np
import webrtcvad
from scipy import fft, ndimage

from interp_scorer.data.arrays import BoolArray, Float32Array, Float64Array
from interp_scorer.data.transcription import FRAMES_PER_SECOND, FrameSpan
from interp_scorer.io.audio import SAMPLE_RATE

SAMPLES_PER_FRAME = SAMPLE_RATE // FRAMES_PER_SECOND

# Level estimation
HIGH_PASS_CUTOFF_HZ = 100  # removes rumble
POWER_EPSILON = 1e-12  # keeps the level of digital silence finite
PEAK_FRAMES = 15  # this many frames must reach the peak level, so that a knock does not set it
NOISE_FLOOR_PERCENTILE = 8
MAX_SNR_DB = 60

# Recordings without speech
DIGITAL_SILENCE_DB = -90.0
MIN_SNR_DB = 5.0  # a steadier level is hum or hiss

# Frame classification
AUDIBLE_SNR_FRACTION = 0.3  # above the noise floor
MAX_AUDIBLE_MARGIN_DB = 8.0
SPEECH_SNR_FRACTION = 0.35  # above the noise floor
MAX_SPEECH_RANGE_DB = 28  # below the peak
FRICATIVE_MARGIN_DB = 8  # below the speech threshold
MIN_FRICATIVE_ZERO_CROSSING_RATE = 0.3  # per sample
MAX_FRICATIVE_FRAMES = 12
LOW_SNR_DB = 20.0  # below this, energy alone cannot separate speech from noise
WEBRTC_AGGRESSIVENESS = 1
WEBRTC_PEAK_DB = -18  # the level to which its input is normalized

# Smoothing
MIN_PAUSE_FRAMES = 25  # a shorter gap belongs to the speech around it
MIN_SPEECH_FRAMES = 6  # a shorter burst is a click


@dataclass(frozen=True)
class VadResult:
    """Per-frame decisions and levels. Levels are relative to full scale."""

    speech_mask: BoolArray  # strict, for timing
    audible_mask: BoolArray  # permissive: every frame that may be speech goes to the recognizer
    level_db: Float64Array
    peak_db: float
    snr_db: float = 0.0  # the peak level above the noise floor

    @property
    def has_speech(self) -> bool:
        return bool(self.speech_mask.any())

    @property
    def noise_floor_db(self) -> float:
        return self.peak_db - self.snr_db


def find_runs(mask: BoolArray) -> list[FrameSpan]:
    """Return the start and exclusive end of each run of true values."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def convert_db_to_amplitude[Level: (float, Float64Array)](level_db: Level) -> Level:
    return 10 ** (level_db / 20)


def detect_voice_activity(samples: Float32Array) -> VadResult:
    """Classify each frame of `samples`.

    Thresholds are relative to the recording's noise floor and peak, so its gain does not matter.
    """
    frame_count = len(samples) // SAMPLES_PER_FRAME
    empty_mask = np.zeros(frame_count, bool)
    if frame_count <= PEAK_FRAMES:
        return VadResult(empty_mask, empty_mask, np.zeros(frame_count), DIGITAL_SILENCE_DB)
    filtered = apply_high_pass_filter(samples[: frame_count * SAMPLES_PER_FRAME])
    frames = filtered.reshape(frame_count, SAMPLES_PER_FRAME)
    power = ndimage.convolve1d((frames**2).mean(axis=1), np.ones(3) / 3)
    level_db = 10 * np.log10(power + POWER_EPSILON)

    peak_db = float(np.sort(level_db)[-PEAK_FRAMES])
    floor_db = max(float(np.percentile(level_db, NOISE_FLOOR_PERCENTILE)), peak_db - MAX_SNR_DB)
    snr_db = peak_db - floor_db
    if peak_db < DIGITAL_SILENCE_DB or snr_db < MIN_SNR_DB:
        return VadResult(empty_mask, empty_mask, level_db, peak_db, snr_db)

    audible_mask = level_db > floor_db + min(MAX_AUDIBLE_MARGIN_DB, AUDIBLE_SNR_FRACTION * snr_db)
    threshold_db = max(floor_db + SPEECH_SNR_FRACTION * snr_db, peak_db - MAX_SPEECH_RANGE_DB)
    # Weak frames with many zero crossings, next to loud frames, are unvoiced consonants.
    zero_crossing_rate = np.diff(np.signbit(frames), axis=1).mean(axis=1)
    fricative_mask = (
        audible_mask
        & (level_db > threshold_db - FRICATIVE_MARGIN_DB)
        & (zero_crossing_rate > MIN_FRICATIVE_ZERO_CROSSING_RATE)
    )
    speech_mask = ndimage.binary_dilation(
        level_db > threshold_db, iterations=MAX_FRICATIVE_FRAMES, mask=fricative_mask
    )
    if snr_db < LOW_SNR_DB:
        speech_mask &= _run_webrtc_vad(frames, peak_db)
    return VadResult(
        speech_mask=_smooth_mask(speech_mask),
        audible_mask=_smooth_mask(audible_mask | speech_mask),
        level_db=level_db,
        peak_db=peak_db,
        snr_db=snr_db,
    )


def apply_high_pass_filter(samples: Float32Array) -> Float64Array:
    """Apply a second-order Butterworth high-pass filter in the frequency domain.

    `scipy.signal` gives the same result, but takes a second to import.
    """
    padding_samples = SAMPLE_RATE // 10  # for the impulse response to decay
    fft_size = fft.next_fast_len(len(samples) + padding_samples, real=True)
    warped_cutoff = np.tan(np.pi * HIGH_PASS_CUTOFF_HZ / SAMPLE_RATE)
    s = 1j * np.tan(np.pi * fft.rfftfreq(fft_size)) / warped_cutoff  # the bilinear transform
    spectrum = fft.rfft(samples.astype(float), fft_size) * (s**2 / (s**2 + 2**0.5 * s + 1))
    return fft.irfft(spectrum, fft_size)[: len(samples)]


def _run_webrtc_vad(frames: Float64Array, peak_db: float) -> BoolArray:
    detector = webrtcvad.Vad(WEBRTC_AGGRESSIVENESS)  # it is adaptive, so it is never reused
    gain = convert_db_to_amplitude(WEBRTC_PEAK_DB - peak_db)
    pcm_frames = (np.clip(frames * gain, -1, 1) * 32767).astype("<i2")
    return np.array([detector.is_speech(frame.tobytes(), SAMPLE_RATE) for frame in pcm_frames])


def _smooth_mask(mask: BoolArray) -> BoolArray:
    """Drop runs under `MIN_SPEECH_FRAMES`, then fill gaps under `MIN_PAUSE_FRAMES`."""
    smoothed = np.zeros_like(mask)
    previous_end = None
    for start, end in find_runs(mask):
        if end - start >= MIN_SPEECH_FRAMES:
            fills_gap = previous_end is not None and start - previous_end < MIN_PAUSE_FRAMES
            smoothed[previous_end if fills_gap else start : end] = True
            previous_end = end
    return smoothed
