"""Parsing a delimited text file or a workbook into worksheets of raw cells."""

import csv
import io
import re
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from xml.etree.ElementTree import ParseError

import xlrd
from python_calamine import CalamineError
from xlrd.compdoc import CompDocError

from interp_scorer.errors import InputError
from interp_scorer.io.table_locations import RowLocation
from interp_scorer.io.text_decoding import decode_text
from interp_scorer.io.text_size import DELIMITERS, measure_delimited_text
from interp_scorer.io.workbooks.base import (
    MAX_ROWS,
    RawRow,
    Worksheet,
    check_byte_count,
    check_dimensions,
    check_filled_row_count,
)
from interp_scorer.io.workbooks.ods import read_ods
from interp_scorer.io.workbooks.xls import read_xls
from interp_scorer.io.workbooks.xlsx import read_xlsx
from interp_scorer.messages import describe_cause

HEADER_SEARCH_ROWS = 20
HEADER_SEARCH_CHARACTERS = 100_000
MAX_FIELD_CHARACTERS = 50_000_000  # above every reader's own limit, which is reported by row

HeaderScorer = Callable[[RawRow], int]  # higher for a row that is more likely to be the header

# What the parsers raise for a damaged or encrypted workbook.
_WORKBOOK_ERRORS = (
    *(CalamineError, xlrd.XLRDError, CompDocError, ParseError, zipfile.BadZipFile, zlib.error),
    *(struct.error, AssertionError, EOFError, LookupError, OverflowError, RuntimeError, ValueError),
)
_MARKUP_START = re.compile(
    r"\s*(?:<(?:!doctype|html|\?xml|table|meta|head|style)|mime-version:)", re.I
)


def read_worksheets(
    path: Path, score_header: HeaderScorer, max_rows: int = MAX_ROWS
) -> list[Worksheet]:
    """Return each worksheet of a workbook, or a text file as a single worksheet.

    The contents decide the format, whatever the suffix. `score_header` is used to detect the
    delimiter of a text file. A text file or XLSX with over `max_rows` filled rows after its first
    is refused without parsing.
    """
    try:
        check_byte_count(path.name, path.stat().st_size)
        contents = path.read_bytes()
    except OSError as error:
        raise InputError(t"{path}: cannot be read: {describe_cause(error)}") from error
    if not contents:
        raise InputError(t"{path.name}: the file is empty")
    try:
        file_format = xlrd.inspect_format(content=contents)
        match file_format:
            case "xlsx":
                return read_xlsx(contents, path.name, max_rows)
            case "xls":
                return read_xls(contents, path.name)
            case "ods":
                return read_ods(contents, path.name)
    except _WORKBOOK_ERRORS as error:
        raise InputError(
            t"{path}: cannot be read, as it is damaged or has a password. "
            t"Open it in Excel, and save it as XLSX without a password"
        ) from error
    if file_format:
        raise InputError(t"{path.name}: unsupported format ({file_format}). Save it as XLSX")
    size = measure_delimited_text(contents)
    check_dimensions(path.name, size.line_count, size.cell_count)
    check_filled_row_count(path.name, size.filled_row_count, max_rows)
    rows = _read_delimited_text(contents, path, score_header)
    return [Worksheet(path.name, rows, is_delimited_text=True)]


def _read_delimited_text(contents: bytes, path: Path, score_header: HeaderScorer) -> list[RawRow]:
    text = decode_text(contents, path.name)
    if _MARKUP_START.match(text):
        raise InputError(
            t"{path.name}: a web page (HTML) or XML file, not a spreadsheet. Open it in Excel, and "
            t"save it as XLSX"
        )
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FIELD_CHARACTERS))
    delimiter = _detect_delimiter(text, score_header)
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")  # a quarter of StringIO's memory
    rows: list[RawRow] = []
    try:
        # If this raises, `rows` retains the rows before the malformed one.
        rows.extend(_parse_lines(lines, delimiter, strict=True))
    except csv.Error as error:
        raise InputError(
            t"{RowLocation(path, len(rows) + 1)}: a stray quotation mark. Remove it, or "
            t"save the table as XLSX"
        ) from error
    return rows


def _detect_delimiter(text: str, score_header: HeaderScorer) -> str:
    """Return the delimiter that yields the best header row.

    Counting occurrences would fail, because key points contain many semicolons.
    """
    first_lines = text[:HEADER_SEARCH_CHARACTERS].splitlines()[:HEADER_SEARCH_ROWS]

    def score_delimiter(delimiter: str) -> int:
        return max(map(score_header, _parse_lines(first_lines, delimiter)), default=0)

    return max(DELIMITERS, key=score_delimiter)


def _parse_lines(lines: Iterable[str], delimiter: str, strict: bool = False) -> Iterator[RawRow]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
