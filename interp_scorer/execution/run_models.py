"""A run's copies of its models, in `models/<checksum>`: verify, repair and find them."""

import logging
from contextlib import suppress
from pathlib import Path

from interp_scorer.errors import ModelError
from interp_scorer.io.atomic import stage_path, write_atomically
from interp_scorer.messages import Message
from interp_scorer.scoring.serialization import (
    DEFAULT_MODEL_DIRECTORY,
    MODEL_FILES,
    compute_model_checksum,
    read_model_settings,
)
from interp_scorer.storage.layout import MODELS_SUBDIRECTORY

logger = logging.getLogger(__name__)


def get_copy_directory(run_directory: Path, checksum: str) -> Path:
    return run_directory / MODELS_SUBDIRECTORY / checksum


def find_run_model(run_directory: Path, checksum: str, source: Path | None) -> Path | None:
    """Return the first model with `checksum` of the run's copy, `source` and the default model."""
    directories = get_copy_directory(run_directory, checksum), source, DEFAULT_MODEL_DIRECTORY
    return next((path for path in directories if path and _has_checksum(path, checksum)), None)


def copy_model_into_run(source: Path | None, checksum: str, run_directory: Path) -> None:
    """Create or repair the copy, so that the run can continue after an upgrade or a move."""
    copy_directory = get_copy_directory(run_directory, checksum)
    if not copy_directory.is_dir():
        if source:
            with stage_path(copy_directory) as staging_directory:
                staging_directory.mkdir(parents=True)
                _copy_model_files(source, staging_directory)
    elif source is None:
        logger.warning(
            Message(
                t"The run's copy of its model, {copy_directory}, is damaged. Stored marks are "
                t"not affected. To repair it, name the original with `model`"
            )
        )
    elif source != copy_directory and not _has_checksum(copy_directory, checksum):
        _copy_model_files(source, copy_directory)
        logger.warning(
            Message(t"{copy_directory} was damaged, and has been repaired from {source}")
        )


def check_model_unchanged(directory: Path, run_directory: Path, checksum: str) -> None:
    """Raise `ModelError` if the model in `directory` is the run's, with other weights.

    Call it if their checksums differ. It verifies a model that stores no checksum, and that its
    training summary identifies.
    """
    copy_directory = get_copy_directory(run_directory, checksum)
    if not _has_checksum(copy_directory, checksum):
        return
    settings = read_model_settings(directory)
    if settings.get("training") and settings == read_model_settings(copy_directory):
        raise ModelError(
            t"{directory} is damaged: its weights differ from those of the run's copy, "
            t"{copy_directory}. Leave out `model` to use that copy"
        )


def _has_checksum(directory: Path, checksum: str) -> bool:
    with suppress(ModelError):
        return compute_model_checksum(directory) == checksum
    return False


def _copy_model_files(source: Path, destination: Path) -> None:
    for name in MODEL_FILES:
        write_atomically(destination / name, (source / name).read_bytes())
