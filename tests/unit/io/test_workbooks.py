import zipfile
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter

from interp_scorer.errors import InputError
from interp_scorer.io.tables import read_table
from interp_scorer.io.workbooks.base import MAX_TABLE_BYTES

COLUMNS = {"item": (), "weight": (), "start": (), "points": (), "mark": ()}


def read_cells(path, column, **options):
    return [row[column] for row in read_table(path, COLUMNS, ["item"], **options)]


def create_workbook(*rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    return workbook


def format_ods_cell(text, attributes=""):
    return (
        f'<table:table-cell office:value-type="string" {attributes}><text:p>{text}</text:p>'
        "</table:table-cell>"
    )


def write_ods(path, *rows):
    """Write each of `rows`, which is a pair of its attributes and its cells, below a header."""
    rows = [("", format_ods_cell("item") + format_ods_cell("weight")), *rows]
    body = "".join(f"<table:table-row {row[0]}>{row[1]}</table:table-row>" for row in rows)
    namespaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {namespaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="a">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return path


@pytest.mark.parametrize(
    ("cell", "message"),
    [("#DIV/0!", "the spreadsheet error #DIV/0!"), ("=1+1", "a formula with no saved result")],
)
def test_xlsx_error_value_or_uncalculated_formula_is_reported_by_row(tmp_path, cell, message):
    create_workbook(["item", "weight", "other"], ["Q1", cell, cell]).save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match=f"row 2: weight is {message}"):
        read_cells(tmp_path / "a.xlsx", "item")
    assert read_cells(tmp_path / "a.xlsx", "item", unchecked_columns=["weight"]) == ["Q1"]


@pytest.mark.parametrize("column", ["weight", "points", "mark"])
def test_merged_number_applies_to_each_item_unless_it_may_be_a_total(tmp_path, column):
    workbook = create_workbook(["item", column], ["Q1", 2], ["Q2"], ["Q3", 1])
    workbook.active.merge_cells("B2:B3")
    workbook.save(tmp_path / "a.xlsx")
    if column == "weight":
        assert read_cells(tmp_path / "a.xlsx", column) == ["2", "2", "1"]
    else:
        with pytest.raises(InputError, match=f"row 2: {column} is merged"):
            read_cells(tmp_path / "a.xlsx", column)
    workbook.active.merge_cells("A2:A3")
    workbook.save(tmp_path / "a.xlsx")
    assert read_cells(tmp_path / "a.xlsx", column) == ["2", "1"]


def test_hidden_rows_and_columns_in_use_are_reported(tmp_path, caplog):
    workbook = create_workbook(["item", "weight"], ["Q1", 1], ["Q2", 1])
    workbook.active.row_dimensions[3].hidden = workbook.active.row_dimensions[9].hidden = True
    workbook.active.column_dimensions["B"].hidden = True
    workbook.save(tmp_path / "a.xlsx")
    assert read_cells(tmp_path / "a.xlsx", "item") == ["Q1", "Q2"]
    assert "1 hidden row(s) in use: row 3." in caplog.text
    assert "hidden column(s) in use: column weight" in caplog.text


def test_distant_cell_is_rejected_only_if_it_is_filled(tmp_path):
    for name, value in {"formatted.xlsx": None, "filled.xlsx": "x"}.items():
        with xlsxwriter.Workbook(tmp_path / name) as workbook:
            worksheet = workbook.add_worksheet()
            worksheet.write_column("A1", ["item", "Q1"])
            worksheet.write("XFD5000", value, workbook.add_format({"bold": True}))
    assert read_cells(tmp_path / "formatted.xlsx", "item") == ["Q1"]
    with pytest.raises(InputError, match="stray cell"):
        read_cells(tmp_path / "filled.xlsx", "item")


def test_shared_string_counts_towards_byte_limit_once_for_each_cell(tmp_path):
    text = "x" * 32_000
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
        workbook.add_worksheet().write_column("A1", [text] * (MAX_TABLE_BYTES // len(text) + 1))
    with pytest.raises(InputError, match="limit of 200 MB"):
        read_cells(tmp_path / "a.xlsx", "item")


def test_xls_with_merged_hidden_error_and_distant_cells(caplog):
    path = Path(__file__).parent / "data" / "layout.xls"
    rows = read_table(path, COLUMNS, ["item"], unchecked_columns=["weight"])
    assert [row["weight"] for row in rows] == ["2", "2", "#DIV/0!"]
    assert rows[0]["start"] == "0:01:30"
    assert "in use: row 3" in caplog.text


def test_ods_with_merged_hidden_and_repeated_empty_rows(tmp_path, caplog):
    path = write_ods(
        tmp_path / "a.ods",
        ("", format_ods_cell("Q1") + format_ods_cell(2, 'table:number-rows-spanned="2"')),
        ('table:visibility="collapse"', format_ods_cell("Q2") + "<table:covered-table-cell/>"),
        ('table:number-rows-repeated="1048000"', "<table:table-cell/>"),
    )
    assert read_cells(path, "weight") == ["2", "2"]
    assert "in use: row 3" in caplog.text


def test_ods_repetitions_count_towards_cell_limit(tmp_path):
    cell = format_ods_cell("x", 'table:number-columns-repeated="16000"')
    with pytest.raises(InputError, match="past the limit"):
        read_cells(
            write_ods(tmp_path / "a.ods", ('table:number-rows-repeated="5000"', cell)), "item"
        )


def test_format_is_detected_from_contents(tmp_path):
    create_workbook(["item"], ["Q1"]).save(tmp_path / "workbook.csv")
    (tmp_path / "text.xls").write_text("item\tweight\nQ1\t2\n")
    (tmp_path / "page.xls").write_text("<html><table><tr><td>item</td></tr></table></html>")
    (tmp_path / "cut.xlsx").write_bytes((tmp_path / "workbook.csv").read_bytes()[:2000])
    for name in ("workbook.csv", "text.xls"):
        assert read_cells(tmp_path / name, "item") == ["Q1"]
    for name, cause in {"page.xls": "web page", "cut.xlsx": "damaged"}.items():
        with pytest.raises(InputError, match=f"{cause}.*save it as XLSX"):
            read_cells(tmp_path / name, "item")
