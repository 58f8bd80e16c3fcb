"""The torch backend of the indicators' network, and its parity with the NumPy backend."""

import numpy as np
import pytest
import torch

from interp_scorer.data.responses import Response
from interp_scorer.indicators.extractor import TEXT_INDICATORS
from interp_scorer.indicators.network_input import FeatureSequence
from interp_scorer.training.config import TrainingConfig
from interp_scorer.training.ensemble import cross_train_ensemble, predict_normalized_scores
from interp_scorer.training.network import AttentionScorer, collate_inputs


@pytest.fixture(scope="module")
def order_task():
    """Examples whose target is 1 if symbol 0 precedes symbol 1. A bag of words cannot learn it."""
    generator = np.random.default_rng(0)
    permutations = [generator.permutation(generator.integers(3, 7)) for _ in range(300)]
    examples = [
        {"response": FeatureSequence.from_embeddings(np.eye(6, dtype=np.float32)[symbols])}
        for symbols in permutations
    ]
    positions = [symbols.argsort() for symbols in permutations]
    return examples, np.array([position[0] < position[1] for position in positions], float)


@pytest.fixture(scope="module")
def training_result(order_task):
    config = TrainingConfig(epochs=30, learning_rate=0.01)
    return cross_train_ensemble(*order_task, np.arange(300) % 2, config)


@pytest.fixture(scope="module")
def segments(scorer, practice):
    """The first segment of eight practice answers of different lengths."""
    responses = [
        Response(row.candidate, practice.items[row.item], transcript=row.transcript)
        for row in practice.split("dev")[:8].itertuples()
    ]
    return [scorer.extract_training_features(response)[0].segments[0] for response in responses]


def test_network_learns_word_order(order_task, training_result):
    (_, targets), (_, out_of_fold_predictions) = order_task, training_result
    assert np.corrcoef(out_of_fold_predictions, targets)[0, 1] > 0.9


def test_padding_does_not_change_predictions(order_task, training_result):
    examples, ensemble = order_task[0][:10], training_result[0]
    network = AttentionScorer.from_weights(ensemble.shape, ensemble.members[0])
    unpadded = [predict_normalized_scores(network, [example])[0] for example in examples]
    np.testing.assert_allclose(predict_normalized_scores(network, examples), unpadded, atol=1e-5)


@pytest.mark.parametrize("indicator_name", TEXT_INDICATORS)
def test_numpy_and_torch_backends_agree(scorer, segments, indicator_name):
    ensemble = scorer.model.ensembles[indicator_name]
    examples = [segment.network_inputs[indicator_name] for segment in segments]
    networks = [AttentionScorer.from_weights(ensemble.shape, member) for member in ensemble.members]
    with torch.no_grad():
        expected = np.stack([network(collate_inputs(examples)).numpy() for network in networks], 1)
    actual = [ensemble.predict_members(example).normalized_score for example in examples]
    np.testing.assert_allclose(actual, expected, atol=1e-5)


def test_weights_round_trip_under_stored_names(scorer):
    ensemble = scorer.model.ensembles["keywords"]
    network = AttentionScorer.from_weights(ensemble.shape, ensemble.members[0])
    np.testing.assert_equal(network.to_weights(), ensemble.members[0])


def test_forward_pass_creates_no_tensor_on_other_device(scorer, segments):
    ensemble = scorer.model.ensembles["content"]
    network = AttentionScorer.from_weights(ensemble.shape, ensemble.members[0]).to("meta")
    examples = [segment.network_inputs["content"] for segment in segments[:3]]
    assert network(collate_inputs(examples, torch.device("meta"))).shape == (3,)
