"""Restore the fixtures of stored runs, and compare a run with them."""

import json
import os
import shutil

import interp_scorer
from tests.compatibility.helpers import (
    FIXTURES,
    assert_table_matches,
    collect_json_paths,
    execute_sql,
)

RUN_0_1_0, RUN_0_3_0, RUN_0_4_1 = "run_format_1", "run_format_2_v0_3_0", "run_format_2_v0_4_1"
RUN_0_6_0, RUN_0_7_0 = "run_format_3", "run_format_4"
RUN_FORMAT_5, RUN_FORMAT_6 = "run_format_5", "run_format_6"
FORMAT_2_RUNS = [RUN_0_3_0, RUN_0_4_1]
ALL_RUNS = [RUN_0_1_0, *FORMAT_2_RUNS, RUN_0_6_0, RUN_0_7_0]
# The model fixture that each run holds a copy of, and its directory name under `models/`.
RUN_MODELS = {
    RUN_0_3_0: ("model_format_2", "87cbd9d9797a"),
    RUN_0_4_1: ("model_format_3", "cb2eafa2b839"),
    RUN_0_6_0: ("model_format_3", "cb2eafa2b839"),
    RUN_0_7_0: ("model_format_4", "ec5d7d0e2b7b"),
    RUN_FORMAT_5: ("model_format_4", "ec5d7d0e2b7b"),
    RUN_FORMAT_6: ("model_format_4", "ec5d7d0e2b7b"),
}
FORMAT_1_RECORDINGS = {"001_Q1", "002_Q1", "002_Q2"}
FORMAT_1_MTIME_SECONDS = 1_700_000_000  # format 1 identifies a recording by size and mtime
RUN_TABLES = ("scores", "candidates", "queue", "changes", "reviews", "examiner_marks")
TIDY_TABLES = ("measures", "words", "pauses", "key_points")
LATER_TIDY_TABLES = {
    RUN_0_6_0: ["transcript_edits"],
    RUN_0_7_0: ["transcript_edits", "meaning_units"],
    RUN_FORMAT_5: ["transcript_edits", "meaning_units"],
}
JSON_COLUMNS = {
    "signatures": ["settings"],
    "items": ["references", "key_points"],
    "outcomes": ["timing", "signs", "sound", "rescoring", "logits", "readings"],
    "explanations": ["evidence"],
    "hearings": ["heard"],
    "reviews": ["rubric"],
}
FORMAT_2_COLUMNS = {  # of the tables to which later formats add columns
    "history": "time, candidate, form, item, score, level, answer, sheet, marking, review",
    "hearings": "answer, whisper, heard, voice",
    "items": 'form, item, source, "references", key_points, weight',
    "responses": """candidate, form, item, file, start, "end", channel, fingerprint, flags,
        checksum, answer, sheet, marking""",
    "reviews": """time, candidate, form, item, version, mark, rubric, examiner, reason,
        machine_score, blind, sample""",
    "outcomes": """fingerprint, signature, finished, candidate, form, item, raw_score, keywords,
        content, grammar, fluency, flags, transcript, note, timing, doubt, signs, sound""",
}


def restore_exam(name, parent_directory):
    """Copy the fixture `name`, add the recordings and model that it omits, and return its path."""
    exam_directory = parent_directory.resolve() / "exam"
    interp_scorer.init(exam_directory)
    shutil.copytree(
        FIXTURES / name,
        exam_directory,
        ignore=shutil.ignore_patterns("expected"),
        dirs_exist_ok=True,
    )
    shutil.copy(FIXTURES.parents[1] / "data" / "said-flour.mp3", exam_directory / "audio")
    if name in RUN_MODELS:
        model_name, checksum = RUN_MODELS[name]
        shutil.copytree(
            FIXTURES / model_name,
            exam_directory / "run" / "models" / checksum,
            ignore=shutil.ignore_patterns("expected", "inputs"),
        )
    else:
        restore_format_1_recordings(exam_directory, FORMAT_1_RECORDINGS)
    return exam_directory


def restore_format_1_recordings(exam_directory, stems):
    for path in list((exam_directory / "audio").iterdir()):
        if path.stem in stems:
            os.utime(path, (FORMAT_1_MTIME_SECONDS, FORMAT_1_MTIME_SECONDS))
        else:
            path.unlink()


def get_input_path(exam_directory):
    paths = (exam_directory / name for name in ("responses.csv", "lab", "audio"))
    return next(path for path in paths if path.exists())


def update_stored_input_path(exam_directory):
    """Make the run look as if it had been written in `exam_directory`, rather than moved there."""
    statement = "UPDATE run SET value = ? WHERE name = 'input'"
    execute_sql(exam_directory / "run", statement, str(get_input_path(exam_directory)))


def score_exam(exam_directory, **options):
    """Score into the exam's run directory. Return the `Run` and the number of responses scored."""
    totals = []
    run = interp_scorer.score(
        get_input_path(exam_directory),
        out=exam_directory / "run",
        workers=1,
        on_progress=lambda done, total: totals.append(total),
        **options,
    )
    return run, max(totals)


def dump_tables(run_directory, names):
    """Return the rows of each SQL table. The rowid exposes a row replaced by an equal one."""
    return {
        name: execute_sql(
            run_directory, f"SELECT rowid, {FORMAT_2_COLUMNS.get(name, '*')} FROM {name}"
        )
        for name in names
    }


def assert_run_matches(run, name):
    for table_name in RUN_TABLES:
        table = getattr(run, table_name)
        if table_name == "examiner_marks":  # its paths are absolute
            paths = table["file"].astype(str).str.replace("\\", "/")
            table = table.assign(file=paths.str.replace(r".*/exam/", "/exam/", regex=True))
        assert_table_matches(table, FIXTURES / name / "expected" / f"{table_name}.csv")


def assert_tidy_tables_match(run_directory, name):
    tables = interp_scorer.tables(run_directory)
    for table_name in (*TIDY_TABLES, *LATER_TIDY_TABLES.get(name, ())):
        expected_path = FIXTURES / name / "expected" / f"{table_name}.csv"
        assert_table_matches(getattr(tables, table_name), expected_path)


def read_schema(run_directory):
    query = """SELECT tables.name, columns.name, columns.type, columns."notnull", columns.pk
        FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns
        WHERE tables.type = 'table' ORDER BY tables.name, columns.cid"""
    return execute_sql(run_directory, query), execute_sql(run_directory, "PRAGMA user_version")


def read_json_paths(run_directory, table, column):
    rows = execute_sql(run_directory, f'SELECT "{column}" FROM {table}')
    return set().union(*(collect_json_paths(json.loads(text)) for (text,) in rows))
