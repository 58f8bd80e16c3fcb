"""The connection to a run's SQLite database."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from interp_scorer.storage.layout import (
    BACKUP_FILE,
)
from interp_scorer.storage.lease import has_remote_writer

BUSY_TIMEOUT_SECONDS = 60  # long enough for a reader, such as `evaluate`, to finish

type Parameters = Sequence[object] | Mapping[str, object]


class Database(sqlite3.Connection):
    """A connection whose rows are indexed by column name."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.row_factory = sqlite3.Row

    def fetch_column(self, query: str, *parameters: object) -> list[Any]:
        return [value for [value] in self.execute(query, parameters)]

    def fetch_value(self, query: str, *parameters: object) -> Any:
        """Return the first column of the first row, or None if there is no row."""
        row = self.execute(query, parameters).fetchone()
        return row[0] if row else None

    def insert_rows(self, table: str, rows: Iterable[Mapping[str, object]]) -> None:
        """Insert `rows`, which name every column, replacing any with the same primary key."""
        columns = self.execute(f"SELECT * FROM {table} LIMIT 0").description
        placeholders = ", ".join(f":{name}" for name, *_ in columns)
        self.write_rows(f"REPLACE INTO {table} VALUES ({placeholders})", rows)

    def write_rows(self, statement: str, rows: Iterable[Parameters]) -> None:
        """Execute `statement` for each of `rows`. Every write to a run must use this method."""
        self.executemany(statement, rows)

    @contextmanager
    def open_transaction(self) -> Iterator[None]:
        """Commit the block's writes, or roll them back if it raises."""
        with self:
            yield


def connect_database[Connection: Database = Database](
    path: Path,
    *,
    read_only: bool = False,
    factory: type[Connection] = Database,  # type: ignore[assignment]
) -> Connection:
    """Open the existing database at `path`.

    A `read_only` connection still rolls back the journal that a crash has left, unless another
    host holds the lease: its locks may not be visible here, so its transaction may be in progress.
    """
    run_directory = path.parents[1] if path.name == BACKUP_FILE.name else path.parent
    mode = "ro" if read_only and has_remote_writer(run_directory) else "rw"
    uri = f"{format_file_uri(path.absolute())}?mode={mode}"
    return sqlite3.connect(uri, timeout=BUSY_TIMEOUT_SECONDS, factory=factory, uri=True)


def format_file_uri(path: PurePath) -> str:
    """Return a URI with an empty authority, since SQLite rejects a UNC path's host name there."""
    text = path.as_posix()
    return "file://" + quote(os.fsencode(text if text.startswith("/") else f"/{text}"), safe="/:")
