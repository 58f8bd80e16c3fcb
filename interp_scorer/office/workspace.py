"""The directory in which new exams are created, and the list of exams that were opened."""

import json
import threading
from contextlib import suppress
from pathlib import Path

import interp_scorer
from interp_scorer.errors import InputError
from interp_scorer.io.atomic import translate_write_errors, write_atomically
from interp_scorer.io.files import FileNameAllocator
from interp_scorer.office.exam import Exam
from interp_scorer.office.settings import SETTINGS_FILE, read_settings
from interp_scorer.storage.layout import is_run_directory

OPENED_EXAMS_FILE = ".opened-exams.json"  # a list of paths; it is only a convenience


class Workspace:
    def __init__(self, directory: Path) -> None:
        self.directory = directory.resolve()
        self._exams: dict[str, Exam] = {}
        self._lock = threading.Lock()

    def list_exams(self) -> list[Exam]:
        """Return the exams that still exist, the most recently changed first."""
        directories = {path.parent for path in self.directory.glob(f"*/{SETTINGS_FILE}")}
        directories.update(filter(Path.is_dir, map(Path, self._read_opened_paths())))
        ordered = sorted(directories, key=lambda path: path.stat().st_mtime, reverse=True)
        return list(dict.fromkeys(map(self._register_exam, ordered)))

    def find_exam(self, exam_id: str) -> Exam | None:
        if exam_id not in self._exams:
            self.list_exams()
        exam = self._exams.get(exam_id)
        return exam if exam and exam.directory.is_dir() else None

    def create_exam(self, name: str, use_sample: bool = False) -> Exam:
        """Create a directory called `name`, with a copy of the sample exam if `use_sample`."""
        if not (directory_name := FileNameAllocator().allocate_name(name.strip()).rstrip(". ")):
            raise InputError(t"Give the exam a name")
        directory = self.directory / directory_name
        if directory.exists():
            raise InputError(t"{directory} already exists. Open it, or choose another name")
        with translate_write_errors(directory):
            directory.mkdir(parents=True)
        if use_sample:
            interp_scorer.init(directory)
        exam = self._register_exam(directory)
        exam.update_options()
        return exam

    def open_exam(self, directory: Path) -> Exam:
        """Open an exam directory or a run directory, without changing it."""
        exam = Exam(_find_exam_directory(directory.resolve()))
        if not (
            read_settings(exam.directory)
            or is_run_directory(exam.get_run_directory())
            or exam.get_table_path("items")
        ):
            raise InputError(
                t"{directory} holds no exam: it has no item sheet and no results. If it holds "
                t"recordings, create a new exam first"
            )
        path = self.directory / OPENED_EXAMS_FILE
        with self._lock, translate_write_errors(path):
            paths = list(dict.fromkeys([*self._read_opened_paths(), str(exam.directory)]))
            self.directory.mkdir(parents=True, exist_ok=True)
            write_atomically(path, json.dumps(paths).encode())
        return self._register_exam(exam.directory)

    def _register_exam(self, directory: Path) -> Exam:
        exam = Exam(directory)
        return self._exams.setdefault(exam.id, exam)

    def _read_opened_paths(self) -> list[str]:
        with suppress(OSError, ValueError, TypeError):
            return list(map(str, json.loads((self.directory / OPENED_EXAMS_FILE).read_bytes())))
        return []


def _find_exam_directory(directory: Path) -> Path:
    """Return the parent of a run directory if that is its exam, and otherwise `directory`."""
    parent = directory.parent
    if (
        (directory / SETTINGS_FILE).is_file()
        or not is_run_directory(directory)
        or Exam(parent).get_run_directory() != directory
    ):
        return directory
    input_path = Exam(parent).get_recordings_path()
    is_beside_input = input_path is not None and parent in (input_path, input_path.parent)
    return parent if is_beside_input or (parent / SETTINGS_FILE).is_file() else directory
