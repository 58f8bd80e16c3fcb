"""Whisper's log-mel spectrogram, as nodes of an ONNX graph."""

import numpy as np

from interp_scorer.data.arrays import Float64Array
from interp_scorer.inference.conversion.graph import GraphBuilder

NYQUIST_FREQUENCY_HZ = 8000  # Whisper's sample rate is 16 kHz.
WINDOW_SAMPLES = 400
HOP_SAMPLES = 160
MIN_POWER = 1e-10
DYNAMIC_RANGE_BELS = 8.0

# Slaney's mel scale is linear below this break point, and logarithmic above it.
BREAK_FREQUENCY_HZ = 1000.0
BREAK_MEL = 15.0
LOG_STEP_PER_MEL = np.log(6.4) / 27


def compute_mel_filters(filter_count: int) -> Float64Array:
    """Return triangular filters of unit area on Slaney's mel scale, one in each row."""
    max_mel = BREAK_MEL + np.log(NYQUIST_FREQUENCY_HZ / BREAK_FREQUENCY_HZ) / LOG_STEP_PER_MEL
    mels = np.linspace(0, max_mel, filter_count + 2)[:, None]
    edges_hz = BREAK_FREQUENCY_HZ * np.where(
        mels < BREAK_MEL, mels / BREAK_MEL, np.exp(LOG_STEP_PER_MEL * (mels - BREAK_MEL))
    )
    lower_hz, center_hz, upper_hz = edges_hz[:-2], edges_hz[1:-1], edges_hz[2:]
    bins_hz = np.linspace(0, NYQUIST_FREQUENCY_HZ, WINDOW_SAMPLES // 2 + 1)
    rising = -(lower_hz - bins_hz) / (center_hz - lower_hz)
    falling = (upper_hz - bins_hz) / (upper_hz - center_hz)
    return np.maximum(0, np.minimum(rising, falling)) * (2 / (upper_hz - lower_hz))


def add_log_mel_spectrogram(graph: GraphBuilder, samples: str, filter_count: int) -> str:
    """Map samples of shape (1, 1, sample count) to features of shape (1, filters, frames).

    The short-time Fourier transform is two strided convolutions with the windowed DFT basis.
    """
    add_node = graph.add_node
    hann_window = np.hanning(WINDOW_SAMPLES + 1)[:-1]
    basis = np.fft.rfft(np.diag(hann_window)).T[:, None]
    padding = WINDOW_SAMPLES // 2
    # One sample fewer at the end drops the last frame, as Whisper does.
    padded = add_node("Pad", samples, [0, 0, padding, 0, 0, padding - 1], mode="reflect")
    real = add_node("Conv", padded, basis.real, strides=[HOP_SAMPLES])
    imaginary = add_node("Conv", padded, basis.imag, strides=[HOP_SAMPLES])
    power = add_node("Add", add_node("Mul", real, real), add_node("Mul", imaginary, imaginary))
    mel_power = add_node("MatMul", compute_mel_filters(filter_count), power)
    log_mel = add_node("Div", add_node("Log", add_node("Max", mel_power, MIN_POWER)), np.log(10))
    floor = add_node("Sub", add_node("ReduceMax", log_mel), DYNAMIC_RANGE_BELS)
    return add_node("Div", add_node("Add", add_node("Max", log_mel, floor), 4.0), 4.0)
