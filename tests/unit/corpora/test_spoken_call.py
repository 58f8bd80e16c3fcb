import pytest

from corpora import spoken_call
from tests.corpus_fixtures import write_spoken_call_corpus
from tests.helpers import read_csv, run_command


@pytest.fixture
def corpus_directory(tmp_path):
    return write_spoken_call_corpus(tmp_path / "corpus")


def test_references_are_capped_at_item_sheet_limit(corpus_directory):
    items, _ = spoken_call.read_corpus(corpus_directory)
    assert [len(item.references) for item in items.values()] == [20, 20]


def test_annotations_are_removed_and_labels_become_marks(corpus_directory):
    _, answers = spoken_call.read_corpus(corpus_directory)
    assert list(answers["transcript"][:3]) == ["a pen please", "i wants pen", ""]
    assert list(answers["mark"][:3]) == [2, 1.5, 0.5]


def test_splits_have_no_prompt_in_common(corpus_directory, tmp_path):
    assert run_command(spoken_call.main, corpus_directory, tmp_path).exit_code == 0
    dev, test = (set(read_csv(tmp_path / f"{name}.csv")["item"]) for name in spoken_call.SPLITS)
    assert dev and test
    assert dev.isdisjoint(test)
