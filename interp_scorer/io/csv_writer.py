"""Writing CSV files that Excel opens correctly."""

import re
from pathlib import Path

import pandas as pd

from interp_scorer.io.atomic import translate_write_errors, write_atomically

_FORMULA_START = r"(?=[=+\-@\t\r])"


def encode_csv(table: pd.DataFrame) -> bytes:
    """Return `table` as UTF-8 CSV with a byte order mark, and without its index.

    A text cell that Excel would evaluate as a formula, such as =1+1, gets a leading apostrophe.
    """
    escaped_table = table.replace(f"^{_FORMULA_START}", "'", regex=True)
    return escaped_table.to_csv(index=False).encode("utf-8-sig")


def unescape_formula(cell: str) -> str:
    """Remove the apostrophe that `encode_csv` adds."""
    return re.sub(f"^'{_FORMULA_START}", "", cell)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write `table` to `path` atomically. Raises `InputError` if `path` cannot be written."""
    with translate_write_errors(path):
        write_atomically(path, encode_csv(table))
