from interp_scorer.indicators.grammar import (
    FUNCTION_WORDS,
    TAGS,
    build_grammar_input,
    decode_tags,
)
from interp_scorer.text.normalization import normalize_text
from tests.fake_features import tag_words
from tests.fake_text_model import create_fake_nli_model


def build_input(text):
    return build_grammar_input(normalize_text(text), tag_words, create_fake_nli_model(width=4))


def test_tags_are_decoded_per_treebank_token_and_unlisted_tag_is_unknown():
    assert decode_tags(build_input("the factory's boss etc")) == ["DT", "NN", "POS", "NN", "X"]


def test_only_function_words_have_word_column():
    embeddings = build_input("the factory")["response"].embeddings
    word_columns = embeddings[:, len(TAGS) : len(TAGS) + len(FUNCTION_WORDS)]
    assert word_columns.sum(1).tolist() == [1, 0]
    assert word_columns[0].argmax() == FUNCTION_WORDS.index("the")
