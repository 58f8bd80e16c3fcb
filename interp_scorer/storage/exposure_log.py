"""Which marks each examiner has been shown, so that a later mark can be recorded as blind or not.

It is not in the database: a page view must not wait for a writer, migrate or change a finalized
run, or make other processes verify the database again. Each process appends JSON lines to its own
file for each examiner, so no lock is needed, even on a network share.
"""

import json
import os
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from platformdirs import user_state_path

from interp_scorer.data.ratings import HumanRating, get_timestamp, normalize_examiner
from interp_scorer.errors import InputError
from interp_scorer.io.checksums import hash_values
from interp_scorer.storage.records import ResponseRecord

EXPOSURES_SUBDIRECTORY = "exposures"


@dataclass
class Exposures:
    """What one examiner has been shown."""

    response_ids: set[str] = field(default_factory=set)  # of machine scores
    rating_numbers: set[int] = field(default_factory=set)  # of colleagues' ratings
    is_complete: bool = True  # false if a part of the log cannot be read

    def has_machine_score(self, record: ResponseRecord) -> bool:
        return not self.is_complete or not self.response_ids.isdisjoint(_list_ids(record))

    def has_any_rating(self, ratings: Iterable[HumanRating]) -> bool:
        return any(rating.sequence_number in self.rating_numbers for rating in ratings)


class ExposureLog:
    """Reads all of `directories`, and writes to the first that is writable. Not thread-safe."""

    def __init__(self, directories: Sequence[Path]) -> None:
        self._directories = directories
        self._writer_ids = {directory: secrets.token_hex(4) for directory in directories}
        self._exposures: dict[str, Exposures] = {}  # by examiner ID
        self._read_offsets: dict[str, int] = {}  # by file path

    @classmethod
    def from_run_directory(cls, run_directory: Path) -> Self:
        """While `run_directory` is read-only, its log continues in the user's own directory."""
        run_id = hash_values(run_directory.resolve())
        user_directory = user_state_path("interp-score", False) / EXPOSURES_SUBDIRECTORY / run_id
        return cls([run_directory / EXPOSURES_SUBDIRECTORY, user_directory])

    def load_exposures(self, examiner: str) -> Exposures:
        """Return the exposures of `examiner`, including those that other processes have added."""
        examiner_id = hash_values(normalize_examiner(examiner))
        exposures = self._exposures.setdefault(examiner_id, Exposures())
        is_complete = True
        for directory in filter(os.path.isdir, self._directories):
            try:
                for path in directory.iterdir():
                    if path.name.startswith(examiner_id):
                        is_complete &= self._read_new_lines(path, exposures)
            except OSError:
                is_complete = False
        exposures.is_complete = is_complete
        return exposures

    def add_exposures(
        self, examiner: str, records: Iterable[ResponseRecord], ratings: Iterable[HumanRating]
    ) -> None:
        """Record that `examiner` is about to see `ratings`, and the machine scores of `records`.

        Raises `InputError` if no directory is writable. They must not be shown then.
        """
        known = self.load_exposures(examiner)
        response_ids = {id_ for record in records for id_ in _list_ids(record)} - known.response_ids
        numbers = {rating.sequence_number for rating in ratings} - known.rating_numbers
        if response_ids or numbers:
            entry = {
                "time": get_timestamp(),
                "examiner": examiner,
                "responses": sorted(response_ids),
                "reviews": sorted(numbers),
            }
            self._append_line(hash_values(normalize_examiner(examiner)), json.dumps(entry))

    def _append_line(self, examiner_id: str, line: str) -> None:
        errors = []
        for directory in self._directories:
            try:
                directory.mkdir(parents=True, exist_ok=True)
                path = directory / f"{examiner_id}-{self._writer_ids[directory]}.jsonl"
                with path.open("ab") as file:
                    file.write(f"{line}\n".encode())
                    file.flush()
                    os.fsync(file.fileno())
                return
            except OSError as error:
                errors.append(error)
                self._writer_ids[directory] = secrets.token_hex(4)  # a partial line stays last
        raise InputError(
            t"Cannot record which marks you have seen, so this page is not shown: {errors[0]}. If "
            t"the disk is full, make room and try again"
        )

    def _read_new_lines(self, path: Path, exposures: Exposures) -> bool:
        """Return whether they were all valid. A line without a newline was never acknowledged."""
        offset = self._read_offsets.get(str(path), 0)
        if path.stat().st_size <= offset:
            return True
        with path.open("rb") as file:
            file.seek(offset)
            text = file.read()
        is_valid = True
        for line in text.split(b"\n")[:-1]:
            try:
                entry = json.loads(line)
                exposures.response_ids.update(entry["responses"])
                exposures.rating_numbers.update(map(int, entry["reviews"]))
            except ValueError, LookupError, TypeError:
                is_valid = False
        if is_valid:
            self._read_offsets[str(path)] = offset + text.rfind(b"\n") + 1
        return is_valid


def _list_ids(record: ResponseRecord) -> list[str]:
    """Return two IDs: the first survives a changed recording or cut, and the second a renaming."""
    key_id = "\t".join(record.key)
    return [key_id, record.response_hash] if record.file and record.response_hash else [key_id]
