"""The directory to which `train` or `train_essays` writes its model."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from interp_scorer.api.arguments import check_new_directory
from interp_scorer.errors import InputError, ModelError
from interp_scorer.io.atomic import describe_write_error
from interp_scorer.io.new_directory import roll_back_new_directory, stage_new_directory


def prepare_model_directory(directory: Path) -> None:
    """Remove an interrupted call's files, then raise `InputError` unless `directory` is unused."""
    roll_back_new_directory(directory)
    check_new_directory(directory)


@contextmanager
def stage_model_directory(directory: Path) -> Iterator[Path]:
    """Like `stage_new_directory`, but a failed write raises `ModelError`."""
    try:
        with stage_new_directory(directory) as staging_directory:
            yield staging_directory
    except (InputError, ModelError) as error:
        if isinstance(cause := error.__cause__, OSError):
            raise ModelError(describe_write_error(directory, cause)) from cause
        raise
