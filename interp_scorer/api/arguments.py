"""Conversion and validation of the arguments that several public functions take."""

from os import PathLike
from pathlib import Path

from interp_scorer.errors import InputError
from interp_scorer.messages import describe_cause

AnyPath = str | PathLike[str]
MAX_SEED = 2**31 - 1


def to_optional_path(path: AnyPath | None) -> Path | None:
    return Path(path) if path else None


def check_seed(seed: int) -> None:
    if not 0 <= seed <= MAX_SEED:
        raise InputError(t"`seed` must be from 0 to {MAX_SEED}, got {seed}")


def check_new_directory(directory: Path) -> None:
    """Raise `InputError` unless `directory` is empty or can be created. Training takes long."""
    try:
        if directory.exists() and (directory.is_file() or any(directory.iterdir())):
            raise InputError(t"{directory} is not empty. Name a new folder with `out`")
        if not directory.exists():
            directory.mkdir(parents=True)
            directory.rmdir()
    except OSError as error:
        raise InputError(t"Cannot write a model to {directory}: {describe_cause(error)}") from error


def check_new_csv_file(path: Path) -> None:
    if path.suffix.lower() != ".csv" or not path.parent.is_dir():
        raise InputError(t"`out` must name a .csv file in a folder that exists, not {path}")
    if path.exists():
        raise InputError(t"{path} would be overwritten. Choose another `out`")
