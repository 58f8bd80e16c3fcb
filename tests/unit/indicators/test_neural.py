import pytest

from interp_scorer.indicators.features import ResponseFeatures
from interp_scorer.indicators.neural import NeuralIndicator
from tests.fake_features import (
    FACTORY_REFERENCE,
    PASSAGE_ITEM,
    PASSAGE_SENTENCES,
    extract_fake_features,
)


def test_verbatim_reference_gets_full_score(ensembles):
    indicator = NeuralIndicator("content", ensembles["content"])
    assert indicator.predict(extract_fake_features(FACTORY_REFERENCE)).score == 1


def test_response_without_segments_scores_zero(ensembles):
    assert NeuralIndicator("content", ensembles["content"]).predict(ResponseFeatures([])).score == 0


@pytest.mark.parametrize(("penalizes_omissions", "expected"), [(True, 0.4), (False, 1)])
def test_unanswered_segments_count_only_if_penalized(ensembles, penalizes_omissions, expected):
    features = extract_fake_features(" ".join(PASSAGE_SENTENCES[:2]), PASSAGE_ITEM)
    output = NeuralIndicator("content", ensembles["content"], penalizes_omissions).predict(features)
    assert output.score == pytest.approx(expected, abs=0.05)
    assert len(output.network_outputs) == len(output.segment_scores) == len(features.segments)
