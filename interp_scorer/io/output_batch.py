"""Writing a command's files to a directory that may hold earlier output and a user's edits."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from interp_scorer.errors import ErrorCollector, format_truncated_list
from interp_scorer.io.atomic import remove_path, sync_directory, sync_path, translate_write_errors
from interp_scorer.io.checksums import hash_values
from interp_scorer.io.edited_files import BACKUP_INFIX, install_file, move_to_backup, read_checksum
from interp_scorer.io.output_manifest import ManifestEntry, read_manifest, write_manifest
from interp_scorer.messages import Message

logger = logging.getLogger(__name__)

STAGING_DIRECTORY = ".interp-score.part"
LOCK_FILE = ".interp-score.lock"
OUTDATED_DIRECTORY = "outdated"


class OutputBatch:
    """Files that are installed only after all have been staged. Threads may stage concurrently."""

    def __init__(self, directory: Path, producer: str) -> None:
        self._directory, self._producer = directory, producer
        self._new_entries: dict[str, ManifestEntry] = {}

    @contextmanager
    def stage_file(self, name: str, fingerprint: str = "") -> Iterator[Path]:
        """Yield the path at which the block writes the file. `fingerprint` identifies its data."""
        staging_path = self._directory / STAGING_DIRECTORY / name
        with translate_write_errors(self._directory / name):
            yield staging_path
            sync_path(staging_path)
            checksum = read_checksum(staging_path)
        self._new_entries[name] = ManifestEntry(name, checksum, self._producer, fingerprint)

    def commit_files(self, current_fingerprints: Set[str], suffix: str | None) -> None:
        """Install every staged file that is not locked, then raise `InputError` for the others."""
        entries_by_name: dict[str, list[ManifestEntry]] = defaultdict(list)
        old_entries = read_manifest(self._directory)
        for entry in old_entries:
            entries_by_name[entry.name].append(entry)
        # Both versions are recorded first, so that after a kill neither is taken for an edit.
        write_manifest(self._directory, [*old_entries, *self._new_entries.values()])

        collector, outdated_names, unrecorded_names = ErrorCollector(), [], []
        for path in sorted(self._directory.iterdir()):
            entries = entries_by_name[path.name]
            if path.name in self._new_entries:
                continue
            if all(entry.producer != self._producer for entry in entries):
                if path.suffix == suffix and BACKUP_INFIX not in path.name:
                    unrecorded_names.append(path.name)
                continue
            with collector.collect_errors(), translate_write_errors(path):
                if _is_outdated(path, entries, current_fingerprints):
                    (self._directory / OUTDATED_DIRECTORY).mkdir(exist_ok=True)
                    move_to_backup(path, self._directory / OUTDATED_DIRECTORY)
                    outdated_names.append(path.name)
                    entries.clear()
        for name, new_entry in self._new_entries.items():
            with collector.collect_errors(), translate_write_errors(self._directory / name):
                self._install_file(name, entries_by_name[name])
                entries_by_name[name] = [new_entry]

        sync_directory(self._directory)
        write_manifest(
            self._directory, (entry for entries in entries_by_name.values() for entry in entries)
        )
        _log_other_files(self._directory, outdated_names, unrecorded_names)
        collector.raise_errors()

    def _install_file(self, name: str, old_entries: Sequence[ManifestEntry]) -> None:
        checksums = {entry.checksum for entry in old_entries}
        staging_path = self._directory / STAGING_DIRECTORY / name
        install_file(staging_path, self._directory / name, checksums.__contains__)


@contextmanager
def open_output_batch(
    directory: Path,
    command: str,
    run_directory: Path,
    current_fingerprints: Set[str] = frozenset(),
    suffix: str | None = None,
) -> Iterator[OutputBatch]:
    """Yield a batch, and commit it to `directory` if the block succeeds. Raises `InputError`.

    Args:
        directory: The output directory, which is created if necessary.
        command: With `run_directory`, identifies the earlier files that this batch supersedes.
        run_directory: The run that the files show.
        current_fingerprints: An earlier file that the batch does not replace is moved to
            `OUTDATED_DIRECTORY`, unless it has one of these.
        suffix: Files with this extension that `command` is not known to have written are logged.
    """
    # A directory inside the run is moved or copied with it, so its path cannot identify the run.
    is_inside_run = directory.resolve().is_relative_to(run_directory.resolve())
    producer = hash_values(command, "" if is_inside_run else run_directory.resolve())
    staging_directory = directory / STAGING_DIRECTORY
    with translate_write_errors(directory):
        directory.mkdir(parents=True, exist_ok=True)
        with _lock_directory(directory):
            remove_path(staging_directory)  # a killed process may have left it
            staging_directory.mkdir()
            try:
                yield (batch := OutputBatch(directory, producer))
                batch.commit_files(current_fingerprints, suffix)
            finally:
                remove_path(staging_directory)


@contextmanager
def _lock_directory(directory: Path) -> Iterator[None]:
    lock = FileLock(directory / LOCK_FILE)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        logger.info(Message(t"Waiting for another command that is writing to {directory}"))
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _is_outdated(
    path: Path, entries: Sequence[ManifestEntry], current_fingerprints: Set[str]
) -> bool:
    current_entries = [entry for entry in entries if entry.fingerprint in current_fingerprints]
    if len(current_entries) == len(entries):
        return False
    return read_checksum(path) not in {entry.checksum for entry in current_entries}


def _log_other_files(
    directory: Path, outdated_names: Sequence[str], unrecorded_names: Sequence[str]
) -> None:
    if outdated_names:
        logger.warning(
            Message(
                t"{len(outdated_names)} earlier file(s) no longer match the run, and were moved to "
                t"{directory / OUTDATED_DIRECTORY}: {format_truncated_list(outdated_names)}"
            )
        )
    if unrecorded_names:
        logger.warning(
            Message(
                t"{len(unrecorded_names)} other file(s) in {directory} are not known to be from "
                t"this run, and may be outdated: {format_truncated_list(unrecorded_names)}"
            )
        )
