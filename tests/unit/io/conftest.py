import csv
import io

import openpyxl
import pytest

from interp_scorer.io.exam_session import read_exam_session


@pytest.fixture(scope="session")
def write_table():
    """A function that writes rows as delimited text, and returns the path."""

    def write_table(path, rows, encoding="utf-8", delimiter=","):
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter).writerows(rows)
        path.write_bytes(text.getvalue().encode(encoding))
        return path

    return write_table


@pytest.fixture(scope="session")
def write_workbook():
    """A function that writes each list of rows as a worksheet, and returns the path."""

    def write_workbook(path, *worksheets):
        workbook = openpyxl.Workbook()
        for rows in worksheets:
            worksheet = workbook.create_sheet()
            for row in rows:
                worksheet.append(row)
        workbook.save(path)
        return path

    return write_workbook


@pytest.fixture
def create_session(tmp_path):
    """A function that adds empty recordings to an exam in `tmp_path`, and reads the exam."""

    def create_session(file_names, item_ids=("Q1", "Q2"), pattern=None, forms=("",)):
        rows = "".join(f"{form},{name},你好{form},Hello.\n" for form in forms for name in item_ids)
        (tmp_path / "items.csv").write_text("form,item,source,reference\n" + rows, encoding="utf-8")
        for name in file_names:
            path = tmp_path / "audio" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        return read_exam_session(tmp_path / "audio", pattern=pattern)

    return create_session
