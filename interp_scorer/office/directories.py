"""Browsing this computer's directories. Nothing here writes."""

import itertools
import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from interp_scorer.errors import InputError
from interp_scorer.io.recording_names import AUDIO_SUFFIXES
from interp_scorer.messages import Message, describe_cause

MAX_LISTED_ENTRIES = 300
MAX_SEARCHED_DIRECTORIES = 2_000
_ENCLOSING_CHARACTERS = " \t\r\n\u3000\"'“”‘’\u202a\u202c"  # Explorer copies U+202A with a path


@dataclass(frozen=True)
class DirectoryListing:
    path: Path
    subdirectories: list[Path]
    files: list[Path]  # those with the requested suffix
    recording_count: int  # not counting subdirectories
    is_truncated: bool


def parse_path(text: str) -> Path:
    """Return the existing file or directory that a user pasted, with or without quotes."""
    for spelling in (text, text.strip(_ENCLOSING_CHARACTERS)):
        path = Path(os.path.expanduser(spelling))  # noqa: PTH111 (the method raises on ~unknown)
        if path.is_absolute() and path.exists():
            return path.resolve()
    raise InputError(
        t"'{text.strip()}' was not found. Paste the whole path, from the address bar of File "
        t"Explorer, or choose from the list"
    )


def list_roots() -> list[tuple[str, Path]]:
    """Return the label and path of each directory from which to start browsing."""
    user_directories = [
        (Message(t"Desktop"), platformdirs.user_desktop_path()),
        (Message(t"Documents"), platformdirs.user_documents_path()),
        (Message(t"Downloads"), platformdirs.user_downloads_path()),
        (Message(t"Home folder"), Path.home()),
    ]
    drives = os.listdrives() if hasattr(os, "listdrives") else ["/"]
    return [
        *((label, path) for label, path in user_directories if path.is_dir()),
        *((drive, Path(drive)) for drive in drives),
    ]


def list_directory(directory: Path, file_suffix: str = "") -> DirectoryListing:
    subdirectories, files, recording_count = [], [], 0
    try:
        with os.scandir(directory) as entries:
            for entry in entries:
                suffix = os.path.splitext(entry.name)[1].lower()  # noqa: PTH122 (Path is slower)
                if entry.name.startswith((".", "$")):
                    continue
                if entry.is_dir():
                    subdirectories.append(entry.name)
                elif suffix in AUDIO_SUFFIXES:
                    recording_count += 1
                elif file_suffix and suffix == file_suffix:
                    files.append(entry.name)
    except OSError as error:
        raise InputError(t"Cannot open {directory}: {describe_cause(error)}") from error

    def select_paths(names: list[str]) -> list[Path]:
        return [directory / name for name in sorted(names, key=str.casefold)[:MAX_LISTED_ENTRIES]]

    is_truncated = max(len(subdirectories), len(files)) > MAX_LISTED_ENTRIES
    return DirectoryListing(
        directory, select_paths(subdirectories), select_paths(files), recording_count, is_truncated
    )


def has_recordings(directory: Path) -> bool:
    """Return whether one of the first directories under `directory` has an audio file."""
    return any(
        Path(name).suffix.lower() in AUDIO_SUFFIXES and not name.startswith(".")
        for _, _, names in itertools.islice(os.walk(directory), MAX_SEARCHED_DIRECTORIES)
        for name in names
    )
