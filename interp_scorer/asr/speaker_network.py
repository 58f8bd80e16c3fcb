"""A small time-delay network that describes the voice in speech frames, evaluated in NumPy.

`recipes/speaker_model` trains it. Its file holds the mel filterbank and the strides too.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from interp_scorer.asr.segmentation import FramedAudio
from interp_scorer.asr.vad import SAMPLES_PER_FRAME
from interp_scorer.data.arrays import Float32Array
from interp_scorer.io.weights_checksum import verify_weights

BUILT_IN_NETWORK = Path(__file__).with_name("speaker_network.safetensors")
STEPS_PER_SECOND = 25  # the rate of the network's outputs


class VoiceFeatures(NamedTuple):
    """A row per step of speech, without pauses. Rows are meaningful as means over 0.6 s or more."""

    speaker_vectors: Float32Array  # steps x embedding size
    overlap_logits: Float32Array  # positive where two people speak at once
    noise_logits: Float32Array  # positive where the sound is not speech


class SpeakerNetwork:
    """The network in the safetensors file `path`. It is thread-safe."""

    def __init__(self, path: Path) -> None:
        verify_weights(path)
        tensors = safetensors.numpy.load_file(path)
        self._strides = tensors.pop("strides").tolist()
        self._tensors = {name: tensor.astype(np.float32) for name, tensor in tensors.items()}

    def extract_features(self, audio: FramedAudio) -> VoiceFeatures:
        """Run the network on the speech frames of `audio`, which must have some."""
        tensors = self._tensors
        states = self._compute_log_mel(audio.frames[audio.vad.speech_mask].ravel())
        for index, stride in enumerate(self._strides):
            states = _convolve_states(states, tensors[f"{index}.weight"], stride)
            states = np.maximum(states + tensors[f"{index}.bias"], 0)
        outputs = states @ tensors["output.weight"] + tensors["output.bias"]
        return VoiceFeatures(outputs[:, :-2], outputs[:, -2], outputs[:, -1])

    def _compute_log_mel(self, samples: Float32Array) -> Float32Array:
        tensors = self._tensors
        samples = (samples - samples.mean()) / (samples.std() + np.finfo(np.float32).tiny)
        windows = sliding_window_view(samples, len(tensors["window"]))[::SAMPLES_PER_FRAME]
        power = abs(fft.rfft(windows * tensors["window"])) ** 2
        return np.log10(power @ tensors["filterbank"] + tensors["power_floor"])


@cache
def load_speaker_network() -> SpeakerNetwork:
    return SpeakerNetwork(BUILT_IN_NETWORK)


def compute_window_means(values: Float32Array, window_seconds: float) -> Float32Array:
    """Return the mean of each window of `values`, or of all of them if they are fewer."""
    window_steps = min(round(window_seconds * STEPS_PER_SECOND), len(values))
    return sliding_window_view(values, window_steps).mean(axis=1)


def _convolve_states(states: Float32Array, kernel: Float32Array, stride: int) -> Float32Array:
    """`states` is time x channels, and `kernel` is lags x channels x output channels."""
    padding = len(kernel) // 2
    padded = np.pad(states, ((padding, padding), (0, 0)))
    patches = sliding_window_view(padded, kernel.shape[:2])[::stride, 0]
    return np.tensordot(patches, kernel, 2)
