"""Train an indicator's ensemble: one network per cross-validation fold."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from torch import nn

from interp_scorer.data.arrays import Float64Array, IntArray
from interp_scorer.indicators.ensemble import NetworkEnsemble
from interp_scorer.indicators.network import INPUTS_KEY
from interp_scorer.indicators.network_input import NetworkInput, get_input_shape
from interp_scorer.training.config import TrainingConfig
from interp_scorer.training.loop import SequenceDataset, predict_in_batches, train_epoch
from interp_scorer.training.network import AttentionScorer, collate_inputs

MAX_STANDARDIZATION_EXAMPLES = 1000
PREDICTION_BATCH_SIZE = 64
WARMUP_FRACTION = 0.15
PROJECTION_PREFIX = f"{INPUTS_KEY}."  # of the parameters that train at `projection_learning_rate`


def cross_train_ensemble(
    examples: Sequence[NetworkInput],
    targets: Float64Array,
    folds: IntArray,
    config: TrainingConfig,
    initial_ensemble: NetworkEnsemble | None = None,
) -> tuple[NetworkEnsemble, Float64Array]:
    """Train one network per fold on the other folds.

    Returns the ensemble and each example's out-of-fold prediction. `targets` are normalized scores;
    an example whose target is NaN is predicted but not trained on. `folds` holds each example's
    fold index. With `initial_ensemble`, each network is initialized from one of its members.
    """
    networks, out_of_fold_predictions = [], np.zeros(len(examples))
    for fold in np.unique(folds).tolist():
        training_indices = np.flatnonzero((folds != fold) & ~np.isnan(targets))
        validation_indices = np.flatnonzero(folds == fold)
        training_examples = [examples[index] for index in training_indices.tolist()]
        validation_examples = [examples[index] for index in validation_indices.tolist()]
        torch.manual_seed(1000 * config.seed + fold)
        if initial_ensemble is None:
            network = create_network(training_examples)
        else:
            members = initial_ensemble.members
            network = AttentionScorer.from_weights(
                initial_ensemble.shape, members[fold % len(members)]
            )
        networks.append(
            train_network(network, training_examples, targets[training_indices], config)
        )
        out_of_fold_predictions[validation_indices] = predict_normalized_scores(
            network, validation_examples
        )
    ensemble = NetworkEnsemble(networks[0].shape, [network.to_weights() for network in networks])
    return ensemble, out_of_fold_predictions


def create_network(examples: Sequence[NetworkInput]) -> AttentionScorer:
    """Return an untrained network whose inputs are standardized on a sample of `examples`."""
    network = AttentionScorer(get_input_shape(examples[0]))
    stride = math.ceil(len(examples) / MAX_STANDARDIZATION_EXAMPLES)
    network.fit_standardization(examples[::stride])
    return network


def train_network[Network: nn.Module](
    network: Network,
    examples: Sequence[NetworkInput],
    targets: Float64Array,
    config: TrainingConfig,
) -> Network:
    """Train `network` in place with AdamW and a one-cycle schedule. The caller seeds torch.

    Returns `network`, on the CPU and in evaluation mode.
    """
    device = torch.device(config.device)
    projection_parameters: list[nn.Parameter] = []
    other_parameters: list[nn.Parameter] = []
    for name, parameter in network.to(device).named_parameters():
        group = projection_parameters if name.startswith(PROJECTION_PREFIX) else other_parameters
        group.append(parameter)
    optimizer = torch.optim.AdamW(
        [{"params": other_parameters}, {"params": projection_parameters}],
        weight_decay=config.weight_decay,
        fused=True,
    )
    scheduler = torch.optim.lr_scheduler.OneCycleLR(
        optimizer,
        max_lr=[config.learning_rate, config.projection_learning_rate],
        total_steps=config.epochs * math.ceil(len(examples) / config.batch_size),
        pct_start=WARMUP_FRACTION,
    )
    dataset = _create_dataset(examples, device)
    target_tensor = torch.tensor(targets, dtype=torch.float32, device=device)
    for _ in range(config.epochs):
        train_epoch(network, optimizer, dataset, target_tensor, config.batch_size, scheduler.step)
    return network.cpu().eval()


def predict_normalized_scores(network: nn.Module, examples: Sequence[NetworkInput]) -> Float64Array:
    """Return one normalized score per example, from a `network` that is on the CPU."""
    dataset = _create_dataset(examples, torch.device("cpu"))
    return predict_in_batches(network, dataset, PREDICTION_BATCH_SIZE)


def _create_dataset(
    examples: Sequence[NetworkInput], device: torch.device
) -> SequenceDataset[NetworkInput]:
    lengths = [len(example["response"].scalar_features) for example in examples]
    return SequenceDataset(examples, lengths, partial(collate_inputs, device=device))
