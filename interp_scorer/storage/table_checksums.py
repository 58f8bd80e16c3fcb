"""A checksum of each table, since SQLite does not notice changed bytes within a row.

A table's checksum is the sum of 32-bit hashes of its definition and of each row. Triggers update it
in the transaction that changes a row, at a cost that does not depend on the size of the table.
"""

import sqlite3
from collections.abc import Iterable

import xxhash

CHECKSUMS_TABLE = "checksums"
REVISION_KEY = "revision"  # the row of `CHECKSUMS_TABLE` that counts transactions
FORMAT_5_TABLES = (
    "run", "signatures", "items", "roster", "responses", "reviews", "corrections", "history",
    "exports", "outcomes", "explanations", "hearings",
)  # fmt: skip
TABLES = (*FORMAT_5_TABLES, "cuts", "cut_moves", "dismissals")


def hash_row(*values: object) -> int:
    """Return the upper 32 bits of the XXH3 of `values`. It is part of the run format."""
    fields = [b"\1" + value if type(value) is bytes else str(value).encode() for value in values]
    return xxhash.xxh3_64_intdigest(b"\0".join(fields)) >> 32


def initialize_checksums(connection: sqlite3.Connection) -> None:
    """Store the checksum of each table as it is now."""
    _register_function(connection)
    for table in TABLES:
        checksum = _format_table_checksum(connection, table)
        connection.execute(f"REPLACE INTO {CHECKSUMS_TABLE} VALUES ('{table}', {checksum})")


def install_triggers(connection: sqlite3.Connection, tables: Iterable[str] = TABLES) -> None:
    """Make writes to `tables` through `connection` update the checksums. No trigger is stored."""
    _register_function(connection)
    connection.execute("PRAGMA recursive_triggers = ON")  # so that REPLACE fires DELETE triggers
    events = {
        "BEFORE DELETE": ("-", "OLD"),
        "BEFORE UPDATE": ("-", "OLD"),
        "AFTER UPDATE": ("+", "NEW"),
        "AFTER INSERT": ("+", "NEW"),
    }
    for table in tables:
        row_hash = _format_row_hash(connection, table)
        for event, (operator, row) in events.items():
            connection.execute(
                f"""CREATE TEMP TRIGGER "{event} {table}" {event} ON main.{table} BEGIN
                UPDATE {CHECKSUMS_TABLE} SET value = value {operator} (
                    SELECT {row_hash} FROM {table} WHERE rowid = {row}.rowid
                ) WHERE name = '{table}'; END"""
            )


def find_changed_table(connection: sqlite3.Connection, format_version: int) -> str | None:
    """Return the first table that does not match its checksum, or None."""
    _register_function(connection)
    for table in FORMAT_5_TABLES if format_version == 5 else TABLES:
        # One statement, so that both values are from the same transaction.
        checksum = _format_table_checksum(connection, table)
        query = f"SELECT 1 FROM {CHECKSUMS_TABLE} WHERE name = '{table}' AND value = {checksum}"
        if not connection.execute(query).fetchall():
            return table
    return None


def read_checksums(connection: sqlite3.Connection) -> dict[str, int]:
    """Return the stored checksum of each table, and the revision under `REVISION_KEY`."""
    return dict(map(tuple, connection.execute(f"SELECT name, value FROM {CHECKSUMS_TABLE}")))


def _register_function(connection: sqlite3.Connection) -> None:
    connection.create_function("hash_row", -1, hash_row, deterministic=True)


def _format_row_hash(connection: sqlite3.Connection, table: str) -> str:
    columns = connection.execute(f"SELECT * FROM {table} LIMIT 0").description
    return f"hash_row(rowid, {', '.join(f'[{name}]' for name, *_ in columns)})"


def _format_table_checksum(connection: sqlite3.Connection, table: str) -> str:
    return f"""(SELECT coalesce(sum({_format_row_hash(connection, table)}), 0) FROM {table})
        + (SELECT hash_row(sql) FROM sqlite_master WHERE name = '{table}')"""
