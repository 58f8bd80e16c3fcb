from tests.fake_features import FACTORY_REFERENCE, extract_fake_features

INVERSION_RATE_COLUMN, EXTRA_NEGATION_COLUMN = -1, -3  # of the `overall` input
REFERENCE_BIGRAM_COLUMN = -1  # of the `response` input


def get_scalar_features(transcript, input_name):
    [segment] = extract_fake_features(transcript).segments
    return segment.network_inputs["content"][input_name].scalar_features


def test_reordered_content_words_raise_inversion_rate():
    reordered = "500 workers will hire the factory"
    assert get_scalar_features(FACTORY_REFERENCE, "overall")[0, INVERSION_RATE_COLUMN] == 0
    assert get_scalar_features(reordered, "overall")[0, INVERSION_RATE_COLUMN] > 0.5


def test_negation_absent_from_references_is_flagged():
    negated = "The factory will not hire 500 workers next year."
    assert get_scalar_features(FACTORY_REFERENCE, "overall")[0, EXTRA_NEGATION_COLUMN] == 0
    assert get_scalar_features(negated, "overall")[0, EXTRA_NEGATION_COLUMN] == 1


def test_tokens_that_end_reference_bigram_are_flagged():
    features = get_scalar_features("The plant will hire", "response")
    assert features[:, REFERENCE_BIGRAM_COLUMN].tolist() == [1, 0, 0, 1]
