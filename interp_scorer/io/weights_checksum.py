"""Verify a standalone weights file against the SHA-256 in `<filename>.sha256` beside it."""

from pathlib import Path

from interp_scorer.errors import ModelError
from interp_scorer.io.atomic import write_atomically
from interp_scorer.io.checksums import compute_sha256
from interp_scorer.messages import Message

PACKAGE_DIRECTORY = Path(__file__).parents[1]


def write_weights_checksum(path: Path) -> None:
    write_atomically(_get_checksum_path(path), f"{compute_sha256(path)}\n".encode())


def verify_weights(path: Path, package_directory: Path = PACKAGE_DIRECTORY) -> None:
    """Raise `ModelError` if `path` is unreadable or does not match its checksum file.

    The checksum file is required inside `package_directory`, and optional elsewhere.
    """
    checksum_path, is_built_in = _get_checksum_path(path), path.is_relative_to(package_directory)
    if not is_built_in and not checksum_path.exists():
        return
    remedy = (
        Message(t"Reinstall interp-score")
        if is_built_in
        else Message(t"Restore both files from a copy")
    )
    try:
        is_intact = checksum_path.read_bytes().strip() == compute_sha256(path).encode()
    except OSError as error:
        raise ModelError(t"Cannot verify {path}: {error}. {remedy}") from error
    if not is_intact:
        raise ModelError(t"{path} is damaged: it does not match {checksum_path.name}. {remedy}")


def _get_checksum_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.sha256")
