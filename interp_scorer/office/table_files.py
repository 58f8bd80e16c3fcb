"""Loading and saving an exam's item sheet and roster. A replaced file is always kept."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from interp_scorer.io.atomic import stage_path, translate_write_errors
from interp_scorer.io.checksums import hash_bytes, hash_file
from interp_scorer.io.edited_files import move_to_backup
from interp_scorer.io.exam_session import OTHER_TABLE_SUFFIXES, TABLE_SUFFIXES
from interp_scorer.office.exam import Exam
from interp_scorer.office.grids import GridRow, GridSchema, encode_grid, read_grid
from interp_scorer.storage.reader import open_reader

PREVIOUS_TABLES_DIRECTORY = "previous-tables"


def load_table(exam: Exam, schema: GridSchema) -> list[GridRow]:
    """Return the rows that scoring would use. Raises `InputError`."""
    if path := exam.get_table_path(schema.name):
        return read_grid(schema, path)
    if schema.name == "roster" and exam.get_options().get("roster") is None:
        return _load_stored_roster(exam)
    return []


def get_table_revision(exam: Exam, schema: GridSchema) -> str:
    path = exam.get_table_path(schema.name)
    return hash_file(path) if path else ""


def save_table(exam: Exam, schema: GridSchema, rows: Sequence[GridRow], language: str) -> None:
    """Write `rows` to the exam directory. Without rows, a roster is removed."""
    path, contents = exam.directory / f"{schema.name}.csv", encode_grid(schema, rows, language)
    is_removal = schema.name == "roster" and not rows
    with exam.lock, translate_write_errors(path):
        exam.update_options()  # records the inputs that a command scored, before they change
        if not is_removal and hash_file(path) != hash_bytes(contents):
            with stage_path(path) as staging_path:
                staging_path.write_bytes(contents)
                if path.exists():
                    _copy_to_backup(path)
        exam.update_options(**{schema.name: "" if is_removal else path})
        # The commands would find a second table with this name too, and refuse both.
        for suffix in (*TABLE_SUFFIXES, *OTHER_TABLE_SUFFIXES):
            other_path = path.with_suffix(suffix)
            if other_path.exists() and (other_path != path or is_removal):
                with translate_write_errors(other_path):
                    move_to_backup(other_path, _create_backup_directory(exam.directory))


def _copy_to_backup(path: Path) -> None:
    directory = _create_backup_directory(path.parent)
    move_to_backup(Path(shutil.copyfile(path, directory / path.name)), directory)


def _create_backup_directory(exam_directory: Path) -> Path:
    directory = exam_directory / PREVIOUS_TABLES_DIRECTORY
    directory.mkdir(exist_ok=True)
    return directory


def _load_stored_roster(exam: Exam) -> list[GridRow]:
    """A run keeps the roster that a command gave it, but not the file's path."""
    if not exam.get_run_state().signature:
        return []
    with open_reader(exam.get_run_directory()) as reader:
        return [
            {
                "candidate": candidate.id,
                "name": candidate.name,
                "form": candidate.form,
                "absent": "yes" if candidate.absent else "",
                "waive fluency": "yes" if candidate.fluency_waived else "",
            }
            for candidate in reader.get_roster()
        ]
