"""SHA-256 checksums of bytes, files and JSON values."""

import hashlib
import json
from pathlib import Path

SHORT_HASH_LENGTH = 24  # hexadecimal digits, as a run stores them


def compute_sha256(contents: bytes | Path) -> str:
    """Return the hexadecimal SHA-256 of `contents`, or of the file that it names."""
    if isinstance(contents, bytes):
        return hashlib.sha256(contents).hexdigest()
    with contents.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def hash_bytes(contents: bytes) -> str:
    return compute_sha256(contents)[:SHORT_HASH_LENGTH]


def hash_file(path: Path) -> str:
    """Return the short hash of the file's contents, or "" if it cannot be read."""
    try:
        return compute_sha256(path)[:SHORT_HASH_LENGTH]
    except OSError, ValueError:
        return ""


def hash_values(*values: object) -> str:
    """Return the short hash of `values` as canonical JSON. Other types are hashed as `str`."""
    return hash_bytes(json.dumps(values, sort_keys=True, default=str).encode())
