"""Random crops of speech and noise, and simulated recording channels."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from interp_scorer.io.audio import SAMPLE_RATE
from recipes.speaker_model.network import FFT_SIZE, MEL_COUNT, compute_spectrogram

IMPULSE_SAMPLES = SAMPLE_RATE // 2
ROOM_FFT_SIZE = 2**16  # fits a segment and its reverberation
EQUALIZER_TERM_COUNT = 8
EQUALIZER_SIGMA_DB = 6.0  # of the first cosine term; term k has 1 / sqrt(k) of it
HARMONIC_COUNT = 12
UNIT_MEL_POWER = 500.0  # roughly the mean for samples with an RMS of 1


class CropSampler:
    """Holds the spectrogram of each of `streams`, both as recorded and with reverberation."""

    def __init__(self, streams: Sequence[Tensor]) -> None:
        spectrograms = [
            compute_spectrogram(torch.cat([stream / stream.std(), _add_reverberation(stream)]))
            for stream in streams
        ]
        self.frame_counts = torch.tensor([len(spectrogram) for spectrogram in spectrograms])
        self._offsets = self.frame_counts.cumsum(0) - self.frame_counts
        self._frames = torch.cat(spectrograms)

    def sample_crops(self, stream_indices: Tensor, frame_count: int) -> Tensor:
        """Return crops x frames x FFT bins. A crop wraps around the end of its stream."""
        lengths = self.frame_counts[stream_indices, None]
        indices = (torch.rand(len(lengths), 1) * lengths).long() + torch.arange(frame_count)
        indices = self._offsets[stream_indices, None] + indices % lengths
        return self._frames.index_select(0, indices.flatten()).unflatten(0, indices.shape)


def change_speed(samples: Tensor, speed: float) -> Tensor:
    return torch.fft.irfft(torch.fft.rfft(samples), int(len(samples) / speed))


def synthesize_tones(count: int, sample_count: int) -> Tensor:
    """Return `count` sequences of harmonic notes, which simulate music, alarms and sirens."""
    seconds = torch.arange(sample_count) / SAMPLE_RATE
    position = seconds * _sample_uniform(count, 1, 8) + torch.rand(count, 1)
    note_octaves = torch.rand(count, int(position.max()) + 1).gather(1, position.long())
    glide = _sample_uniform(count, -1, 1) * _sample_mask(count, 0.3) * position.frac()
    frequency = 110 * 2 ** (_sample_uniform(count, 0, 3) + note_octaves + glide)
    phase = 2 * math.pi * (frequency / SAMPLE_RATE).cumsum(1)
    samples = torch.zeros(count, sample_count)
    for harmonic in range(1, HARMONIC_COUNT + 1):
        amplitude = torch.rand(count, 1) / harmonic * (harmonic * frequency < SAMPLE_RATE / 2)
        samples += amplitude * torch.sin(harmonic * phase)
    return samples * torch.exp(-_sample_uniform(count, 0, 5) * position.frac())


def simulate_channel(power: Tensor, event_power: Tensor, white_power: Tensor) -> Tensor:
    """Apply a random equalizer, noise, bandwidth and gain to each crop of `power`.

    All are mel power, crops x frames x bands. `event_power` has noise clips for the first crops,
    and `white_power` has white noise for all.
    """
    count, event_count = len(power), len(event_power)
    power = _scale_power(power, _sample_equalizers(count), torch.zeros(count, 1))
    power += _scale_power(
        white_power, _sample_equalizers(count) ** 2, _sample_uniform(count, -50, -10)
    )
    power[:event_count] += _scale_power(
        event_power, _sample_equalizers(event_count), _sample_uniform(event_count, -30, -5)
    )
    bands = torch.arange(MEL_COUNT)
    low_pass = torch.sigmoid(3 * (_sample_uniform(count, 60, MEL_COUNT) - bands))
    high_pass = torch.sigmoid(bands - _sample_uniform(count, 0, 9))
    response = torch.where(_sample_mask(count, 0.15), low_pass, 1)
    response *= torch.where(_sample_mask(count, 0.3), high_pass, 1)
    return _scale_power(power, response, _sample_uniform(count, -7, 5))


def _scale_power(power: Tensor, response: Tensor, level_db: Tensor) -> Tensor:
    """Multiply each crop by its `response`, and scale it to its `level_db`."""
    mean_power = (power.mean(1) * response).mean(1, keepdim=True) + 1e-9
    return power * (response * UNIT_MEL_POWER * 10 ** (level_db / 10) / mean_power)[:, None]


def _add_reverberation(samples: Tensor) -> Tensor:
    """Convolve each segment of `samples` with the impulse response of a random room."""
    segments = samples.split(ROOM_FFT_SIZE - IMPULSE_SAMPLES)
    seconds = torch.arange(IMPULSE_SAMPLES) / SAMPLE_RATE
    decay = 10 ** (-3 * seconds / _sample_uniform(len(segments), 0.1, 0.7))
    impulses = torch.nn.functional.normalize(torch.randn(decay.shape) * decay)
    impulses *= 10 ** (_sample_uniform(len(segments), -20, 2) / 20)
    impulses[:, 0] = 1
    outputs = []
    for segment, impulse in zip(segments, impulses, strict=True):
        spectrum = torch.fft.rfft(segment, ROOM_FFT_SIZE) * torch.fft.rfft(impulse, ROOM_FFT_SIZE)
        outputs.append(torch.fft.irfft(spectrum)[: max(len(segment), FFT_SIZE)] / impulse.norm())
    return torch.cat(outputs) / samples.std()


def _sample_equalizers(count: int) -> Tensor:
    """Return power responses that are smooth on the mel scale."""
    orders = torch.arange(1, EQUALIZER_TERM_COUNT + 1)
    weights = torch.randn(count, len(orders)) * EQUALIZER_SIGMA_DB / orders.sqrt()
    cosines = torch.cos(orders[:, None] * torch.linspace(0, math.pi, MEL_COUNT))
    return 10 ** (weights * torch.rand(count, 1) @ cosines / 10)


def _sample_uniform(count: int, low: float, high: float) -> Tensor:
    return low + (high - low) * torch.rand(count, 1)


def _sample_mask(count: int, probability: float) -> Tensor:
    return torch.rand(count, 1) < probability
