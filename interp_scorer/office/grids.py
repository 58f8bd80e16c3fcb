"""The item sheet and the roster as grids of text, which may be saved while they have problems."""

import codecs
import csv
import io
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from interp_scorer.catalogs import LANGUAGES
from interp_scorer.errors import InputError
from interp_scorer.io.input_warnings import collect_warnings
from interp_scorer.io.item_sheet import ITEM_COLUMNS, read_item_sheet
from interp_scorer.io.roster import ROSTER_COLUMNS, read_roster
from interp_scorer.io.table_locations import ColumnName, iter_row_locations
from interp_scorer.io.tables import ColumnAliases, read_table
from interp_scorer.messages import Message, translate_message

MAX_GRID_ROWS = 50_000
FIRST_ROW_NUMBER = 2  # the header is row 1, as in Excel
# Headers that are the candidate ID only in a roster that has no other column for it.
STUDENT_ID_HEADERS = ("学号", "学生学号", "学籍号", "student id", "student number")
ABSENCE_REMARKS = frozenset(["缺考", "absent"])

type GridRow = Mapping[str, str]  # the text of each cell, by column name


@dataclass(frozen=True)
class GridSchema:
    name: str  # the parameter of `score`, and the stem of the file
    aliases: ColumnAliases
    required_columns: tuple[str, ...]
    basic_columns: tuple[str, ...]  # shown even if they are empty
    further_columns: tuple[str, ...]  # shown on request
    read_file: Callable[[Path], object]

    def get_header(self, column: str, language: str) -> str:
        """Return a header that the table's reader accepts, in `language`."""
        return translate_message(ColumnName(column, self.aliases.get(column, ())), language)

    def list_columns(self, rows: Sequence[GridRow]) -> list[str]:
        """Return the basic columns, and then every other that has text in `rows`."""
        filled = {column: None for row in rows for column, text in row.items() if text}
        further_columns = [column for column in self.further_columns if column in filled]
        return list(dict.fromkeys([*self.basic_columns, *further_columns, *filled]))


@dataclass(frozen=True)
class GridFindings:
    """Messages by row index. The index None has those about the whole table."""

    problems: Mapping[int | None, list[str]]
    warnings: Mapping[int | None, list[str]]


GRID_SCHEMAS = {
    "items": GridSchema(
        name="items",
        aliases=ITEM_COLUMNS,
        required_columns=("item", "source", "reference"),
        basic_columns=("item", "source", "reference", "keywords", "points", "section"),
        further_columns=("reference 2", "examiner only", "form", "weight", "start", "end"),
        read_file=read_item_sheet,
    ),
    "roster": GridSchema(
        name="roster",
        aliases=ROSTER_COLUMNS,
        required_columns=("candidate",),
        basic_columns=("candidate", "name", "absent"),
        further_columns=("form", "waive fluency"),
        read_file=read_roster,
    ),
}


def encode_grid(schema: GridSchema, rows: Sequence[GridRow], language: str) -> bytes:
    """Return a CSV file that has every cell as it was typed."""
    columns, text = schema.list_columns(rows), io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(schema.get_header(column, language) for column in columns)
    writer.writerows([row.get(column, "") for column in columns] for row in rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")


def read_grid(schema: GridSchema, path: Path) -> list[GridRow]:
    """Return the rows of a file from `encode_grid` verbatim, or those of any other table."""
    with suppress(OSError, UnicodeDecodeError, csv.Error):
        for language in LANGUAGES:
            prefix = encode_grid(schema, [], language).rstrip()
            with path.open("rb") as file:
                if file.read(len(prefix)) == prefix:
                    return _decode_grid(schema, path.read_bytes(), language)
    table_rows = read_table(
        path,
        schema.aliases,
        schema.required_columns,
        keep_others=True,
        unchecked_columns=schema.aliases.keys(),
        max_rows=MAX_GRID_ROWS,
    )
    return [dict(row.cells) for row in table_rows]


def import_grid(schema: GridSchema, path: Path) -> list[GridRow]:
    """Like `read_grid`, but a roster may have one of `STUDENT_ID_HEADERS` as its ID column."""
    try:
        return read_grid(schema, path)
    except InputError as error:
        if schema.name != "roster" or not any(map(_names_missing_column, error.problems)):
            raise
    aliases = {**schema.aliases, "candidate": (*schema.aliases["candidate"], *STUDENT_ID_HEADERS)}
    return read_grid(replace(schema, aliases=aliases), path)


def check_grid(schema: GridSchema, rows: Sequence[GridRow], language: str) -> GridFindings:
    """Run the reader that `score` uses on `rows`, none of which may be empty."""
    problems: Sequence[str] = ()
    directory = Path(tempfile.mkdtemp())
    try:
        path = directory / f"{schema.name}.csv"
        path.write_bytes(encode_grid(schema, rows, language))
        with collect_warnings() as warnings:
            try:
                if rows:
                    schema.read_file(path)
            except InputError as error:
                problems = error.problems
    finally:
        shutil.rmtree(directory, ignore_errors=True)
    warnings_by_row = _group_by_row(warnings)
    if schema.name == "roster":
        for index, message in _find_absence_remarks(rows):
            warnings_by_row.setdefault(index, []).append(message)
    return GridFindings(_group_by_row(problems), warnings_by_row)


def _names_missing_column(message: str) -> bool:
    values = message.values if isinstance(message, Message) else ()
    return isinstance(message, ColumnName) or any(map(_names_missing_column, values))


def _find_absence_remarks(rows: Sequence[GridRow]) -> Iterator[tuple[int, Message]]:
    """Yield each row index and warning. A remark is not applied: it may be of an earlier exam."""
    for index, row in enumerate(rows):
        if row.get("absent", "").strip():
            continue
        for column, text in row.items():
            if column not in ROSTER_COLUMNS and text.strip().casefold() in ABSENCE_REMARKS:
                yield (
                    index,
                    Message(
                        t"The column “{column}” says “{text}”, but is not read. If this "
                        t"candidate was absent, enter yes in the column “absent”"
                    ),
                )


def _decode_grid(schema: GridSchema, contents: bytes, language: str) -> list[GridRow]:
    text = contents.removeprefix(codecs.BOM_UTF8).decode()
    headers, *records = csv.reader(io.StringIO(text, newline=""))
    names = {schema.get_header(column, language): column for column in reversed([*schema.aliases])}
    columns = [names.get(header, header) for header in headers]
    return [dict(zip(columns, cells, strict=False)) for cells in records if any(cells)]


def _group_by_row(messages: Sequence[str]) -> dict[int | None, list[str]]:
    groups = defaultdict(list)
    for message in messages:
        location = next(iter_row_locations(message), None)
        groups[location.row_number - FIRST_ROW_NUMBER if location else None].append(message)
    return dict(groups)
