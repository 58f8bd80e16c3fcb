import numpy as np
import pytest

from interp_scorer.indicators.ensemble import NetworkEnsemble
from interp_scorer.indicators.network_input import FeatureSequence
from tests.fake_features import extract_fake_features


@pytest.fixture(scope="module")
def network_inputs():
    return extract_fake_features("The plant hires workers").segments[0].network_inputs


@pytest.mark.parametrize(("name", "credit_count"), [("keywords", 4), ("grammar", 0)])
def test_output_has_row_per_member(ensembles, network_inputs, name, credit_count):
    output = ensembles[name].predict_members(network_inputs[name])
    member_count = len(ensembles[name].members)
    assert output.normalized_score.shape == (member_count,)
    assert output.attention.shape == (member_count, 4)
    assert output.credits.shape == (member_count, credit_count)
    np.testing.assert_allclose(output.attention.sum(1), 1, atol=1e-5)


def test_member_output_is_independent_of_other_members(ensembles, network_inputs):
    ensemble, network_input = ensembles["content"], network_inputs["content"]
    single = NetworkEnsemble(ensemble.shape, [ensemble.members[2]])
    assert single.predict_members(network_input).normalized_score[0] == pytest.approx(
        ensemble.predict_members(network_input).normalized_score[2], abs=1e-6
    )


def test_appended_columns_are_ignored(ensembles, network_inputs):
    ensemble, network_input = ensembles["content"], network_inputs["content"]
    widened = {
        name: FeatureSequence(
            *(np.pad(array, ((0, 0), (0, 2)), constant_values=9) for array in sequence)
        )
        for name, sequence in network_input.items()
    }
    np.testing.assert_array_equal(
        ensemble.predict_members(widened).normalized_score,
        ensemble.predict_members(network_input).normalized_score,
    )
