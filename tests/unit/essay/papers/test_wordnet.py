import shutil

import pytest

from interp_scorer.errors import InputError
from interp_scorer.essay.papers.wordnet import load_wordnet


def list_hypernym_lemmas(wordnet, lemma, part_of_speech):
    path = wordnet.get_hypernym_path(wordnet.get_first_synset(lemma, part_of_speech))
    return [synset.lemma_names()[0] for synset in path]


@pytest.mark.parametrize(
    ("word", "part_of_speech", "expected"),
    [
        ("cars", "n", "car"),
        ("children", "n", "child"),
        ("things", "n", "thing"),
        ("rooves", "n", "rooves"),
        ("hoped", "v", "hope"),
        ("built", "v", "build"),
        ("unlisted", "v", "unlisted"),
        ("cars", "", "cars"),
    ],
)
def test_lemmatize(wordnet, word, part_of_speech, expected):
    assert wordnet.lemmatize(word, part_of_speech) == expected


def test_senses_exclude_those_of_base_forms(wordnet):
    assert [wordnet.count_senses(word, "n") for word in ("thing", "things", "cars")] == [2, 1, 0]
    assert wordnet.get_first_synset("cars", "n") is None


def test_hypernym_path_follows_first_listed_hypernym(wordnet):
    assert list_hypernym_lemmas(wordnet, "camper", "n") == ["camper", "vehicle", "entity"]
    assert list_hypernym_lemmas(wordnet, "houseboat", "n") == ["houseboat", "entity"]


def test_hypernym_path_terminates_on_cycle(wordnet):
    assert list_hypernym_lemmas(wordnet, "inhibit", "v") == ["inhibit", "restrain"]


def test_related_synsets_include_hypernyms_hyponyms_and_antonyms(wordnet):
    for noun, expected in {
        "car": {"car", "vehicle", "taxi"},
        "child": {"child", "entity", "adult"},
    }.items():
        assert {synset.lemma_names()[0] for synset in wordnet.get_related_synsets(noun)} == expected


def test_wu_palmer_similarity(wordnet):
    car, idea = wordnet.get_first_synset("car", "n"), wordnet.get_first_synset("idea", "n")
    assert wordnet.compute_wu_palmer_similarity(car, idea) == 2 * 1 / (3 + 2)


def test_lexicographer_file_is_named_without_lexnames_file(wordnet):
    assert wordnet.get_first_synset("build", "v").lexname() == "verb.creation"


def test_unset_directory_error_names_parameter():
    with pytest.raises(InputError, match="`wordnet`"):
        load_wordnet("")


@pytest.mark.parametrize("subdirectory", ["", "missing"])
def test_directory_without_database_raises_input_error(tmp_path, subdirectory):
    with pytest.raises(InputError, match="Cannot read WordNet"):
        load_wordnet(str(tmp_path / subdirectory))


def test_truncated_index_raises_input_error(wordnet_directory, tmp_path):
    directory = shutil.copytree(wordnet_directory, tmp_path / "wordnet")
    (directory / "index.noun").write_text("car n 1")
    with pytest.raises(InputError, match="Cannot read WordNet"):
        load_wordnet(str(directory))


def test_group_writable_database_is_read(wordnet_directory, tmp_path):
    directory = shutil.copytree(wordnet_directory, tmp_path / "wordnet")
    for path in (directory, *directory.iterdir()):
        path.chmod(path.stat().st_mode | 0o020)
    wordnet = load_wordnet(str(directory))
    assert list_hypernym_lemmas(wordnet, "camper", "n") == ["camper", "vehicle", "entity"]
