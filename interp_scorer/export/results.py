"""The contents of a run directory's result files, such as `scores.csv`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from interp_scorer.data.rubric import DEFAULT_RUBRIC, Rubric
from interp_scorer.export.mark_backup import back_up_examiner_marks
from interp_scorer.export.mark_sheet import build_form_sheets, build_mark_sheet_table
from interp_scorer.export.report import render_report
from interp_scorer.export.tables import (
    build_examiner_mark_table,
    build_queue_table,
    build_review_log_table,
)
from interp_scorer.export.workbook import encode_workbook
from interp_scorer.io.csv_writer import encode_csv
from interp_scorer.review.history import build_change_table
from interp_scorer.review.snapshot import RunSnapshot
from interp_scorer.storage.reader import RunReader

TABLE_NAMES = ("scores", "candidates", "queue", "changes", "mark_sheet")
EXAMINER_TABLE_NAMES = ("reviews", "examiner_marks")  # written once the review log is not empty
WORKBOOK_FILE, REPORT_FILE = "scores.xlsx", "report.html"
RESULT_FILES = (
    *(f"{name}.csv" for name in TABLE_NAMES + EXAMINER_TABLE_NAMES),
    WORKBOOK_FILE,
    REPORT_FILE,
)


@dataclass(frozen=True)
class Run:
    """The results of a run. Each table equals the CSV file of the same name in `folder`."""

    folder: Path
    scores: pd.DataFrame
    candidates: pd.DataFrame
    rubric: Rubric = DEFAULT_RUBRIC
    queue: pd.DataFrame = field(default_factory=pd.DataFrame)
    changes: pd.DataFrame = field(default_factory=pd.DataFrame)
    reviews: pd.DataFrame = field(default_factory=pd.DataFrame)
    examiner_marks: pd.DataFrame = field(default_factory=pd.DataFrame)
    mark_sheet: pd.DataFrame = field(default_factory=pd.DataFrame)


def build_run_tables(snapshot: RunSnapshot, reader: RunReader) -> Run:
    return Run(
        folder=reader.directory,
        scores=snapshot.scores,
        candidates=snapshot.candidates,
        rubric=snapshot.rubric,
        queue=build_queue_table(snapshot),
        changes=build_change_table(reader),
        reviews=build_review_log_table(reader.review_log),
        examiner_marks=build_examiner_mark_table(snapshot),
        mark_sheet=build_mark_sheet_table(snapshot),
    )


def list_result_files(run: Run) -> list[str]:
    """Return those of `RESULT_FILES` that an export of `run` writes."""
    return [*(f"{name}.csv" for name in _list_table_names(run)), REPORT_FILE, WORKBOOK_FILE]


def render_result_files(
    run: Run, snapshot: RunSnapshot, reader: RunReader
) -> Iterator[tuple[str, bytes]]:
    """Yield the name and contents of each result file, one at a time to limit memory."""
    tables = {name: getattr(run, name) for name in _list_table_names(run)}
    if backup := back_up_examiner_marks(run.examiner_marks, reader):
        yield backup
    for name, table in tables.items():
        yield f"{name}.csv", encode_csv(table)
    yield REPORT_FILE, render_report(snapshot, reader, snapshot.language).encode()
    yield WORKBOOK_FILE, encode_workbook(tables, build_form_sheets(snapshot), snapshot)


def _list_table_names(run: Run) -> tuple[str, ...]:
    return TABLE_NAMES if run.reviews.empty else TABLE_NAMES + EXAMINER_TABLE_NAMES
