"""Simulate a neighbor who speaks into the candidate's microphone, as loudly as the candidate."""

import numpy as np
from scipy import fft, ndimage

from interp_scorer.asr.segmentation import FramedAudio
from interp_scorer.asr.vad import SAMPLES_PER_FRAME, convert_db_to_amplitude
from interp_scorer.io.audio import Samples

ARRANGEMENTS = ("before", "after", "between", "overlapping")
SPECTRUM_SMOOTHING_BINS = 3  # of 100 Hz each
MAX_EQUALIZER_GAIN = 10.0
ROOM_NOISE_DB = -30.0  # relative to the RMS of the speech


def match_level(samples: Samples, reference: Samples) -> Samples:
    """Scale `samples` so that its speech has the RMS of the speech in `reference`."""
    return samples * (_get_speech_frames(reference).std() / _get_speech_frames(samples).std())


def match_spectrum(samples: Samples, reference: Samples) -> Samples:
    """Filter `samples` so that its speech has the long-term spectrum of that in `reference`.

    This removes the difference between two microphones, and part of that between two voices.
    """
    gains = _compute_spectrum(reference) / _compute_spectrum(match_level(samples, reference))
    fft_size = fft.next_fast_len(len(samples), real=True)
    response = np.interp(fft.rfftfreq(fft_size), fft.rfftfreq(SAMPLES_PER_FRAME), gains)
    filtered = fft.irfft(fft.rfft(samples, fft_size) * response.clip(max=MAX_EQUALIZER_GAIN))
    return filtered[: len(samples)].astype(np.float32)


def add_room_noise(samples: Samples, generator: np.random.Generator) -> Samples:
    """Add white noise, which masks the noise floor of each speaker's own device."""
    sigma = _get_speech_frames(samples).std() * convert_db_to_amplitude(ROOM_NOISE_DB)
    return samples + generator.normal(0, sigma, len(samples)).astype(np.float32)


def mix_speakers(candidate: Samples, neighbor: Samples, arrangement: str) -> Samples:
    """`arrangement`, one of `ARRANGEMENTS`, is where `neighbor` speaks relative to `candidate`."""
    if arrangement == "overlapping":
        shorter, longer = sorted((candidate, neighbor), key=len)
        padding = len(longer) - len(shorter)
        return longer + np.pad(shorter, (padding // 2, padding - padding // 2))
    if arrangement == "between":
        audio = FramedAudio.from_samples(candidate)
        start, end = np.quantile(audio.speech_indices, [0.3, 0.7]).astype(int)
        index = (start + audio.vad.level_db[start:end].argmin()) * SAMPLES_PER_FRAME
        return np.r_[candidate[:index], neighbor, candidate[index:]]
    return np.r_[neighbor, candidate] if arrangement == "before" else np.r_[candidate, neighbor]


def _get_speech_frames(samples: Samples) -> Samples:
    audio = FramedAudio.from_samples(samples)
    return audio.frames[audio.vad.speech_mask]


def _compute_spectrum(samples: Samples) -> Samples:
    power = abs(fft.rfft(_get_speech_frames(samples) * np.hanning(SAMPLES_PER_FRAME))) ** 2
    return np.sqrt(ndimage.uniform_filter1d(power.mean(axis=0), SPECTRUM_SMOOTHING_BINS))
