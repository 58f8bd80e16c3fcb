import pytest

from corpora import mqm
from interp_scorer.training.examples import read_examples
from tests.corpus_fixtures import write_mqm_corpus
from tests.helpers import run_command


@pytest.fixture(scope="module")
def corpus_directory(tmp_path_factory, short_answers, practice):
    return write_mqm_corpus(tmp_path_factory.mktemp("mqm"), short_answers, practice.items)


def test_excludes_human_translations_and_low_quality_references(corpus_directory):
    items, table = mqm.read_dataset(corpus_directory, "wmt21_ted")
    assert {len(item.references) for item in items.values()} == {1}
    assert "ref-B" not in set(table["candidate"])
    assert table["mark"].between(0, 25).all()


def test_span_penalties_are_summed_and_averaged_over_raters(corpus_directory):
    _, table = mqm.read_dataset(corpus_directory, "wmt23_spans")
    [row] = table.itertuples()
    assert (row.transcript, row.mark) == ("It is snowing", pytest.approx(25 - (5.1 + 1) / 2))


def test_command_writes_valid_marked_table(corpus_directory, tmp_path):
    assert run_command(mqm.main, corpus_directory, tmp_path).exit_code == 0
    assert len(read_examples(tmp_path / "wmt22_general.csv", None, mqm.RUBRIC)) == 45
