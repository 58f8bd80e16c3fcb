"""What a workspace holds: its marks, its output files and its model."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import interp_scorer
from interp_scorer.errors import InputError, ModelError
from interp_scorer.io.checksums import hash_file
from interp_scorer.scoring.serialization import compute_model_checksum
from interp_scorer.storage.layout import MODELS_SUBDIRECTORY, is_run_directory
from interp_scorer.storage.reader import open_reader

type Rows = frozenset[tuple[object, ...]]

TIMESTAMP_PATTERN = re.compile(r"\d{4}-\d\d-\d\d[T ][\d:+.Z-]+")
MACHINE_MARK_QUERY = "SELECT fingerprint, raw_score, transcript, flags FROM outcomes"


@dataclass(frozen=True)
class OutputState:
    """The state of a run directory or a model directory."""

    machine_marks: Rows = frozenset()
    examiner_changes: Rows = frozenset()  # marks and corrected transcripts
    exported_checksums: frozenset[str] = frozenset()  # hashed from memory, before each write
    file_checksums: dict[str, str] = field(default_factory=dict)  # of the visible files, by name
    tables: dict[str, list[str]] = field(default_factory=dict)  # sorted rows, without timestamps
    model_checksum: str | None = None  # None if there is no model, or it is refused


def read_state(directory: Path) -> OutputState:
    """Read a copy of a run, recovered if necessary, so that `directory` keeps any damage."""
    paths = [path for path in directory.glob("[!.]*") if path.suffix not in ("", ".lease")]
    paths = [path for path in paths if ".sqlite" not in path.name]
    model_checksum = None
    with suppress(ModelError):
        model_checksum = compute_model_checksum(directory)
    return OutputState(
        *_read_run(directory),
        file_checksums={path.name: hash_file(path) for path in paths},
        tables={path.name: _read_rows(path) for path in paths if path.suffix == ".csv"},
        model_checksum=model_checksum,
    )


def iter_file_names(workspace: Path) -> Iterator[str]:
    """Yield the relative path of each file that is not empty."""
    for directory, _, names in workspace.walk():
        for name in names:
            if (directory / name).stat().st_size:
                yield (directory / name).relative_to(workspace).as_posix()


def _read_rows(path: Path) -> list[str]:
    return sorted(TIMESTAMP_PATTERN.sub("", path.read_text("utf-8", "replace")).splitlines())


def _read_run(directory: Path) -> tuple[Rows, Rows, frozenset[str]]:
    """Return nothing for a run that cannot be recovered."""
    if is_run_directory(directory):
        with tempfile.TemporaryDirectory() as name, suppress(InputError):
            ignore = shutil.ignore_patterns(MODELS_SUBDIRECTORY, "*.lease")
            copy = Path(shutil.copytree(directory, Path(name, "run"), ignore=ignore))
            interp_scorer.recover(copy)
            with open_reader(copy) as reader:
                log, database = reader.review_log, reader.database
                return (
                    frozenset(map(tuple, database.execute(MACHINE_MARK_QUERY))),
                    frozenset(
                        [(rating.key, rating.mark, rating.examiner) for rating in log.get_ratings()]
                        + [(change.key, change.transcript) for change in log.get_corrections()]
                    ),
                    frozenset(database.fetch_column("SELECT checksum FROM exports")),
                )
    return frozenset(), frozenset(), frozenset()
