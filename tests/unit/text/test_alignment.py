import pytest

from interp_scorer.text.alignment import compute_coverage, compute_similarities, encode_text
from interp_scorer.text.normalization import normalize_text
from tests.fake_text_model import create_fake_encoder

ENCODER = create_fake_encoder()


def encode_sentence(sentence):
    return encode_text(normalize_text(sentence), ENCODER)


def test_exact_match_channel_compares_stems_and_numeric_values():
    similarities = compute_similarities(
        encode_sentence("hired 20%"), encode_sentence("a fifth hiring workers")
    )
    assert similarities[..., 0].tolist() == [[0, 1, 0], [1, 0, 0]]


def test_coverage_weights_content_words_above_function_words():
    reference = encode_sentence("the factory")
    similarities = compute_similarities(reference, encode_sentence("factory"))
    assert compute_coverage(reference, similarities)[0] == pytest.approx(1 / 1.15)


def test_phrase_ranges_index_phrase_embeddings():
    text = encode_sentence("prices rose sharply")
    assert len(text.phrase_ranges) == len(text.phrase_embeddings) == 6
    embedding = text.phrase_embeddings[text.phrase_ranges.index(range(1, 2))]
    assert embedding == pytest.approx(text.embeddings.contextual[1], abs=1e-6)
