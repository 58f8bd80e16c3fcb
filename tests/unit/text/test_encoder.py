import numpy as np
import pytest

from interp_scorer.text.encoder import MAX_TOKENS
from tests.fake_text_model import create_fake_encoder


def test_each_word_has_one_unit_vector_regardless_of_subword_count():
    embeddings = create_fake_encoder(width=16).encode_words(["a", "factory", "1.6 billion"])
    assert embeddings.lexical.shape == embeddings.contextual.shape == (3, 16)
    assert embeddings.contextual.dtype == np.float32
    assert np.linalg.norm(embeddings.contextual, axis=1) == pytest.approx(1)
    assert np.linalg.norm(embeddings.sentence) == pytest.approx(1)


def test_truncated_word_has_zero_vector():
    embeddings = create_fake_encoder(width=16).encode_words(["a"] * MAX_TOKENS)
    assert embeddings.lexical[0].any()
    assert not embeddings.lexical[-1].any()
