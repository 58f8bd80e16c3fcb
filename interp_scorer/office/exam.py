"""An exam directory: its settings, item sheet, roster and run."""

import os
import threading
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from interp_scorer.data.rubric import DEFAULT_RUBRIC, Rubric
from interp_scorer.errors import InputError
from interp_scorer.io.checksums import hash_file, hash_values
from interp_scorer.io.exam_session import find_table
from interp_scorer.io.serialization import deserialize_rubric, serialize_rubric
from interp_scorer.office.run_state import RunState, read_run_state
from interp_scorer.office.settings import (
    DEFAULT_RUN_DIRECTORY,
    RUN_OPTIONS,
    SETTINGS_FILE,
    ExamSettings,
    Options,
    read_settings,
    write_settings,
)
from interp_scorer.storage.layout import DATABASE_FILE, is_run_directory

DEFAULT_RECORDINGS_DIRECTORY = "audio"
TABLE_NAMES = ("items", "roster")


class Exam:
    """Thread-safe. An exam that commands made has no settings file until it is first changed."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory.resolve()
        self.id = hash_values(os.path.normcase(self.directory))
        self.is_being_scored = False  # the run is then not read, as each read would verify it
        self.lock = threading.RLock()
        self._run_state = RunState()
        self._database_version: object = None

    @property
    def name(self) -> str:
        is_default = self.directory.name == DEFAULT_RUN_DIRECTORY
        return self.directory.parent.name if is_default else self.directory.name

    def get_run_directory(self) -> Path:
        return self.directory / self._read_settings().run_directory

    def get_run_state(self) -> RunState:
        with self.lock:
            if not self.is_being_scored:
                run_directory = self.get_run_directory()
                version = _get_file_version(run_directory / DATABASE_FILE)
                if not version or version != self._database_version or self._run_state.problems:
                    self._run_state = read_run_state(run_directory, self._run_state)
                    self._database_version = version
            return self._run_state

    def get_options(self) -> Options:
        """Return the saved options, overridden by any that the run has changed since."""
        settings = self._read_settings()
        return dict(settings.options) | {
            name: value
            for name, value in self._get_run_options().items()
            if value != settings.run_options.get(name)
        }

    def update_options(self, **changes: Any) -> None:
        """Save `changes`. A `Path` or a `Rubric` is converted to its stored form."""
        with self.lock:
            settings = self._read_settings()
            if self.get_run_state().signature and not settings.scored_inputs_hash:
                settings = replace(settings, scored_inputs_hash=self.hash_inputs())
            options = {name: self._serialize_option(value) for name, value in changes.items()}
            write_settings(
                self.directory,
                replace(
                    settings,
                    options={**self.get_options(), **options},
                    run_options=self._get_run_options() or settings.run_options,
                ),
            )

    def get_rubric(self) -> Rubric:
        rubric = self.get_options().get("rubric")
        return deserialize_rubric(rubric) if rubric else DEFAULT_RUBRIC

    def get_recordings_path(self) -> Path | None:
        """Return the directory of recordings, or the responses table that a command scored."""
        if path := self.get_options().get("recordings"):
            return self.directory / path
        default_path = self.directory / DEFAULT_RECORDINGS_DIRECTORY
        return default_path if default_path.is_dir() else None

    def get_table_path(self, name: str) -> Path | None:
        """Return the file of one of `TABLE_NAMES`: the chosen one, or the one that `score` finds.

        Raises `InputError` if several files could be it.
        """
        if path := self.get_options().get(name):
            return self.directory / path
        if recordings := self.get_recordings_path():
            directory = recordings.parent if recordings.is_file() else recordings
            if path := _find_table(directory, name):
                return path
        path = _find_table(self.directory, name)
        return path if path and path.parent == self.directory else None

    def hash_inputs(self) -> str:
        """Return a hash of the tables' contents and of where the recordings are."""
        try:
            with self.lock:
                paths = map(self.get_table_path, TABLE_NAMES)
                checksums = [path and hash_file(path) for path in paths]
        except InputError:
            checksums = []
        return hash_values(self._serialize_option(self.get_recordings_path()), checksums)

    def record_scored_inputs(self, inputs_hash: str) -> None:
        with self.lock:
            settings = replace(self._read_settings(), scored_inputs_hash=inputs_hash)
            write_settings(self.directory, settings)
            self.update_options()

    def has_unscored_changes(self) -> bool:
        """Return whether the options or tables differ from those that the run was scored with."""
        state, settings, options = self.get_run_state(), self._read_settings(), self.get_options()
        if not state.signature or state.is_finalized:
            return False
        run_options = self._get_run_options()
        if any(options.get(name) != run_options[name] for name in (*RUN_OPTIONS, "rubric")):
            return True
        scored_hash = settings.scored_inputs_hash
        return bool(scored_hash) and scored_hash != self.hash_inputs()

    def _read_settings(self) -> ExamSettings:
        with self.lock:  # Windows cannot replace a file that another thread is reading
            settings = read_settings(self.directory)
        return settings or ExamSettings(_find_run_directory(self.directory))

    def _get_run_options(self) -> Options:
        state = self.get_run_state()
        if not state.signature or not (input_path := state.metadata.input_path):
            return {}
        options = {name: getattr(state.metadata.options, name) for name in RUN_OPTIONS}
        input_path = self._locate_input(input_path)
        items = state.metadata.options.items
        options |= {
            "rubric": state.signature.rubric,
            "recordings": input_path,
            "items": items and self._locate_item_sheet(input_path, items),
        }
        return {name: self._serialize_option(value) for name, value in options.items()}

    def _locate_input(self, stored_path: Path) -> Path:
        """Return this directory's own recordings, if it is a moved or copied exam."""
        settings, own_path = self._read_settings(), self.directory / stored_path.name
        chosen_paths = [settings.options.get("recordings"), settings.run_options.get("recordings")]
        if str(stored_path) in chosen_paths or stored_path.is_relative_to(self.directory):
            return stored_path
        is_copy = is_run_directory(stored_path.parent / settings.run_directory)
        is_relocated = own_path.exists() and (is_copy or not stored_path.exists())
        return own_path if is_relocated else stored_path

    def _locate_item_sheet(self, input_path: Path, relative_path: Path) -> Path:
        """The run stores it relative to its input, which does not move with the exam."""
        path, own_path = Path(os.path.normpath(input_path / relative_path)), relative_path.name
        settings = self._read_settings()
        is_own = own_path in (settings.options.get("items"), settings.run_options.get("items"))
        is_copy = (path.parent / SETTINGS_FILE).is_file()
        return self.directory / own_path if is_own and (is_copy or not path.exists()) else path

    def _serialize_option(self, value: Any) -> Any:
        if isinstance(value, Rubric):
            rubric = serialize_rubric(value)
            return rubric | {"levels": list(map(list, rubric["levels"]))}
        if isinstance(value, Path):
            is_inside = value.is_relative_to(self.directory)
            return value.relative_to(self.directory).as_posix() if is_inside else str(value)
        return value


def _find_run_directory(exam_directory: Path) -> str:
    """Return the relative path of the run in a directory that has no settings file."""
    if is_run_directory(exam_directory):
        return "."
    names = [path.parent.name for path in exam_directory.glob(f"*/{DATABASE_FILE}")]
    return names[0] if len(names) == 1 else DEFAULT_RUN_DIRECTORY


def _find_table(directory: Path, name: str) -> Path | None:
    """Like `find_table`, but a directory of recordings is listed only after it has changed."""
    versions = tuple(map(_get_file_version, (directory, directory.parent)))
    path = _find_table_in_version(directory, name, versions)
    return path if not path or path.exists() else find_table(directory, name)


@lru_cache(maxsize=64)
def _find_table_in_version(directory: Path, name: str, _versions: object) -> Path | None:
    return find_table(directory, name)


def _get_file_version(path: Path) -> tuple[int, ...] | None:
    """Return a value that changes with the file or directory `path`, or None if it is absent."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size
