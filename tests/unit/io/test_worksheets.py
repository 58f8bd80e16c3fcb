import pytest

from interp_scorer.errors import InputError
from interp_scorer.io.workbooks.base import MAX_CELLS, MAX_ROWS, MAX_TABLE_BYTES
from interp_scorer.io.worksheets import (
    HEADER_SEARCH_ROWS,
    read_worksheets,
)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("张三", "gbk"), ("艾力·买买提", "gbk"), ("xa厂x", "utf-8"), ("I don’t know", "cp1252")],
)
def test_encoding_is_detected_from_few_characters(tmp_path, write_table, text, encoding):
    rows = [["id", "text"], ["1", text]]
    [worksheet] = read_worksheets(write_table(tmp_path / "a.csv", rows, encoding), len)
    assert worksheet.rows == rows


def test_file_over_byte_limit_is_rejected(tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(MAX_TABLE_BYTES + 1)  # a sparse file
    with pytest.raises(InputError, match="larger than the limit of 200 MB"):
        read_worksheets(tmp_path / "a.csv", len)


@pytest.mark.parametrize(
    ("separator", "limit"), [(b"\n", MAX_ROWS), (b",", MAX_CELLS)], ids=["rows", "cells"]
)
def test_table_over_row_or_cell_limit_is_rejected(tmp_path, separator, limit):
    (tmp_path / "a.csv").write_bytes(b"a,b\n" * HEADER_SEARCH_ROWS + separator * limit)
    with pytest.raises(InputError, match="past the limit"):
        read_worksheets(tmp_path / "a.csv", len)


def test_missing_file_raises_input_error(tmp_path):
    with pytest.raises(InputError, match="cannot be read"):
        read_worksheets(tmp_path / "a.xlsx", len)
