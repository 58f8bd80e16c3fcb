"""The files that make up a run directory, apart from its exports."""

from pathlib import Path

from interp_scorer.errors import InputError

DATABASE_FILE = "run.sqlite"
BACKUP_FILE = Path("backup", "run.sqlite.bak")
MODELS_SUBDIRECTORY = "models"  # a copy of each model that the run has used, named by its checksum
_MODEL_COPY_PATTERN = f"{MODELS_SUBDIRECTORY}/{'[0-9a-f]' * 12}/model.json"


def get_journal_path(database_path: Path) -> Path:
    """Return SQLite's rollback journal, which exists during a write and after a crash in one."""
    return database_path.with_name(f"{database_path.name}-journal")


def is_run_directory(directory: Path) -> bool:
    """Return whether `directory` holds a run, even one whose database has been deleted."""
    return (
        (directory / DATABASE_FILE).is_file()
        or (directory / BACKUP_FILE).is_file()
        or any(directory.glob(_MODEL_COPY_PATTERN))
    )


def check_run_directory(directory: Path) -> None:
    if not is_run_directory(directory):
        raise InputError(t"{directory} is not a run folder: it has no {DATABASE_FILE}")
