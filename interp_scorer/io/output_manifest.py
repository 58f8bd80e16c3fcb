"""The manifest of an output directory: which of its files this program wrote, and from what."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from interp_scorer.io.atomic import write_atomically

MANIFEST_FILE = ".interp-score-files.json"


class ManifestEntry(NamedTuple):
    """One version of a file. An interrupted command leaves several entries for a name."""

    name: str
    checksum: str
    producer: str  # identifies the command and the run
    fingerprint: str  # of the data that the file shows


def read_manifest(directory: Path) -> list[ManifestEntry]:
    """Return no entries if the manifest is missing or malformed, so that every file is kept."""
    try:
        rows = json.loads((directory / MANIFEST_FILE).read_bytes())["files"]
        return [ManifestEntry(*map(str, row)) for row in rows]
    except FileNotFoundError, ValueError, LookupError, TypeError:
        return []


def write_manifest(directory: Path, entries: Iterable[ManifestEntry]) -> None:
    manifest = {"files": sorted(set(entries))}
    write_atomically(directory / MANIFEST_FILE, json.dumps(manifest).encode())
