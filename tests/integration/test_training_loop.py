"""The shared torch training loop, ensemble training and early stopping."""

import numpy as np
import pytest
import torch

from interp_scorer.essay.papers.early_stopping import train_with_early_stopping
from interp_scorer.evaluation.agreement import compute_pearson
from interp_scorer.indicators.network_input import FeatureSequence
from interp_scorer.training.config import TrainingConfig
from interp_scorer.training.ensemble import cross_train_ensemble
from interp_scorer.training.loop import (
    SequenceDataset,
    batch_by_length,
    predict_in_batches,
    sample_batches,
    train_epoch,
)


class RectifiedLine(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.slope = torch.nn.Parameter(torch.tensor(2.0))

    def forward(self, batch):
        return (self.slope * torch.tensor(batch)).relu()


@pytest.fixture(scope="module")
def task():
    """Examples, their targets (every tenth is NaN) and their folds."""
    generator = np.random.default_rng(0)
    sequences = [generator.random((length, 4), np.float32) for length in [3, 5, 8, 13] * 10]
    examples = [{"response": FeatureSequence(rows[:, :3], rows[:, 3:])} for rows in sequences]
    targets = generator.random(40)
    targets[::10] = np.nan
    return examples, targets, np.arange(40) % 3


def test_sampled_batches_cover_each_example_once_and_group_similar_lengths():
    lengths = [2, 2000] * 16 + [2000]
    torch.manual_seed(0)
    batches = sample_batches(lengths, 4)
    assert sorted(index for batch in batches for index in batch) == list(range(33))
    assert all(len({lengths[index] for index in batch}) == 1 for batch in batches)
    assert sample_batches(lengths, 4) != batches


def test_prediction_batches_are_stably_sorted_by_length():
    assert batch_by_length([5, 1, 5, 1, 3], 2) == [[1, 3], [4, 0], [2]]


def test_predictions_are_in_dataset_order():
    dataset = SequenceDataset([1.0, 2.0, 3.0], lengths=[9, 1, 5])
    assert list(predict_in_batches(RectifiedLine(), dataset, 2)) == [2, 4, 6]


def test_epoch_calls_after_step_once_per_batch_and_reduces_error():
    network, slopes = RectifiedLine(), []
    optimizer = torch.optim.SGD(network.parameters(), 0.1)
    dataset = SequenceDataset([1.0] * 5, lengths=[1] * 5)
    train_epoch(
        network, optimizer, dataset, torch.ones(5), 2, lambda: slopes.append(network.slope.item())
    )
    assert slopes == pytest.approx([1.9, 1.8, 1.7])  # the gradient is clipped to a norm of 1


def test_ensemble_is_reproducible_for_a_seed_and_predicts_unlabeled_examples(task):
    ensemble, predictions = cross_train_ensemble(*task, TrainingConfig(epochs=1))
    assert len(ensemble.members) == 3
    assert ((predictions > 0) & (predictions < 1)).all()
    assert (cross_train_ensemble(*task, TrainingConfig(epochs=1))[1] == predictions).all()
    assert (cross_train_ensemble(*task, TrainingConfig(epochs=1, seed=1))[1] != predictions).any()


def test_ensemble_training_starts_from_initial_ensemble(task):
    ensemble, expected = cross_train_ensemble(*task, TrainingConfig(epochs=1))
    frozen_config = TrainingConfig(epochs=1, learning_rate=0, projection_learning_rate=0, seed=1)
    _, predictions = cross_train_ensemble(*task, frozen_config, ensemble)
    np.testing.assert_allclose(predictions, expected, atol=1e-6)


def test_early_stopping_restores_best_weights_after_divergence():
    network, targets = RectifiedLine(), np.linspace(0.1, 1, 20)
    dataset, validation_mask = SequenceDataset(targets.tolist(), [1] * 20), np.arange(20) % 4 == 0
    divergent_optimizer = torch.optim.SGD(network.parameters(), 100)
    predictions = train_with_early_stopping(
        network, divergent_optimizer, dataset, targets, validation_mask, 3
    )
    assert compute_pearson(predictions[validation_mask], targets[validation_mask]) > 0.99
    assert np.isnan(predictions[~validation_mask]).all()
    assert network.slope > 0
