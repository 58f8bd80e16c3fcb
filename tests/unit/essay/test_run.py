from dataclasses import replace

import pytest

from interp_scorer.errors import InputError
from interp_scorer.essay.rubrics import create_essay_rubric
from interp_scorer.essay.run import (
    EssayRunRecord,
    ScoredEssay,
    build_tables,
    check_run_directory,
    create_signature,
    read_run_record,
    write_run,
)
from interp_scorer.essay.table import Essay
from tests.helpers import read_csv

RECORD = EssayRunRecord(
    create_signature("1.0", "ensemble", "abc"),
    {"A garden": create_essay_rubric(1, 6, 1), "A train": create_essay_rubric(0, 10, 0.5)},
    [
        ScoredEssay("1", "First", 1, 7.3, ("repeated", "off_topic")),
        ScoredEssay("2", "Second", None, None, ("unknown_prompt",)),
    ],
    frozenset([5, 7]),
)


@pytest.fixture
def run_directory(tmp_path):
    write_run(tmp_path, RECORD, build_tables(RECORD, [{"words": 1.0}, {}]))
    return tmp_path


def create_essays(texts_by_id):
    return [Essay(essay_id, text, "", None) for essay_id, text in texts_by_id.items()]


def test_record_round_trip(run_directory):
    assert read_run_record(run_directory) == RECORD


def test_scores_are_rounded_to_the_step_of_their_prompt(run_directory):
    assert read_csv(run_directory / "scores.csv").to_numpy().tolist() == [
        ["1", "7.5", "7.3", "repeated;off_topic", "2. A train"],
        ["2", "", "", "unknown_prompt", ""],
    ]
    assert list(read_csv(run_directory / "features.csv")) == ["id", "prompt", "words"]


def test_corrected_and_extended_table_may_replace_a_run(run_directory):
    check_run_directory(run_directory, create_essays({"1": "First", "2": "Edited", "3": "New"}))


@pytest.mark.parametrize("texts_by_id", [{"1": "First"}, {"1": "Other", "2": "Another"}])
def test_unrelated_table_may_not_replace_a_run(run_directory, texts_by_id):
    with pytest.raises(InputError, match="scores of other essays"):
        check_run_directory(run_directory, create_essays(texts_by_id))


def test_scores_file_of_another_command_is_not_overwritten(tmp_path):
    (tmp_path / "scores.csv").touch()
    with pytest.raises(InputError, match="would be overwritten"):
        check_run_directory(tmp_path, [])


def test_table_may_not_drop_one_prompt_of_an_id(tmp_path):
    essays = [ScoredEssay("1", f"Essay {index}", index, 3, ()) for index in (0, 1)]
    record = replace(RECORD, essays=essays)
    write_run(tmp_path, record, build_tables(record, [{}, {}]))
    garden, train = Essay("1", "Essay 0", "A garden", None), Essay("1", "Essay 1", "A train", None)
    check_run_directory(tmp_path, [garden, train])
    with pytest.raises(InputError, match="the table lacks: 1"):
        check_run_directory(tmp_path, [garden, garden])


@pytest.mark.parametrize("name", ["scores.csv", "features.csv"])
def test_table_is_kept_only_if_it_was_edited(run_directory, name):
    tables = build_tables(RECORD, [{}, {}])
    write_run(run_directory, RECORD, tables)
    (run_directory / name).write_text("id,mark\n1,6\n")
    write_run(run_directory, RECORD, tables)
    assert [path.read_text() for path in run_directory.glob("*.saved-*")] == ["id,mark\n1,6\n"]
