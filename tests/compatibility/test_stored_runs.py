"""Run directories written by earlier releases open whole and resume without rescoring."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pandas as pd
import pytest

import interp_scorer
from tests.compatibility.helpers import (
    FIXTURES,
    SCORE_TOLERANCE,
    assert_table_matches,
    execute_sql,
    hash_files,
    read_text_table,
)
from tests.compatibility.stored_runs import (
    ALL_RUNS,
    FORMAT_2_COLUMNS,
    FORMAT_2_RUNS,
    JSON_COLUMNS,
    RUN_0_1_0,
    RUN_0_3_0,
    RUN_0_4_1,
    RUN_0_6_0,
    RUN_FORMAT_5,
    RUN_FORMAT_6,
    assert_run_matches,
    assert_tidy_tables_match,
    dump_tables,
    read_json_paths,
    read_schema,
    restore_exam,
    restore_format_1_recordings,
    score_exam,
    update_stored_input_path,
)

CORRECTED_TRANSCRIPT = "Because the weather is dry, this year the apple output fell by 15%."


@pytest.mark.parametrize("name", ALL_RUNS)
def test_reading_returns_stored_evidence_and_modifies_no_file(name, tmp_path):
    run_directory = restore_exam(name, tmp_path) / "run"
    hashes_before = hash_files(run_directory)
    marks_path = tmp_path / "marks.csv"
    marks_path.write_text("candidate,item,mark\n001,Q1,2\n002,Q1,1\n002,Q2,1.5\n")

    assert_tidy_tables_match(run_directory, name)
    evaluation = interp_scorer.evaluate(run_directory, marks_path, tmp_path / "evaluation")
    feedback_paths = interp_scorer.feedback(run_directory, tmp_path / "feedback", candidate="001")

    expected_rmse = dict(zip(ALL_RUNS, [0.2887, 0.4564, 5.1072, 5.1072, 4.8734], strict=True))[name]
    assert evaluation.overall["rmse"].value == pytest.approx(expected_rmse, abs=1e-3)
    assert "September" in feedback_paths[0].read_text(encoding="utf-8")
    assert hash_files(run_directory) == hashes_before


def test_inspect_command_prints_corrected_and_original_transcripts(tmp_path):
    run_directory = restore_exam(RUN_0_4_1, tmp_path) / "run"
    hashes_before = hash_files(run_directory)

    output = subprocess.check_output(
        [sys.executable, "-m", "interp_scorer", "inspect", run_directory, "002", "Q2"],
        env=os.environ | {"COLUMNS": "200", "PYTHONUTF8": "1"},
        encoding="utf-8",
    )

    assert CORRECTED_TRANSCRIPT in output
    assert "fell by 50%" in output
    assert hash_files(run_directory) == hashes_before


@pytest.mark.parametrize("is_moved", [False, True], ids=["in_original_directory", "moved"])
@pytest.mark.parametrize("name", ALL_RUNS[1:])
def test_resuming_rescores_nothing_and_keeps_ratings(name, is_moved, tmp_path):
    exam_directory = restore_exam(name, tmp_path)
    if not is_moved:
        update_stored_input_path(exam_directory)
    run_directory = exam_directory / "run"
    # The outcome of a missing response has no score, and is rewritten on every run.
    outcomes_query = (
        f"SELECT rowid, {FORMAT_2_COLUMNS['outcomes']} FROM outcomes WHERE raw_score NOT NULL"
    )
    count_query = "SELECT count(*) FROM outcomes"
    sql_tables = ["explanations", "hearings", "reviews", "corrections", "history", "responses"]
    rows_before = dump_tables(run_directory, sql_tables)
    outcomes_before = [execute_sql(run_directory, query) for query in (outcomes_query, count_query)]

    run, scored_count = score_exam(exam_directory)

    assert scored_count == 0
    assert dump_tables(run_directory, sql_tables) == rows_before
    assert [
        execute_sql(run_directory, query) for query in (outcomes_query, count_query)
    ] == outcomes_before
    assert_run_matches(run, name)
    assert_tidy_tables_match(run_directory, name)
    assert not list(run_directory.glob("*.saved-*")), "unedited exports were taken as edited"


def test_format_5_matches_its_checksums_and_resumes_from_its_backup(tmp_path):
    exam_directory = restore_exam(RUN_FORMAT_5, tmp_path)
    run_directory = exam_directory / "run"
    assert not interp_scorer.recover(run_directory)
    execute_sql(run_directory, "UPDATE reviews SET mark = 1")
    assert interp_scorer.recover(run_directory)

    run, scored_count = score_exam(exam_directory)

    assert scored_count == 0
    assert_run_matches(run, RUN_FORMAT_5)
    assert_tidy_tables_match(run_directory, RUN_FORMAT_5)


def test_format_6_keeps_its_cuts_double_marks_and_pass_rule(tmp_path):
    exam_directory = restore_exam(RUN_FORMAT_6, tmp_path)
    assert not interp_scorer.recover(exam_directory / "run")

    run, scored_count = score_exam(exam_directory, on_finding_progress=pytest.fail)

    assert scored_count == 0
    assert_run_matches(run, RUN_FORMAT_6)
    assert_table_matches(run.mark_sheet, FIXTURES / RUN_FORMAT_6 / "expected" / "mark_sheet.csv")


@pytest.mark.parametrize("name", [RUN_0_4_1, RUN_0_6_0])
def test_changing_only_the_levels_rescores_nothing(name, tmp_path):
    exam_directory = restore_exam(name, tmp_path)
    expected_directory = FIXTURES / name / "expected"
    rubric = interp_scorer.Rubric.parse("1-9", 0.5, "Yes=3,No=1")

    run, scored_count = score_exam(exam_directory, rubric=rubric)

    assert scored_count == 0
    assert set(run.scores["level"]) <= {"Yes", "No", ""}
    assert_table_matches(run.changes, expected_directory / "changes.csv")
    assert_table_matches(
        run.scores,
        expected_directory / "scores.csv",
        ignored_columns=("level", "doubt", "status", "flags"),
    )


def test_migrating_format_1_keeps_every_score(tmp_path):
    run_directory = restore_exam(RUN_0_1_0, tmp_path) / "run"

    run = interp_scorer.finalise(run_directory, allow_provisional=True)

    assert execute_sql(run_directory, "PRAGMA user_version") > [(1,)]
    assert_run_matches(run, RUN_0_1_0)
    assert_table_matches(run.scores, FIXTURES / RUN_0_1_0 / "run" / "scores.csv")


def test_resuming_format_1_of_release_0_1_0_rescores_nothing(tmp_path):
    exam_directory = restore_exam(RUN_0_1_0, tmp_path)
    update_stored_input_path(exam_directory)

    run, scored_count = score_exam(exam_directory)

    assert scored_count == 0
    assert_table_matches(run.scores, FIXTURES / RUN_0_1_0 / "run" / "scores.csv")


@pytest.mark.parametrize("is_moved", [False, True], ids=["in_original_directory", "moved"])
def test_resuming_format_1_of_release_0_2_0_rescores_nothing_and_keeps_ratings(is_moved, tmp_path):
    exam_directory = tmp_path.resolve() / "exam"
    interp_scorer.init(exam_directory)
    restore_format_1_recordings(exam_directory, {"001_Q1", "001_Q2", "002_Q1"})
    run_directory = exam_directory / "run"
    run_directory.mkdir()
    with closing(sqlite3.connect(run_directory / "run.sqlite")) as connection:
        connection.executescript((FIXTURES / "run_format_1.sql").read_text(encoding="utf-8"))
    if not is_moved:
        update_stored_input_path(exam_directory)
    # Each outcome is copied to its format 2 fingerprint, with the original timestamp.
    query = """SELECT DISTINCT finished, candidate, item, raw_score, transcript, timing
        FROM outcomes WHERE raw_score NOT NULL ORDER BY candidate, item"""
    outcomes_before = execute_sql(run_directory, query)
    (tmp_path / "marks.csv").write_text("candidate,item,mark\n001,Q2,1\n002,Q2,0\n")
    interp_scorer.settle(run_directory, tmp_path / "marks.csv")

    # Format 1 stores no checksums by which to recognise a moved exam.
    run, scored_count = score_exam(exam_directory, same_exam=is_moved)

    assert scored_count == 0
    assert execute_sql(run_directory, query) == outcomes_before
    assert list(run.scores["raw_score"].dropna()) == [1.988, 1.989, 1.058]
    assert list(run.scores["score"]) == [2, 1, 1, 0]


@pytest.mark.parametrize("name", FORMAT_2_RUNS)
def test_changed_item_is_rescored_from_stored_transcription(name, tmp_path):
    exam_directory = restore_exam(name, tmp_path)
    update_stored_input_path(exam_directory)
    run_directory = exam_directory / "run"
    sql_tables = ["hearings", "reviews", "corrections"]
    rows_before = dump_tables(run_directory, sql_tables)
    items = read_text_table(exam_directory / "items.csv")
    items["keywords"] = items["keywords"].str.replace("fall|drop", "fall|drop|decline")
    items.to_csv(exam_directory / "items.csv", index=False)
    (exam_directory / "audio" / "002_Q2.mp3").unlink()  # so that it cannot be transcribed again

    run, scored_count = score_exam(exam_directory)

    assert scored_count == 4  # three responses to Q2, and the corrected transcript of one
    assert dump_tables(run_directory, sql_tables) == rows_before
    assert_table_matches(
        run.scores,
        FIXTURES / name / "expected" / "scores_after_item_change.csv",
        SCORE_TOLERANCE * {RUN_0_3_0: 1, RUN_0_4_1: 4}[name],  # the scales are 0-2 and 1-9
        ignored_columns=("doubt", "status", "flags"),  # a new score gets this release's confidence
    )
    # The correction supersedes this outcome, whose transcription was never rescored.
    query = """SELECT flags, note FROM outcomes WHERE transcript LIKE '%50%'
        AND fingerprint IN (SELECT fingerprint FROM responses)"""
    assert execute_sql(run_directory, query) == [("misheard", "'50' may be '15'")]


def test_refusing_to_change_finalised_run_does_not_migrate_it(tmp_path):
    exam_directory = restore_exam(RUN_0_4_1, tmp_path)
    execute_sql(exam_directory / "run", "REPLACE INTO run VALUES ('finalised', '2027-01-01')")

    with pytest.raises(interp_scorer.InputError, match="finalised"):
        score_exam(exam_directory)

    assert execute_sql(exam_directory / "run", "PRAGMA user_version") == [(2,)]


def test_format_1_model_scores_fluency_from_stored_transcriptions(tmp_path):
    exam_directory = restore_exam(RUN_0_3_0, tmp_path)

    run, _ = score_exam(exam_directory, model=FIXTURES / "model_format_1")

    expected_path = FIXTURES / RUN_0_3_0 / "expected" / "scores_with_model_format_1.csv"
    columns = ["candidate", "item", "raw_score", "keywords", "content", "grammar", "fluency"]
    assert_table_matches(run.scores[columns], expected_path, SCORE_TOLERANCE)


def test_new_run_writes_same_schema_fingerprints_versions_and_json_keys(tmp_path, monkeypatch):
    monkeypatch.setenv("INTERP_SCORE_PRECISION", "int8")  # faster, and no score is compared
    exam_directory = restore_exam(RUN_FORMAT_5, tmp_path)
    stored_run = (exam_directory / "run").rename(tmp_path / "stored_run")
    new_run = exam_directory / "run"
    score_exam(
        exam_directory,
        items=exam_directory / "items.csv",
        model=FIXTURES / "model_format_4",
        pass_mark=4.5,
        review_share=0.5,
    )
    scores = read_text_table(new_run / "scores.csv")
    scores[["candidate", "item"]].assign(mark=5).to_csv(tmp_path / "marks.csv", index=False)
    interp_scorer.settle(new_run, tmp_path / "marks.csv")
    interp_scorer.finalise(new_run)
    interp_scorer.finalise(new_run, undo=True)

    assert read_schema(new_run) == read_schema(FIXTURES / RUN_FORMAT_6 / "run")
    names_query = "SELECT name FROM run"
    assert set(execute_sql(new_run, names_query)) >= set(execute_sql(stored_run, names_query))
    for query in (
        f"SELECT {FORMAT_2_COLUMNS['responses']} FROM responses",
        f"SELECT {FORMAT_2_COLUMNS['items']} FROM items",
        "SELECT * FROM roster",
        "SELECT answer, whisper, length(voice) FROM hearings ORDER BY answer",
        "SELECT * FROM run WHERE name IN ('items', 'pass_mark', 'trained_on') ORDER BY name",
        """SELECT DISTINCT json_remove(settings, '$."interp-score"') FROM signatures""",
        "SELECT DISTINCT rubric FROM reviews",
    ):
        assert execute_sql(new_run, query) == execute_sql(stored_run, query), query
    for table, columns in JSON_COLUMNS.items():
        for column in columns:
            expected_paths = read_json_paths(stored_run, table, column)
            assert read_json_paths(new_run, table, column) == expected_paths, (table, column)
    assert hash_files(new_run / "models") == hash_files(stored_run / "models")

    versions = set(execute_sql(new_run, "SELECT candidate, item, version FROM reviews"))
    stored_queue = pd.read_csv(stored_run / "queue.csv", dtype=str)
    assert versions >= set(stored_queue[["candidate", "item", "version"]].itertuples(index=False))
    query = "SELECT candidate, item, version FROM reviews"
    assert versions >= set(execute_sql(stored_run, query))
