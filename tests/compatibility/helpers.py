"""File, SQLite and table helpers that import nothing from the package under test."""

import hashlib
import io
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd

FIXTURES = Path(__file__).parent / "fixtures"
# The largest accepted difference in a score that is recomputed in float32, on the 0-2 scale.
SCORE_TOLERANCE = 0.005


def read_text_table(source):
    """Read a CSV file or buffer with every cell as a string."""
    return pd.read_csv(source, dtype=str, keep_default_na=False)


def assert_table_matches(table, expected_path, tolerance=1e-9, ignored_columns=()):
    """Compare the DataFrame `table` with a CSV file, ignoring columns that the file lacks.

    Non-integer numbers may differ by `tolerance`. All other cells must be equal as text.
    """
    expected = read_text_table(expected_path).drop(columns=list(ignored_columns))
    actual = read_text_table(io.StringIO(table.to_csv(index=False)))
    assert [name for name in actual if name in expected] == list(expected)
    assert len(actual) == len(expected)
    for name, cells in expected.items():
        message = f"column {name} of {expected_path}"
        is_numeric = cells.str.fullmatch(r"(-?\d+(\.\d+)?(e[-+]\d+)?)?").all()
        if is_numeric and cells.str.contains(".", regex=False).any():
            np.testing.assert_allclose(
                pd.to_numeric(actual[name]),
                pd.to_numeric(cells),
                rtol=0,
                atol=tolerance,
                err_msg=message,
            )
        else:
            assert list(actual[name]) == list(cells), message


def execute_sql(run_directory, statement, *parameters):
    """Execute and commit `statement` on a run's database, and return the rows as tuples."""
    with closing(sqlite3.connect(run_directory / "run.sqlite")) as connection, connection:
        return connection.execute(statement, parameters).fetchall()


def hash_files(directory):
    """Map the relative path of every file under `directory` to its SHA-256."""
    return {
        path.relative_to(directory): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in directory.rglob("*")
        if path.is_file()
    }


def collect_json_paths(value, path="$"):
    """Return the path of every key in a decoded JSON value, with list indices collapsed.

    A list within a list is a positional record, so its length is part of its path.
    """
    paths = {path}
    if isinstance(value, dict):
        for key, child in value.items():
            paths |= collect_json_paths(child, f"{path}.{key}")
    elif isinstance(value, list):
        for child in value:
            if isinstance(child, list):
                paths.add(f"{path}[record of {len(child)}]")
            elif isinstance(child, dict):
                paths |= collect_json_paths(child, f"{path}[]")
    return paths
