"""The cache of converted models: each is converted on first use, and verified on every use."""

import logging
import shutil
from pathlib import Path

from filelock import FileLock

from interp_scorer.errors import ModelError, format_truncated_list
from interp_scorer.inference.download import (
    fetch_model,
    find_intact_model,
    get_converted_directory,
)
from interp_scorer.inference.integrity import (
    CHECKSUMS_FILE,
    build_manifest,
    verify_converted_files,
)
from interp_scorer.inference.registry import DOWNLOAD_REVISIONS
from interp_scorer.io.atomic import stage_path
from interp_scorer.messages import Message

logger = logging.getLogger(__name__)


def ensure_converted(
    name: str, mirror: str | None = None, *, download_to_repair: bool = False
) -> Path:
    """Return the verified directory of the converted model, which is created if it is missing.

    `name` is a hub ID or a directory, and `mirror` is the URL to download from. A damaged model is
    converted again from its checkpoint. If that is not intact on disk, this raises `ModelError`,
    unless `download_to_repair` is set. Concurrent processes wait for one conversion.
    """
    output_directory = get_converted_directory(name)
    damaged = verify_converted_files(output_directory)
    if not damaged:
        return output_directory

    # Imported late: a model that is already converted does not need the onnx package.
    from interp_scorer.inference.conversion.converter import check_convertible

    exists = output_directory.is_dir()
    try:
        if exists and not download_to_repair:
            source_directory = find_intact_model(name)
        else:
            source_directory = fetch_model(name, mirror=mirror, check_metadata=check_convertible)
        if source_directory:
            _convert_under_lock(name, source_directory, output_directory)
        elif damaged := verify_converted_files(output_directory):  # Another process may repair it.
            raise ModelError(t"{_describe_damage(name, damaged)}. {_describe_remedy(name)}")
    except (OSError, ValueError) as error:
        if exists:
            raise ModelError(
                t"{_describe_damage(name, damaged)}, and could not be repaired: {error}. Close any "
                t"other program that uses it. {_describe_remedy(name)}"
            ) from error
        raise ModelError(t"Could not convert {name}: {error}") from error
    return output_directory


def _convert_under_lock(name: str, source_directory: Path, output_directory: Path) -> None:
    from interp_scorer.inference.conversion.converter import convert_model

    output_directory.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{output_directory}.lock"):
        if not output_directory.is_dir():
            logger.info(Message(t"Converting {name} (first use only)"))
        elif damaged := verify_converted_files(output_directory):
            logger.warning(Message(t"{_describe_damage(name, damaged)}. Converting it again"))
        else:
            return
        with stage_path(output_directory) as staging_directory:
            staging_directory.mkdir()
            convert_model(source_directory, staging_directory)
            (staging_directory / CHECKSUMS_FILE).write_text(build_manifest(staging_directory))
            if output_directory.is_dir():
                shutil.rmtree(output_directory)


def _describe_damage(name: str, filenames: list[str]) -> str:
    return Message(
        t"The pretrained model {name} is damaged "
        t"({format_truncated_list(filenames)} in {get_converted_directory(name)})"
    )


def _describe_remedy(name: str) -> str:
    arguments = "" if name in DOWNLOAD_REVISIONS else f'whisper="{name}"'
    return Message(
        t"Run `download_models({arguments})`, or with no internet `install_models(FILE)`"
    )
