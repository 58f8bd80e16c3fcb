"""Train the built-in speaker network on speechocean762's train split and on noise clips."""

from collections.abc import Iterable
from pathlib import Path

import click
import numpy as np
import torch
from safetensors.torch import save_file

from interp_scorer.asr.segmentation import FramedAudio
from interp_scorer.asr.speaker_network import BUILT_IN_NETWORK
from interp_scorer.io.audio import read_audio
from interp_scorer.io.weights_checksum import write_weights_checksum
from recipes.common import EXISTING_DIRECTORY
from recipes.speaker_model.fitting import BatchSampler, fit_network
from recipes.speaker_model.splits import read_split


@click.command()
@click.argument("speech_directory", metavar="SPEECHOCEAN", type=EXISTING_DIRECTORY)
@click.argument("noise_directory", metavar="NOISES", type=EXISTING_DIRECTORY)
@click.option("--steps", "step_count", default=3000, show_default=True)
@click.option("--out", "output_path", type=Path, default=BUILT_IN_NETWORK)
def main(speech_directory: Path, noise_directory: Path, step_count: int, output_path: Path) -> None:
    """NOISES holds Ogg files."""
    torch.set_flush_denormal(True)  # denormal floats are slow on x86
    speakers = read_split(speech_directory, "fit").groupby("speaker")
    speech_streams = [_read_stream(clips["path"]) for _, clips in speakers]
    noise_streams = [_read_stream([path]) for path in sorted(noise_directory.glob("*.ogg"))]
    torch.manual_seed(0)
    network = fit_network(BatchSampler(speech_streams, noise_streams), step_count)
    save_file(network.export_tensors(), output_path)
    write_weights_checksum(output_path)


def _read_stream(paths: Iterable[Path]) -> torch.Tensor:
    """Concatenate the frames that pass voice activity detection, or all of a clip without any."""
    clips = []
    for path in paths:
        audio = FramedAudio.from_samples(read_audio(path).samples)
        samples = audio.frames[audio.vad.speech_mask] if audio.vad.has_speech else audio.frames
        clips.append(samples.ravel() / samples.std())
    return torch.tensor(np.concatenate(clips))


if __name__ == "__main__":
    main()
