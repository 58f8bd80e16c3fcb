"""Detect the tones that tell a candidate to start or stop."""

import numpy as np
from scipy import fft, ndimage

from interp_scorer.asr.vad import NOISE_FLOOR_PERCENTILE, POWER_EPSILON, SAMPLES_PER_FRAME
from interp_scorer.data.arrays import BoolArray, Float32Array
from interp_scorer.io.audio import SAMPLE_RATE

# Spectral analysis
WINDOW_SAMPLES = 512
LOBE_RADIUS_BINS = 2  # of the Hann window's main lobe; as many bins at DC are ignored

# A beep is a pure, stable tone...
MIN_PITCH_HZ = 330  # a hummed "mm" is as pure as a beep, but lower
MIN_PURITY = 0.7  # the fraction of the energy at one frequency; a square wave has 0.81
MIN_BEEP_FRAMES = 9
MAX_PITCH_DRIFT_HZ = 1.0  # the pitch of a voice varies more

# ...and it is loud, whereas electrical interference is a weak pure tone in every pause.
MIN_BEEP_SNR_DB = 10
MAX_BELOW_PEAK_DB = 40

PADDING_FRAMES = 5  # on each side of a beep


def find_beeps(frames: Float32Array) -> BoolArray:
    """Return a mask of the `frames` that belong to a beep."""
    if len(frames) <= MIN_BEEP_FRAMES:
        return np.zeros(len(frames), bool)
    power = _compute_power_spectrogram(frames)
    total_power = power[:, LOBE_RADIUS_BINS:].sum(1)
    lobe_starts = power[:, LOBE_RADIUS_BINS:-LOBE_RADIUS_BINS].argmax(1)
    lobe_bins = lobe_starts[:, None] + np.arange(2 * LOBE_RADIUS_BINS + 1)
    lobe_power = np.take_along_axis(power, lobe_bins, 1)
    pitch_hz = (lobe_power * lobe_bins).sum(1) / lobe_power.sum(1) * SAMPLE_RATE / WINDOW_SAMPLES

    is_pure = (lobe_power.sum(1) > MIN_PURITY * total_power) & (pitch_hz > MIN_PITCH_HZ)
    max_pitch_hz = ndimage.maximum_filter1d(pitch_hz, MIN_BEEP_FRAMES)
    min_pitch_hz = ndimage.minimum_filter1d(pitch_hz, MIN_BEEP_FRAMES)
    is_stable = max_pitch_hz - min_pitch_hz < MAX_PITCH_DRIFT_HZ
    level_db = 10 * np.log10(total_power)
    noise_floor_db = np.percentile(level_db, NOISE_FLOOR_PERCENTILE)
    is_loud = level_db > max(noise_floor_db + MIN_BEEP_SNR_DB, level_db.max() - MAX_BELOW_PEAK_DB)

    eroded_mask = ndimage.binary_erosion(is_pure, np.ones(MIN_BEEP_FRAMES)) & is_stable & is_loud
    return ndimage.binary_dilation(eroded_mask, iterations=MIN_BEEP_FRAMES // 2 + PADDING_FRAMES)


def _compute_power_spectrogram(frames: Float32Array) -> Float32Array:
    """Return frames x frequency bins, from a Hann window centered on each frame."""
    padded = np.pad(frames.ravel(), (WINDOW_SAMPLES - SAMPLES_PER_FRAME) // 2)
    windows = np.lib.stride_tricks.sliding_window_view(padded, WINDOW_SAMPLES)[::SAMPLES_PER_FRAME]
    spectra = fft.rfft(windows * np.hanning(WINDOW_SAMPLES).astype(np.float32))
    return abs(spectra) ** 2 + POWER_EPSILON
