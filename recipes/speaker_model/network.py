"""The speaker network in torch. `interp_scorer.asr.speaker_network` evaluates it in NumPy."""

import torch
from torch import Tensor, nn

from interp_scorer.asr.vad import SAMPLES_PER_FRAME
from interp_scorer.io.audio import SAMPLE_RATE

FFT_SIZE = 512
MEL_COUNT = 80
MEL_RANGE_HZ = (50.0, 6400.0)  # leaves room for frequency warping
POWER_FLOOR = 0.01  # for samples with an RMS of 1
EMBEDDING_SIZE = 64
LAYERS = ((256, 4, 2), (192, 3, 2), (192, 3, 1), (384, 1, 1))  # channels, kernel size, stride


class SpeakerNetwork(nn.Module):
    """A time-delay network from mel power, batch x frames x `MEL_COUNT`, to a vector per crop.

    The vector has the embedding, the overlap logit and the noise logit.
    """

    def __init__(self) -> None:
        super().__init__()
        self.linears, self.norms = nn.ModuleList(), nn.ModuleList()
        input_size = MEL_COUNT
        for size, kernel_size, _ in LAYERS:
            self.linears.append(nn.Linear(input_size * kernel_size, size, bias=False))
            self.norms.append(nn.BatchNorm1d(size))
            input_size = size
        self.output = nn.Linear(input_size, EMBEDDING_SIZE + 2)

    def forward(self, mel_power: Tensor) -> Tensor:
        states = torch.log10(mel_power + POWER_FLOOR)
        for linear, norm, (_, size, stride) in zip(self.linears, self.norms, LAYERS, strict=True):
            padded = nn.functional.pad(states, (0, 0, size // 2, size // 2))
            end = padded.shape[1] - size + 1
            patches = torch.cat([padded[:, lag : end + lag : stride] for lag in range(size)], 2)
            states = norm(linear(patches.flatten(0, 1))).relu().unflatten(0, patches.shape[:2])
        return self.output(states.mean(1))

    @torch.no_grad()
    def export_tensors(self) -> dict[str, Tensor]:
        """Return the tensors of the model file, with batch normalization folded in."""
        tensors: dict[str, Tensor] = {
            "window": torch.hann_window(FFT_SIZE),
            "filterbank": create_mel_filterbank(),
            "power_floor": torch.tensor([POWER_FLOOR]),
            "strides": torch.tensor([stride for _, _, stride in LAYERS]),
            "output.weight": self.output.weight.T.half(),
            "output.bias": self.output.bias,
        }
        state = self.state_dict()
        for index, (size, kernel_size, _) in enumerate(LAYERS):
            weight, bias = nn.utils.fuse_linear_bn_weights(
                state[f"linears.{index}.weight"],
                None,
                state[f"norms.{index}.running_mean"],
                state[f"norms.{index}.running_var"],
                1e-5,  # the default `eps` of `BatchNorm1d`
                state[f"norms.{index}.weight"],
                state[f"norms.{index}.bias"],
            )
            tensors[f"{index}.weight"] = weight.T.reshape(kernel_size, -1, size).half()
            tensors[f"{index}.bias"] = bias
        return {name: tensor.detach().contiguous() for name, tensor in tensors.items()}


def compute_spectrogram(samples: Tensor) -> Tensor:
    """Return the complex spectrum of each frame of `samples`."""
    frames = samples.unfold(0, FFT_SIZE, SAMPLES_PER_FRAME)
    return torch.fft.rfft(frames * torch.hann_window(FFT_SIZE))


def create_mel_filterbank(warp: float = 1.0) -> Tensor:
    """Return triangular filters, as FFT bins x `MEL_COUNT`. `warp` scales the input frequencies."""
    low, high = torch.log1p(torch.tensor(MEL_RANGE_HZ) / 700).tolist()
    centers = torch.linspace(low, high, MEL_COUNT)
    bins = torch.log1p(warp * torch.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE) / 700)
    return (1 - (bins[:, None] - centers).abs() / (centers[1] - centers[0])).clamp(min=0)
