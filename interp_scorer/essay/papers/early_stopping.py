"""Train a network with weight averaging, and stop early on validation correlation."""

import copy
from itertools import count
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.optim.swa_utils import get_ema_multi_avg_fn

from interp_scorer.data.arrays import BoolArray, Float64Array
from interp_scorer.essay.preprocessing import select_by_mask
from interp_scorer.evaluation.agreement import compute_pearson
from interp_scorer.training.loop import SequenceDataset, predict_in_batches, train_epoch

TRAINING_BATCH_SIZE = 16
PREDICTION_BATCH_SIZE = 32
MAX_EPOCHS_WITHOUT_IMPROVEMENT = 6  # the patience
AVERAGING_WINDOW_EPOCHS = 2


class HoldoutValidation:
    """Base class of the methods that hold out essays, to stop training and to fit the scaling."""

    def get_validation_size(self, essay_count: int) -> int:
        return essay_count // 5


def train_with_early_stopping(
    network: nn.Module,
    optimizer: torch.optim.Optimizer,
    dataset: SequenceDataset[Any],
    targets: Float64Array,
    validation_mask: BoolArray,
    max_epochs: int,
) -> Float64Array:
    """Train on the examples outside `validation_mask`, and leave `network` with its best weights.

    The weights that are validated and restored are an exponential moving average, which reduces the
    noise of small batches. Returns their predictions, with NaN for the training examples.
    """
    training_set = _select_examples(dataset, ~validation_mask)
    validation_set = _select_examples(dataset, validation_mask)
    training_targets = next(network.parameters()).new_tensor(targets[~validation_mask])
    validation_targets = targets[validation_mask]
    average = _WeightAverage(network, len(training_set.examples))

    best_predictions = predict_scores(average.network, validation_set)
    best_correlation = _compute_correlation(best_predictions, validation_targets)
    best_state, best_epoch = _copy_state(average.network), 0
    for epoch in range(1, max_epochs + 1):
        train_epoch(
            network, optimizer, training_set, training_targets, TRAINING_BATCH_SIZE, average.update
        )
        predictions = predict_scores(average.network, validation_set)
        correlation = _compute_correlation(predictions, validation_targets)
        if correlation > best_correlation:
            best_predictions, best_correlation = predictions, correlation
            best_state, best_epoch = _copy_state(average.network), epoch
        elif epoch - best_epoch == MAX_EPOCHS_WITHOUT_IMPROVEMENT:
            break

    network.load_state_dict(best_state)
    out_of_sample_predictions = np.full(len(targets), np.nan)
    out_of_sample_predictions[validation_mask] = best_predictions
    return out_of_sample_predictions


def predict_scores(network: nn.Module, dataset: SequenceDataset[Any]) -> Float64Array:
    """Return the normalized score of each essay in `dataset`."""
    return predict_in_batches(network, dataset, PREDICTION_BATCH_SIZE)


class _WeightAverage:
    """Holds in `network` an exponential moving average of the weights of `trained_network`."""

    def __init__(self, trained_network: nn.Module, example_count: int) -> None:
        self.network = copy.deepcopy(trained_network)
        self._averaged_parameters = list(self.network.parameters())
        self._trained_parameters = list(trained_network.parameters())
        max_decay = max(1 - TRAINING_BATCH_SIZE / example_count / AVERAGING_WINDOW_EPOCHS, 0)
        # The decay warms up from 0, so that the initial weights do not bias the average.
        self._decays = (min(max_decay, step / (step + 2)) for step in count())

    def update(self) -> None:
        update_average = get_ema_multi_avg_fn(next(self._decays))
        update_average(self._averaged_parameters, self._trained_parameters, 0)


def _select_examples(dataset: SequenceDataset[Any], mask: BoolArray) -> SequenceDataset[Any]:
    examples = select_by_mask(dataset.examples, mask)
    return SequenceDataset(examples, select_by_mask(dataset.lengths, mask), dataset.collate)


def _compute_correlation(predictions: Float64Array, targets: Float64Array) -> float:
    """Return Pearson's r, or negative infinity if it is undefined, as for constant predictions."""
    return float(np.nan_to_num(compute_pearson(predictions, targets), nan=-np.inf))


def _copy_state(network: nn.Module) -> dict[str, torch.Tensor]:
    return {name: tensor.to("cpu", copy=True) for name, tensor in network.state_dict().items()}
