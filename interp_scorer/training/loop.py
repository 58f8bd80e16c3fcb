"""The training epoch, length bucketing and batched prediction that every torch network shares."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from interp_scorer.data.arrays import Float64Array
from interp_scorer.inference.devices import check_device

MAX_GRADIENT_NORM = 1.0
LOG_LENGTH_NOISE_STD = 0.25


@dataclass(frozen=True)
class SequenceDataset[Example]:
    """Examples of varying length. `collate` turns a list of them into a network's argument."""

    examples: Sequence[Example]
    lengths: Sequence[int]
    collate: Callable[[list[Example]], Any] = list

    def collate_batch(self, indices: Iterable[int]) -> Any:
        return self.collate([self.examples[index] for index in indices])


def check_training_device(name: str) -> None:
    """Raise `InputError` unless torch can use the device `name`. Its CPU build has no GPUs."""
    check_device(name, torch.cuda.device_count)


def sample_batches(lengths: Sequence[int], batch_size: int) -> list[list[int]]:
    """Return one epoch's batches of example indices, in random order.

    Examples are bucketed by log length plus noise, so that a batch needs little padding and still
    differs between epochs. Draws from torch's global generator.
    """
    noisy_lengths = torch.tensor(lengths).log() + LOG_LENGTH_NOISE_STD * torch.randn(len(lengths))
    batches = noisy_lengths.argsort().split(batch_size)
    return [batches[index].tolist() for index in torch.randperm(len(batches))]


def batch_by_length(lengths: Sequence[int], batch_size: int) -> list[list[int]]:
    """Return batches of example indices, in a stable order of ascending length."""
    sorted_indices = sorted(range(len(lengths)), key=lengths.__getitem__)
    return [list(batch) for batch in batched(sorted_indices, batch_size, strict=False)]


def train_epoch(
    network: nn.Module,
    optimizer: torch.optim.Optimizer,
    dataset: SequenceDataset[Any],
    targets: Tensor,
    batch_size: int,
    after_step: Callable[[], object],
) -> None:
    """Take one optimizer step on the mean squared error of each batch of `dataset`.

    `targets` has one value per example, on the network's device. `after_step` is called after each
    step, to advance a learning rate scheduler or a moving average of the weights.
    """
    network.train()
    for indices in sample_batches(dataset.lengths, batch_size):
        optimizer.zero_grad()
        predictions = network(dataset.collate_batch(indices))
        nn.functional.mse_loss(predictions, targets[indices]).backward()
        nn.utils.clip_grad_norm_(network.parameters(), MAX_GRADIENT_NORM)
        optimizer.step()
        after_step()


@torch.no_grad()
def predict_in_batches(
    network: nn.Module, dataset: SequenceDataset[Any], batch_size: int
) -> Float64Array:
    """Return the network's output for each example, in the order of `dataset`.

    Leaves `network` in evaluation mode.
    """
    network.eval()
    predictions = np.zeros(len(dataset.examples))
    for indices in batch_by_length(dataset.lengths, batch_size):
        predictions[indices] = network(dataset.collate_batch(indices)).cpu().numpy()
    return predictions
