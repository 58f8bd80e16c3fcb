"""Verify a model's files against their SHA-256 checksums."""

import json
from collections.abc import Mapping
from contextlib import suppress
from hashlib import file_digest
from pathlib import Path

import xxhash

from interp_scorer.errors import ModelError
from interp_scorer.inference.layout import SOURCE_JSON_FILES, get_cache_directory
from interp_scorer.io.checksums import compute_sha256
from interp_scorer.messages import describe_cause

# Beside this module, it covers the pinned downloads. In a converted model, it is the manifest.
CHECKSUMS_FILE = "checksums.json"

# Models are verified at every start, and XXH3 is several times faster than SHA-256. This cache
# subdirectory has a file for each SHA-256 computed so far, which holds the XXH3 of the same bytes.
FAST_HASH_SUBDIRECTORY = "xxh3"
MIN_FAST_HASH_BYTES = 2**20


def list_model_files(directory: Path) -> list[Path]:
    """Return the files of a converted model, apart from its manifest."""
    paths = sorted(directory.iterdir())
    return [path for path in paths if path.is_file() and path.name != CHECKSUMS_FILE]


def build_manifest(directory: Path) -> str:
    """Return the contents of `CHECKSUMS_FILE` for a converted model."""
    return json.dumps({path.name: _compute_checksum(path) for path in list_model_files(directory)})


def verify_converted_files(directory: Path) -> list[str]:
    """Return the names of the files that are missing, or differ from the directory's manifest."""
    manifest = _read_json_object(directory / CHECKSUMS_FILE)
    return _find_mismatches(directory, manifest) if manifest else [CHECKSUMS_FILE]


def verify_downloaded_files(
    name: str, directory: Path, hub_checksums: Mapping[str, str | None]
) -> list[str]:
    """Return the names of the downloaded files that are missing or damaged.

    `hub_checksums` has the SHA-256 by filename, which the hub publishes for large files only. The
    checksums of a pinned model take precedence. A JSON file that has none must parse.
    """
    pinned = json.loads(Path(__file__).with_name(CHECKSUMS_FILE).read_bytes()).get(name, {})
    # Callers delete damaged files, and a mirror's listing may name a path outside `directory`.
    filenames = [path.relative_to(directory).as_posix() for path in directory.rglob("*")]
    downloaded = {
        filename: checksum
        for filename in sorted(filenames)
        if (checksum := hub_checksums.get(filename)) and (directory / filename).exists()
    }
    checksums = downloaded | pinned
    return _find_mismatches(directory, checksums) + [
        filename
        for filename in SOURCE_JSON_FILES
        if filename not in checksums
        and (directory / filename).exists()
        and _read_json_object(directory / filename) is None
    ]


def _read_json_object(path: Path) -> dict[str, str] | None:
    """Return None if `path` is unreadable or is not a JSON object."""
    try:
        contents = json.loads(path.read_bytes())
    except OSError, ValueError:
        return None
    return contents if isinstance(contents, dict) else None


def _find_mismatches(directory: Path, expected_checksums: Mapping[str, str]) -> list[str]:
    return [
        filename
        for filename, expected in expected_checksums.items()
        if not _matches_checksum(directory / filename, expected)
    ]


def _matches_checksum(path: Path, expected: str) -> bool:
    """Return whether the file's SHA-256 is `expected`. Every byte is read, whatever its mtime."""
    with suppress(OSError, ValueError):  # No XXH3 is stored yet.
        if _get_fast_hash_path(expected).read_bytes() == _compute_fast_hash(path):
            return True
    try:
        return _compute_checksum(path) == expected
    except PermissionError as error:  # It says nothing about the contents.
        raise ModelError(t"Cannot read {path}: {describe_cause(error)}") from error
    except OSError, ValueError:  # It is missing, or has a bad sector.
        return False


def _compute_checksum(path: Path) -> str:
    """Return the file's SHA-256, and store its XXH3 if it is large."""
    checksum = compute_sha256(path)
    if path.stat().st_size >= MIN_FAST_HASH_BYTES:
        fast_hash_path = _get_fast_hash_path(checksum)
        with suppress(OSError):  # The cache may be read-only. A partial write matches no file.
            fast_hash_path.parent.mkdir(parents=True, exist_ok=True)
            with fast_hash_path.open("wb") as file:
                file.write(_compute_fast_hash(path))
    return checksum


def _compute_fast_hash(path: Path) -> bytes:
    with path.open("rb") as file:
        return file_digest(file, xxhash.xxh3_128).digest()  # type: ignore[arg-type]


def _get_fast_hash_path(checksum: str) -> Path:
    return get_cache_directory() / FAST_HASH_SUBDIRECTORY / str(checksum)
