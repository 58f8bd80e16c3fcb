"""Detect recordings that were added or replaced after the run was scored."""

from pathlib import Path

from interp_scorer.errors import InputError, format_truncated_list
from interp_scorer.io.checksums import hash_file
from interp_scorer.io.recording_files import iter_files
from interp_scorer.io.recording_names import AUDIO_SUFFIXES
from interp_scorer.storage.reader import open_reader


def check_recordings_scored(run_directory: Path, recordings_directory: Path) -> None:
    """Raise `InputError` if the run lacks the contents of an audio file in the directory."""
    with open_reader(run_directory) as reader:
        records = reader.get_records()
    checksums = {record.checksum for record in records}  # an unreadable file's is empty
    unhashed_paths = {r.resolve_path(recordings_directory) for r in records if not r.checksum}
    if names := [
        path.name
        for path in iter_files(recordings_directory)
        if path.suffix.lower() in AUDIO_SUFFIXES
        and path not in unhashed_paths
        and hash_file(path) not in checksums
    ]:
        raise InputError(
            t"These recordings are new or have changed since the exam was scored: "
            t"{format_truncated_list(names)}. First use `score`"
        )
