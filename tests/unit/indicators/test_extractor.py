import numpy as np
import pytest

from interp_scorer.errors import ModelError
from interp_scorer.indicators.extractor import TEXT_INDICATORS, load_feature_extractor
from interp_scorer.indicators.network_input import get_input_shape
from tests.fake_features import (
    FACTORY_REFERENCE,
    PASSAGE_ITEM,
    PASSAGE_SENTENCES,
    extract_fake_features,
)


def test_network_inputs_have_shapes_of_default_model(ensembles):
    [segment] = extract_fake_features(FACTORY_REFERENCE).segments
    assert tuple(segment.network_inputs) == TEXT_INDICATORS
    for name, network_input in segment.network_inputs.items():
        assert get_input_shape(network_input) == ensembles[name].shape


@pytest.mark.parametrize("transcript", [FACTORY_REFERENCE, "the", "50 or 500, not 5"])
def test_all_features_are_finite_float32(transcript):
    [segment] = extract_fake_features(transcript).segments
    for network_input in segment.network_inputs.values():
        for sequence in network_input.values():
            assert len(sequence.embeddings) == len(sequence.scalar_features) > 0
            assert all(array.dtype == np.float32 and np.isfinite(array).all() for array in sequence)


def test_expected_rows_are_key_points_for_keywords_and_reference_tokens_for_content():
    [segment] = extract_fake_features("They hire workers").segments
    assert len(segment.network_inputs["keywords"]["expected"].embeddings) == 4
    assert len(segment.network_inputs["content"]["expected"].embeddings) == 8
    assert (segment.item_fraction, segment.response_fraction) == (1, 1)


def test_unanswered_segments_of_passage_are_omitted():
    segments = extract_fake_features(" ".join(PASSAGE_SENTENCES[:2]), PASSAGE_ITEM).segments
    assert sum(segment.item_fraction for segment in segments) == pytest.approx(0.4, abs=0.05)
    assert sum(segment.response_fraction for segment in segments) == pytest.approx(1)


def test_half_precision_copy_does_not_duplicate_shared_embeddings():
    [segment] = extract_fake_features(FACTORY_REFERENCE).to_half_precision().segments
    keywords, content = (segment.network_inputs[name]["response"] for name in TEXT_INDICATORS[:2])
    assert keywords.embeddings is content.embeddings
    assert (content.embeddings.dtype, content.scalar_features.dtype) == (np.float16, np.float32)


def test_invalid_tagger_is_rejected_before_pretrained_models_load(tmp_path):
    with pytest.raises(ModelError, match="`tagger`"):
        load_feature_extractor(str(tmp_path), str(tmp_path), {}, tagger="tagger.pt")
