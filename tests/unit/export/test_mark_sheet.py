"""The mark sheet, as a table and in the workbook."""

import re

import openpyxl
import pandas as pd
import pytest

import interp_scorer
from interp_scorer import InputError
from tests.helpers import read_csv
from tests.sectioned_exam import RULE, SectionedExam


@pytest.fixture
def exam(tmp_path):
    return SectionedExam(tmp_path)


def read_rows(worksheet):
    return [[cell for cell in row if cell is not None] for row in worksheet.values]


def test_mark_sheet_keeps_forms_apart_and_leaves_the_first_worksheet_as_it_was(exam):
    exam.score(**RULE)
    run = exam.enter_marks()
    table = read_csv(exam.out / "mark_sheet.csv")
    assert list(table) == list(run.mark_sheet)
    assert table.filter(regex="candidate|:|total|passed|status").to_csv(index=False).split() == [
        "candidate,item:A:Q1,item:A:Q2,item:A:E1,item:B:Q1,item:B:E1,section:汉译英,section:英译汉,"
        "total,passed,status",
        "001,2.0,2.0,2.0,,,4.0,2.0,6.0,yes,complete",
        "002,2.0,4.0,1.5,,,6.0,1.5,7.5,no,complete",
        "003,,,,6.0,,6.0,0.0,6.0,,provisional",
        "004,,,,,,,,,,absent",
    ]
    first_table = pd.read_excel(exam.out / "scores.xlsx", engine="openpyxl")
    assert list(first_table)[:3] == ["candidate", "name", "passed"]

    workbook = openpyxl.load_workbook(exam.out / "scores.xlsx")
    assert workbook.active.title == "Marks 成绩单 A"
    title, rule, state, header, *rows = read_rows(workbook.active)
    assert title == ["期末: mark sheet, form A"]
    assert "6 of 10 points in total; at least 50% of the points in 英译汉" in rule[0]
    assert state[0].startswith("PROVISIONAL")
    assert header[2:5] == ["Q1\n(2 pt)", "Q2\n(4 pt)", "E1\n(4 pt)"]
    assert rows[0] == ["001", "安然", 2, 2, 2, 4, 2, 6, 10, "B", "Pass", "Complete"]
    assert rows[2] == ["004", "丁一", "Absent"]
    assert "Approved by" in rows[-1][0]
    assert (workbook.active.freeze_panes, workbook.active.print_title_rows) == ("C5", "$1:$4")


def test_chinese_workbook_has_no_english_label_and_its_queue_can_be_settled(exam):
    exam.score(**RULE, language="zh")
    run = exam.enter_marks()
    assert list(run.mark_sheet["note"])[2] == "待考官评分：题号 E1"
    assert list(run.candidates["passed"]) == ["yes", "no", "", ""]
    assert 'id="zh" checked' in (exam.out / "report.html").read_text("utf-8")
    workbook = openpyxl.load_workbook(exam.out / "scores.xlsx")
    assert workbook.sheetnames[:5] == ["成绩单 A", "成绩单 B", "考生总分", "作答成绩", "待复核"]
    user_text = {*run.scores["transcript"], *run.scores["examiner"], *run.queue["version"]}
    for worksheet in workbook.worksheets[:-1]:
        cells = {str(cell) for row in read_rows(worksheet) for cell in row} - user_text
        assert not [cell for cell in cells if re.search("[a-z]{3}", cell)]

    header, row = workbook["待复核"].rows
    row[[cell.value for cell in header].index("考官评分")].value = 1
    workbook.save(exam.directory / "filled.xlsx")
    run = interp_scorer.settle(exam.out, exam.directory / "filled.xlsx")
    assert list(run.candidates["passed"]) == ["yes", "no", "yes", ""]


def test_mark_sheet_states_the_time_only_while_the_run_is_final(exam):
    def read_state():
        return openpyxl.load_workbook(exam.out / "scores.xlsx").active["A3"].value

    exam.score(**RULE)
    (exam.out / "report.html").unlink()
    (exam.out / "report.html").mkdir()
    with pytest.raises(InputError, match=r"report\.html"):
        interp_scorer.finalise(exam.out, allow_provisional=True)
    assert read_state().startswith("PROVISIONAL")
    (exam.out / "report.html").rmdir()
    interp_scorer.finalise(exam.out, allow_provisional=True)
    assert re.match(r"Finalised on \d{4}-\d\d-\d\d \d\d:\d\d \(UTC[+-]", read_state())
    interp_scorer.finalise(exam.out, undo=True)
    assert read_state().startswith("PROVISIONAL")


def test_forms_whose_names_excel_would_refuse_get_distinct_worksheets(exam):
    for name in ("items", "roster"):
        exam.edit_table(name, lambda table: table.replace({"试卷": {"A": "[a/1]'", "B": "[A?1]'"}}))
    exam.score()
    titles = openpyxl.load_workbook(exam.out / "scores.xlsx").sheetnames[-2:]
    assert titles == ["Marks 成绩单 1 _A_1__", "Marks 成绩单 2 _a_1__"]
