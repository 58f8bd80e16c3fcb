import openpyxl
import pytest

import interp_scorer


@pytest.fixture
def responses_path(tmp_path):
    """An exam with a hidden row in its item sheet, and a footer in its roster."""
    workbook = openpyxl.Workbook()
    workbook.active.append(["item", "source", "reference", "keywords"])
    workbook.active.append(["Q1", "你好", "Hello.", "hello"])
    workbook.active.row_dimensions[2].hidden = True
    workbook.save(tmp_path / "items.xlsx")
    (tmp_path / "roster.csv").write_text("candidate\n007\n合计\n", encoding="utf-8")
    (tmp_path / "responses.csv").write_text("candidate,item,transcript\n007,Q1,Hello\n")
    return tmp_path / "responses.csv"


def test_table_warnings_are_notes_and_are_not_logged_again(responses_path, caplog):
    notes = interp_scorer.check(responses_path).notes
    assert "hidden row" in notes[0]
    assert "'合计' is a footer" in notes[1]
    assert not caplog.text


def test_table_warnings_are_logged_if_input_is_rejected(responses_path, caplog):
    responses_path.write_text("candidate,item,transcript\n007,Q9,Hello\n")
    with pytest.raises(interp_scorer.InputError, match="Q9"):
        interp_scorer.check(responses_path)
    assert "is a footer" in caplog.text
