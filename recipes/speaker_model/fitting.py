"""Fit the speaker network to three tasks: speaker identity, overlapped speech and noise."""

from collections.abc import Sequence

import click
import torch
from torch import Tensor, nn
from torch.nn import functional

from interp_scorer.io.audio import SAMPLE_RATE
from recipes.speaker_model.augmentation import (
    CropSampler,
    change_speed,
    simulate_channel,
    synthesize_tones,
)
from recipes.speaker_model.network import (
    EMBEDDING_SIZE,
    SpeakerNetwork,
    compute_spectrogram,
    create_mel_filterbank,
)

FREQUENCY_WARPS = (0.8, 0.9, 1.0, 1.1, 1.2)  # each warp of a speaker is a class of its own
NOISE_SPEEDS = (0.45, 0.7, 1.0, 1.4)
TONE_STREAM_COUNT = 30
CROP_FRAMES = 100
WHITE_NOISE_CROP_COUNT = 200
# Crops per batch
SINGLE_COUNT = 56
OVERLAP_COUNT = 12
NOISE_COUNT = 8
EVENT_COUNT = 10  # of the single-speaker crops, those with a noise clip in the background
BATCH_SIZE = SINGLE_COUNT + OVERLAP_COUNT + NOISE_COUNT

LEARNING_RATE = 6e-3
WEIGHT_DECAY = 0.1
COSINE_MARGIN = 0.15
COSINE_SCALE = 20.0
DETECTION_LOSS_WEIGHT = 4.0
LOG_INTERVAL_STEPS = 250


class BatchSampler:
    """Samples crops of one speaker, then of two at once, then of noise."""

    def __init__(self, speech_streams: Sequence[Tensor], noise_streams: Sequence[Tensor]) -> None:
        noise_streams = [
            *(change_speed(stream, speed) for stream in noise_streams for speed in NOISE_SPEEDS),
            *synthesize_tones(TONE_STREAM_COUNT, 4 * SAMPLE_RATE),
        ]
        self.class_count = len(speech_streams) * len(FREQUENCY_WARPS)
        self._speech, self._noises = CropSampler(speech_streams), CropSampler(noise_streams)
        self._filterbanks = torch.stack([create_mel_filterbank(warp) for warp in FREQUENCY_WARPS])
        white_noise = compute_spectrogram(torch.randn((WHITE_NOISE_CROP_COUNT + 1) * SAMPLE_RATE))
        white_power = white_noise.abs() ** 2 @ create_mel_filterbank()
        self._white_power = white_power.unfold(0, CROP_FRAMES, CROP_FRAMES).mT.contiguous()

    def sample_batch(self) -> tuple[Tensor, Tensor]:
        """Return the crops' mel power, and the classes of the single-speaker crops."""
        speech_count = SINGLE_COUNT + OVERLAP_COUNT
        speaker_weights = self._speech.frame_counts.float()
        speakers = speaker_weights.multinomial(speech_count + OVERLAP_COUNT, replacement=True)
        speech = self._speech.sample_crops(speakers, CROP_FRAMES)
        speech[SINGLE_COUNT:speech_count] += speech[speech_count:]
        noise_indices = torch.randint(len(self._noises.frame_counts), (NOISE_COUNT + EVENT_COUNT,))
        noises = self._noises.sample_crops(noise_indices, CROP_FRAMES)
        warps = torch.randint(len(FREQUENCY_WARPS), (BATCH_SIZE + EVENT_COUNT,))
        squares = torch.view_as_real(torch.cat([speech[:speech_count], noises])).square_()
        power = (squares[..., 0] + squares[..., 1]) @ self._filterbanks[warps]
        white_power = self._white_power[torch.randint(len(self._white_power), (BATCH_SIZE,))]
        classes = speakers[:SINGLE_COUNT] * len(FREQUENCY_WARPS) + warps[:SINGLE_COUNT]
        return simulate_channel(power[:BATCH_SIZE], power[BATCH_SIZE:], white_power), classes


def fit_network(sampler: BatchSampler, step_count: int) -> SpeakerNetwork:
    network = SpeakerNetwork()
    class_centers = nn.Parameter(0.1 * torch.randn(sampler.class_count, EMBEDDING_SIZE))
    parameters = [*network.parameters(), class_centers]
    optimizer = torch.optim.AdamW(parameters, weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, LEARNING_RATE, total_steps=step_count, pct_start=0.1, anneal_strategy="linear"
    )
    overlap_and_noise_targets = torch.tensor([[0.0, 0], [1, 0], [0, 1]]).repeat_interleave(
        torch.tensor([SINGLE_COUNT, OVERLAP_COUNT, NOISE_COUNT]), dim=0
    )
    for step in range(step_count):
        power, classes = sampler.sample_batch()
        outputs = network(power)
        embeddings = functional.normalize(outputs[:SINGLE_COUNT, :EMBEDDING_SIZE])
        cosines = embeddings @ functional.normalize(class_centers).T
        margin = COSINE_MARGIN * min(2 * step / step_count, 1)
        cosines = cosines - margin * functional.one_hot(classes, sampler.class_count)
        speaker_loss = functional.cross_entropy(COSINE_SCALE * cosines, classes)
        detection_loss = functional.binary_cross_entropy_with_logits(
            outputs[:, EMBEDDING_SIZE:], overlap_and_noise_targets
        )
        optimizer.zero_grad()
        (speaker_loss + DETECTION_LOSS_WEIGHT * detection_loss).backward()
        optimizer.step()
        schedule.step()
        if step % LOG_INTERVAL_STEPS == 0:
            click.echo(f"step {step}: speaker {speaker_loss:.3f}, detection {detection_loss:.3f}")
    return network.eval()
