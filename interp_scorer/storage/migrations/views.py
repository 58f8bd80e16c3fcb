"""Present an earlier format as the current one, without changing or copying the database."""

import sqlite3
from contextlib import closing
from functools import cache

from interp_scorer.storage.migrations.schema import migrate_schema

_COLUMNS_QUERY = """
    SELECT tables.name, columns.name, coalesce(columns.dflt_value, 'NULL')
    FROM main.sqlite_master AS tables, pragma_table_info(tables.name, 'main') AS columns
    WHERE tables.type = 'table'
"""


def create_upgrade_views(connection: sqlite3.Connection) -> None:
    """Shadow each table that is absent, or that lacks columns, with a temporary view."""
    connection.execute("PRAGMA temp_store = MEMORY")
    stored_tables = _read_column_defaults(connection)
    for table, defaults in _get_current_column_defaults().items():
        stored_columns = stored_tables.get(table, {})
        if added := [
            f"{default} AS [{name}]"
            for name, default in defaults.items()
            if name not in stored_columns
        ]:
            source = f"rowid, * FROM main.{table}" if stored_columns else "0 AS rowid WHERE 0"
            connection.execute(f"CREATE TEMP VIEW {table} AS SELECT {', '.join(added)}, {source}")


@cache
def _get_current_column_defaults() -> dict[str, dict[str, str]]:
    with closing(sqlite3.connect(":memory:")) as connection:
        migrate_schema(connection)
        return _read_column_defaults(connection)


def _read_column_defaults(connection: sqlite3.Connection) -> dict[str, dict[str, str]]:
    """Return the SQL default of each column, by table and column name."""
    tables: dict[str, dict[str, str]] = {}
    for table, column, default in connection.execute(_COLUMNS_QUERY):
        tables.setdefault(table, {})[column] = default
    return tables
