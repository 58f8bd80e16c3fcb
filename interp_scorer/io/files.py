"""Output directories, and output file names that are valid on Windows."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from interp_scorer.errors import InputError
from interp_scorer.io.atomic import describe_write_error

MAX_STEM_CHARACTERS = 60
# A reserved character, a leading dot, or the position before a reserved device name.
_UNSAFE_NAME_PATTERN = re.compile(
    r'[<>:"/\\|?*\0-\x1f]|^\.|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.IGNORECASE
)


class FileNameAllocator:
    """Allocates file names that are distinct even on a case-insensitive file system."""

    def __init__(self) -> None:
        self._used_names: set[str] = set()

    def allocate_name(self, *ids: str) -> str:
        """Return an unused name, without an extension, made of the non-empty `ids`."""
        stem = _UNSAFE_NAME_PATTERN.sub("_", "_".join(filter(None, ids)))[:MAX_STEM_CHARACTERS]
        name, copy_number = stem, 1
        while name.casefold() in self._used_names:
            copy_number += 1
            name = f"{stem} ({copy_number})"
        self._used_names.add(name.casefold())
        return name


@contextmanager
def open_output_directory(directory: Path) -> Iterator[Path]:
    """Create and yield `directory`. An `OSError` in the block is raised as an `InputError`."""
    try:
        directory.mkdir(parents=True, exist_ok=True)
        yield directory
    except OSError as error:
        path = Path(error.filename or directory)
        raise InputError(describe_write_error(path, error)) from error
