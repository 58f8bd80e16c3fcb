import logging

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from interp_scorer.errors import InputError
from interp_scorer.io.tables import TableRow, read_table

COLUMNS = {"id": (), "text": ("文本",)}


@given(
    st.lists(
        st.text("abc 工厂招聘é’,;\"'=0123", min_size=1).map(lambda text: f"x{text}x"), min_size=1
    ),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(",;\t"),
)
def test_cell_text_round_trips(tmp_path_factory, write_table, texts, encoding, delimiter):
    path = tmp_path_factory.getbasetemp() / "round_trip.csv"
    write_table(path, [["id", "text"], *(["007", text] for text in texts)], encoding, delimiter)
    rows = read_table(path, COLUMNS, ["id", "text"])
    assert [(row["id"], row["text"]) for row in rows] == [("007", text) for text in texts]


@given(st.binary(max_size=200), st.sampled_from([".csv", ".xlsx"]))
@settings(max_examples=100)
def test_random_bytes_raise_input_error(tmp_path_factory, contents, suffix):
    path = tmp_path_factory.getbasetemp() / f"random{suffix}"
    path.write_bytes(contents)
    with pytest.raises(InputError):
        read_table(path, COLUMNS, ["id", "text"])


def test_location_counts_title_and_empty_rows(tmp_path, write_table):
    path = write_table(tmp_path / "a.csv", [["Title"], ["id", "文本"], [], ["1", "a"]])
    assert read_table(path, COLUMNS, ["id"]) == [TableRow("a.csv, row 4", {"id": "1", "text": "a"})]


def test_unknown_column_is_logged_unless_keep_others_is_set(tmp_path, write_table, caplog):
    path = write_table(tmp_path / "a.csv", [["id", "School"], ["1", "North"]])
    with caplog.at_level(logging.INFO, "interp_scorer"):
        assert read_table(path, COLUMNS, ["id"])[0].cells == {"id": "1"}
    assert "ignoring the column(s): School" in caplog.text
    assert read_table(path, COLUMNS, ["id"], keep_others=True)[0]["School"] == "North"


def test_two_aliases_of_one_column_are_rejected(tmp_path, write_table):
    path = write_table(tmp_path / "a.csv", [["id", "text", "文本"], ["1", "a", "b"]])
    with pytest.raises(InputError, match="more than one column is headed text"):
        read_table(path, COLUMNS, ["id"])


def test_two_matching_worksheets_are_rejected(tmp_path, write_workbook):
    rows = [["id", "text"], ["1", "a"]]
    with pytest.raises(InputError, match="Several sheets"):
        read_table(write_workbook(tmp_path / "a.xlsx", rows, rows), COLUMNS, ["id"])


def test_merged_id_applies_to_each_row_and_hidden_worksheet_is_ignored(tmp_path):
    workbook = openpyxl.Workbook()
    for row in [["考号", "题号"], ["007", "Q1"], [None, "Q2"]]:
        workbook.active.append(row)
    workbook.active.merge_cells("A2:A3")
    workbook.copy_worksheet(workbook.active).sheet_state = "hidden"
    workbook.save(tmp_path / "a.xlsx")
    columns = {"candidate": ("考号",), "item": ("题号",)}
    rows = read_table(tmp_path / "a.xlsx", columns, list(columns))
    assert [(row["candidate"], row["item"]) for row in rows] == [("007", "Q1"), ("007", "Q2")]


@pytest.mark.parametrize(("text", "expected"), [("", None), ("1,5", 1.5), ("２", 2), (".5", 0.5)])
def test_get_number_accepts_decimal_comma_and_full_width_digits(text, expected):
    assert TableRow("", {"weight": text}).get_number("weight") == expected


def test_get_boolean_accepts_extra_values_only_where_passed():
    row = TableRow("a.csv, row 2", {"absent": "Present", "blind": "是"})
    assert row.get_boolean("blind")
    assert not row.get_boolean("missing column")
    assert not row.get_boolean("absent", {"present": False})
    with pytest.raises(InputError, match="row 2: absent is 'Present'"):
        row.get_boolean("absent")


def test_row_limit_is_exact_in_text_and_workbooks(tmp_path, write_table, write_workbook):
    rows = [["id"], ["1"], ["2"], ["3"]]
    for path in (write_table(tmp_path / "a.csv", rows), write_workbook(tmp_path / "a.xlsx", rows)):
        assert len(read_table(path, {"id": ()}, ["id"], max_rows=3)) == 3
        with pytest.raises(InputError, match="limit of 2 rows"):
            read_table(path, {"id": ()}, ["id"], max_rows=2)
