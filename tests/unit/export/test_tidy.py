import pytest

import interp_scorer
from interp_scorer.export.dictionary import load_data_dictionary
from tests.helpers import CORRECT_ANSWER, read_csv, run_cli
from tests.unit.export.rescored_run import FIRST_PASS_TEXT, correct_transcript

DISFLUENT_RESPONSE_NUMBER = 6


@pytest.fixture(scope="module")
def tables(fake_scored_run):
    return interp_scorer.tables(fake_scored_run)


def test_command_writes_the_tables(run_directory, tables):
    assert run_cli("tables", run_directory).exit_code == 0
    assert len(read_csv(run_directory / "tables" / "words.csv")) == len(tables.words)


def test_pauses_sum_to_pause_time(tables):
    pause_seconds = tables.pauses.groupby("response")["seconds"].sum()
    expected = tables.measures.set_index("response")["pause_time"][pause_seconds.index]
    assert dict(pause_seconds) == pytest.approx(dict(expected))


def test_contributions_sum_to_raw_score(tables):
    totals = tables.measures.filter(regex="^from_|flawless").sum(axis=1)
    assert list(totals) == pytest.approx(list(tables.measures["raw_score"]), abs=0.004)


def test_fillers_are_counted_and_repairs_are_marked_removed(tables):
    assert tables.measures.set_index("response").loc[DISFLUENT_RESPONSE_NUMBER, "fillers"] == 1
    words = tables.words[tables.words["response"] == DISFLUENT_RESPONSE_NUMBER]
    assert {"pear", "sorry"} <= set(words.loc[words["fate"] == "removed", "word"])


def test_data_dictionary_lists_every_column(run_directory, tables):
    marks_path = run_directory / "m.csv"
    marks_path.write_text("candidate,item,mark\n007,Q2,2\n")
    tables_by_name = vars(tables) | vars(interp_scorer.settle(run_directory, marks_path))
    for name, rows in load_data_dictionary().groupby("table"):
        if name != "word_times":  # it needs Whisper, so an integration test checks it
            assert set(rows["column"]) == set(tables_by_name[name])


@pytest.mark.parametrize("is_corrected", [False, True])
def test_tables_have_the_first_pass_and_its_edits(rescored_run_directory, tmp_path, is_corrected):
    if is_corrected:
        correct_transcript(rescored_run_directory, "Apples fell.")
    interp_scorer.tables(rescored_run_directory, tmp_path / "tables")
    measures = read_csv(tmp_path / "tables" / "measures.csv").head(5)
    assert list(measures["first_pass_transcript"]) == [FIRST_PASS_TEXT, CORRECT_ANSWER, "", "", ""]
    assert list(measures["applied_edits"]) == ["1", "0", "", "", ""]
    assert read_csv(tmp_path / "tables" / "transcript_edits.csv").to_numpy().tolist() == [
        ["1", "001", "", "Q2", "1", "<b>ample</b>", "apple", "0.93", "True"],
        ["1", "001", "", "Q2", "2", "fifty", "[b]<i>fifteen", "0.31", "False"],
    ]


def test_transcript_edits_has_its_columns_without_rows(fake_rescored_run):
    edits = interp_scorer.tables(fake_rescored_run, item="Q1").transcript_edits
    assert edits.empty
    assert list(edits[edits["applied"]].columns) == list(edits.columns)
