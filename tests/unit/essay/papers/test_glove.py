import pytest

from interp_scorer.errors import InputError
from interp_scorer.essay.papers.glove import get_vector_size, load_glove


def test_quotes_and_null_are_read_as_words(tmp_path):
    path = tmp_path / "glove.txt"
    path.write_text('" 1 2\nnull 3 4\n')
    glove = load_glove(str(path))
    assert {word: list(vector) for word, vector in glove.items()} == {'"': [1, 2], "null": [3, 4]}
    assert get_vector_size(glove) == 2


def test_unset_path_error_names_parameter():
    with pytest.raises(InputError, match="`glove`"):
        load_glove("")


@pytest.mark.parametrize("contents", ["", "word\n", "not a vector\n"])
def test_malformed_file_raises_input_error(tmp_path, contents):
    path = tmp_path / "glove.txt"
    path.write_text(contents)
    with pytest.raises(InputError, match="Cannot read GloVe vectors"):
        load_glove(str(path))
