"""Checkpoints, so that a slow computation resumes after an interruption."""

import logging
import math
import pickle
import sqlite3
import time
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from interp_scorer.errors import InputError
from interp_scorer.inference.download import get_cache_directory
from interp_scorer.io.checksums import hash_values
from interp_scorer.messages import Message
from interp_scorer.parallel import (
    ProgressCallback,
    count_available_cores,
    ignore_progress,
    map_unordered,
)
from interp_scorer.storage.database import BUSY_TIMEOUT_SECONDS
from interp_scorer.storage.verification import is_environment_error

logger = logging.getLogger(__name__)

COMMIT_INTERVAL_SECONDS = 1  # so that fast tasks share the cost of a commit


def get_checkpoint_path(output_directory: Path, *identity: str) -> Path:
    """Return the checkpoint of the command that writes to `output_directory` with `identity`."""
    name = hash_values(output_directory.resolve(), *identity)
    return get_cache_directory() / "unfinished" / f"{name}.sqlite"


def map_with_checkpoint[Task, Output](
    path: Path,
    create_function: Callable[[], Callable[[Task], Output]],
    tasks: Mapping[str, Task],
    on_progress: ProgressCallback | None = None,
) -> dict[str, Output]:
    """Return the output of each of `tasks` by its key, computing only those not intact in `path`.

    `create_function` returns the function to apply, and is called only if a task remains. `path`
    holds pickles, so it must not come from an untrusted source.
    """
    on_progress = on_progress or ignore_progress
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        outputs = _load_outputs(path, tasks)
        if pending_keys := [key for key in tasks if key not in outputs]:
            function = create_function()
            on_progress(0, len(pending_keys))
            new_outputs = map_unordered(
                lambda key: function(tasks[key]), pending_keys, count_available_cores()
            )
            with closing(_store_outputs(path, new_outputs)) as stored_outputs:
                for count, (key, output) in enumerate(stored_outputs, 1):
                    outputs[key] = output
                    on_progress(count, len(pending_keys))
    except (OSError, sqlite3.Error) as error:
        raise InputError(
            t"Cannot write the checkpoint {path}: {error}. If the disk is full, make room and run "
            t"the same command again"
        ) from error
    return {key: outputs[key] for key in tasks}


def _load_outputs(path: Path, keys: Iterable[str]) -> dict[str, Any]:
    """Return the intact outputs. A corrupt file is renamed, and a new one takes its place."""
    try:
        with closing(sqlite3.connect(path, timeout=BUSY_TIMEOUT_SECONDS)) as database:
            _prepare_database(database)
            return dict(_read_outputs(database, keys))
    except (sqlite3.Error, UnicodeDecodeError) as error:
        if is_environment_error(error):
            raise
    damaged_path = path.replace(path.with_name(f"{path.name}.damaged"))
    logger.warning(
        Message(t"A checkpoint is damaged, so its work is repeated. It is now {damaged_path}")
    )
    with closing(sqlite3.connect(path, timeout=BUSY_TIMEOUT_SECONDS)) as database:
        _prepare_database(database)
    return {}


def _prepare_database(database: sqlite3.Connection) -> None:
    # WAL mode does not work on a network share. Leaving it fails while others have the file open.
    with suppress(sqlite3.OperationalError):
        database.execute("PRAGMA journal_mode = DELETE")
    database.execute("CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, value BLOB)")
    database.execute("CREATE TABLE IF NOT EXISTS checksums (key TEXT PRIMARY KEY, crc INTEGER)")
    if database.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
        raise sqlite3.DatabaseError("quick_check failed")


def _read_outputs(database: sqlite3.Connection, keys: Iterable[str]) -> Iterator[tuple[str, Any]]:
    """A row that an earlier release stored has no checksum, and is accepted if it unpickles."""
    query = (
        "SELECT CAST(value AS BLOB), crc FROM results LEFT JOIN checksums USING (key) "
        "WHERE results.key = ?"
    )
    for key in keys:
        for value, checksum in database.execute(query, [key]).fetchall():
            if value and checksum in (None, _compute_checksum(key, value)):
                with suppress(Exception):  # unpickling can raise anything
                    yield key, pickle.loads(value)


def _store_outputs[Output](
    path: Path, outputs: Iterable[tuple[str, Output]]
) -> Generator[tuple[str, Output]]:
    """Yield each of `outputs`. All that were yielded are stored by the time that this is closed."""
    values: dict[str, bytes] = {}
    commit_time = -math.inf
    with closing(sqlite3.connect(path, timeout=BUSY_TIMEOUT_SECONDS)) as database:
        try:
            for key, output in outputs:
                value = values[key] = pickle.dumps(output)
                if time.monotonic() - commit_time >= COMMIT_INTERVAL_SECONDS:
                    _commit_values(database, values)
                    values, commit_time = {}, time.monotonic()
                yield key, pickle.loads(value)  # a copy, exactly as a resumed call gets
        finally:
            _commit_values(database, values)


def _commit_values(database: sqlite3.Connection, values: Mapping[str, bytes]) -> None:
    checksums = ((key, _compute_checksum(key, value)) for key, value in values.items())
    with database:
        database.executemany("REPLACE INTO results VALUES (?, ?)", values.items())
        database.executemany("REPLACE INTO checksums VALUES (?, ?)", checksums)


def _compute_checksum(key: str, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key.encode()))
