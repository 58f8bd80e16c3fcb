"""Locate a pretrained model on disk, and download it if it is missing or damaged."""

import json
import logging
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from interp_scorer.errors import ModelError
from interp_scorer.inference.hub import download_snapshot, find_snapshot, read_file_listing
from interp_scorer.inference.integrity import verify_downloaded_files
from interp_scorer.inference.layout import (
    CONVERSION,
    SHARD_INDEX_FILE,
    SOURCE_JSON_FILES,
    WEIGHTS_FILE,
    get_cache_directory,
)
from interp_scorer.inference.registry import add_revision
from interp_scorer.io.checksums import compute_sha256
from interp_scorer.messages import Message

logger = logging.getLogger(__name__)

METADATA_PATTERNS = ("*.json", "*.txt", "*.model")  # the configuration and the tokenizer
WEIGHT_SUFFIXES = (".safetensors", ".bin", ".onnx")

# It receives a directory with the metadata files, and the names of all of the model's files.
type MetadataCheck = Callable[[Path, Collection[str]], None]


def get_converted_directory(name: str) -> Path:
    """Return the directory in the cache for the converted model, whether or not it exists.

    Its name depends on a hub model's revision, or on the modification times of a local one's files.
    """
    directory = Path(name).resolve()
    paths = sorted(directory.glob("*.safetensors"))
    if paths:
        paths += filter(Path.exists, (directory / filename for filename in SOURCE_JSON_FILES))
    modification_times = [(str(path), path.stat().st_mtime_ns) for path in paths]
    cache_key = repr((modification_times or add_revision(name), CONVERSION))
    return get_cache_directory() / f"{Path(name).name}-{compute_sha256(cache_key.encode())[:12]}"


def fetch_model(
    name: str,
    file_patterns: Sequence[str] | None = None,
    *,
    mirror: str | None = None,
    check_metadata: MetadataCheck | None = None,
) -> Path:
    """Return the directory of the unconverted model, downloading what is missing or damaged.

    `name` is a hub ID or a directory. The other parameters are those of `download_model`.
    """
    return find_intact_model(name, file_patterns) or download_model(
        name, file_patterns, mirror, check_metadata
    )


def find_model(name: str, file_patterns: Sequence[str] | None = None) -> Path | None:
    """Return the directory of the unconverted model, if it is on disk. Opens no connection."""
    if Path(name).is_dir():
        return Path(name)
    directory = find_snapshot(name, file_patterns or METADATA_PATTERNS)
    if not directory:
        return None
    # Other programs use the hub's cache, and may have fetched only some of the model's files.
    weight_files = _select_weight_files(directory, _list_filenames(directory))
    if weight_files and not file_patterns:
        has_weights = all((directory / filename).is_file() for filename in weight_files)
    else:
        has_weights = any(path.suffix in WEIGHT_SUFFIXES for path in directory.rglob("*"))
    return directory if has_weights else None


def find_intact_model(name: str, file_patterns: Sequence[str] | None = None) -> Path | None:
    """Return the result of `find_model`, unless a file is damaged."""
    directory = find_model(name, file_patterns)
    return directory if directory and not verify_source(name, directory) else None


def verify_source(name: str, directory: Path) -> list[str]:
    """Return the names of the unconverted model's files that are missing or damaged.

    A model that the user names by its directory has no checksums, so it always passes.
    """
    if Path(name).is_dir():
        return []
    return verify_downloaded_files(name, directory, read_file_listing(directory))


def download_model(
    name: str,
    file_patterns: Sequence[str] | None = None,
    mirror: str | None = None,
    check_metadata: MetadataCheck | None = None,
) -> Path:
    """Download a model from the hub or from the URL `mirror`, verify it, and return its directory.

    Intact cached files are not downloaded again. Without `file_patterns`, it downloads the metadata
    and then one copy of the weights, and `check_metadata` can raise in between.
    """
    if cached_directory := find_snapshot(name, ()):
        for filename in _delete_damaged_files(name, cached_directory):
            logger.warning(Message(t"The downloaded {filename} of {name} is damaged"))
    logger.info(Message(t"Downloading {name}"))
    directory = _download_files(name, file_patterns or METADATA_PATTERNS, mirror)
    if not file_patterns:
        _reject_damaged_files(name, _delete_damaged_files(name, directory))
        filenames = _list_filenames(directory)
        if not read_file_listing(directory) and SHARD_INDEX_FILE not in filenames:
            filenames.add(WEIGHTS_FILE)  # The client does not always write its listing to disk.
        if check_metadata:
            check_metadata(directory, filenames)
        if weight_files := _select_weight_files(directory, filenames):
            _download_files(name, weight_files, mirror, revision=directory.name)
    _reject_damaged_files(
        name, _delete_damaged_files(name, directory) or verify_source(name, directory)
    )
    return directory


def _download_files(
    name: str, file_patterns: Sequence[str], mirror: str | None, revision: str | None = None
) -> Path:
    from huggingface_hub.errors import HfHubHTTPError  # It imports the HTTP client, which is slow.

    try:
        return download_snapshot(name, file_patterns, mirror, revision)
    except (HfHubHTTPError, ValueError) as error:
        raise ModelError(
            t"{name} is not a folder, and the model hub refused it: {error}"
        ) from error
    except Exception as error:  # The hub client's network errors have no common base class.
        raise ModelError(
            t"Could not download {name}. Use a mirror with `download_models(mirror=URL)`, "
            t"or a pack from another machine with `install_models(FILE)`. Cause: {error}"
        ) from error


def _list_filenames(snapshot: Path) -> set[str]:
    """Return the names of the model's files, whether or not they are downloaded."""
    return {*read_file_listing(snapshot), *(path.name for path in snapshot.glob("*"))}


def _select_weight_files(snapshot: Path, filenames: Collection[str]) -> list[str]:
    """Return the files of one copy of the weights: a repository may also hold float32 copies."""
    if WEIGHTS_FILE in filenames:
        return [WEIGHTS_FILE]
    try:
        weight_map = json.loads((snapshot / SHARD_INDEX_FILE).read_bytes())["weight_map"]
    except OSError, ValueError, LookupError:
        return []
    return sorted(set(weight_map.values()))


def _delete_damaged_files(name: str, snapshot: Path) -> list[str]:
    """Delete the files that fail verification, which the hub client would reuse, and list them."""
    damaged = [file for file in verify_source(name, snapshot) if (snapshot / file).exists()]
    for filename in damaged:
        path = snapshot / filename
        path.resolve().unlink()  # the blob, where the cache uses symbolic links
        path.unlink(missing_ok=True)
    return damaged


def _reject_damaged_files(name: str, filenames: Sequence[str]) -> None:
    if filenames:
        raise ModelError(
            t"{name}: the download of {', '.join(filenames)} is not the published file. "
            t"Try again, or use another mirror with `download_models(mirror=URL)`"
        )
