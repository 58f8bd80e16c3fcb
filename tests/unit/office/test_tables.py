import io

import openpyxl
import pytest

from interp_scorer.io.item_sheet import read_item_sheet
from interp_scorer.office.grids import GRID_SCHEMAS
from tests.office_client import create_upload
from tests.write_faults import lock_file

ITEM = {"item": "007", "source": "你好", "reference": '=Hello, "you"\nall'}


def list_filled_cells(rows):
    return [{name: text for name, text in row.items() if text} for row in rows]


def test_invalid_rows_are_saved_verbatim_with_a_problem_beside_each(client, new_exam):
    rows = [ITEM, {"item": "2", "source": "再见"}, {"item": "3", "source": "好", "备注": " 难 "}]
    reply = client.save_rows("items", [rows[0], {"item": " "}, *rows[1:]]).json
    assert set(reply["problems"]) == {"1", "2"}
    assert "items.csv" not in reply["problems"]["1"][0]
    assert list_filled_cells(client.get("items/rows").json["rows"]) == rows
    rows = [ITEM | {"points": "#N/A"}, {"item": "合计"}]
    assert set(client.save_rows("items", rows).json["problems"]) == {"0"}
    assert list_filled_cells(client.get("items/rows").json["rows"]) == rows


@pytest.mark.parametrize("name", GRID_SCHEMAS)
@pytest.mark.parametrize("language", ["en", "zh"])
def test_filled_template_is_imported_with_every_column(client, new_exam, name, language):
    client.set_cookie("language", language)
    workbook = openpyxl.load_workbook(io.BytesIO(client.get(f"{name}/template").data))
    columns = GRID_SCHEMAS[name].basic_columns + GRID_SCHEMAS[name].further_columns
    row = {column: f"00{index}" for index, column in enumerate(columns)}
    workbook.active.append(list(row.values()))
    workbook.save(file := io.BytesIO())
    upload = (io.BytesIO(file.getvalue()), "模板.xlsx")
    assert client.post(f"{name}/import", data={"file": upload}).json["rows"] == [row]


def test_unreadable_upload_is_refused_under_its_own_name(client, new_exam):
    reply = client.post("items/import", data={"file": create_upload("题号,原文\n1,你好")}).json
    assert "表.csv" in reply["errors"][0]
    assert "参考译文" in reply["errors"][0]


def test_table_that_changed_elsewhere_is_replaced_only_on_a_second_save(client, new_exam):
    client.save_rows("items", [ITEM])
    document = {"revision": "", "rows": [ITEM | {"item": "8"}]}
    response = client.post("items/rows", json=document)
    assert response.status_code == 409
    client.post("items/rows", json=document | {"revision": response.json["revision"]})
    paths = [new_exam.directory / "items.csv", *new_exam.directory.glob("previous-tables/*")]
    assert [item.id for path in paths for item in read_item_sheet(path)] == ["8", "007"]


def test_table_that_excel_holds_is_kept_and_saved_on_retry(client, new_exam, monkeypatch):
    client.save_rows("items", [ITEM])
    with monkeypatch.context() as patch:
        lock_file(patch, "items.csv")
        assert "Excel" in client.save_rows("items", [ITEM | {"item": "8"}]).json["errors"][0]
    assert client.get("items/rows").json["rows"][0]["item"] == "007"
    assert client.save_rows("items", [ITEM | {"item": "8"}]).json["rows"][0]["item"] == "8"


def test_table_beside_the_recordings_is_used_but_never_changed(client, new_exam, tmp_path):
    (tmp_path / "lab").mkdir()
    path = tmp_path / "lab" / "roster.csv"
    path.write_text("candidate\n1\n")
    client.post("recordings", data={"path": str(path.parent), "confirm": "1"})
    assert str(path) in client.get("roster/rows").json["notes"][0]
    client.save_rows("roster", [{"candidate": "2"}])
    assert new_exam.get_table_path("roster") == new_exam.directory / "roster.csv"
    assert [file.read_text() for file in path.parent.iterdir()] == ["candidate\n1\n"]


@pytest.mark.parametrize(
    ("text", "expected_id"),
    [("名单\n序号,学号,姓名\n1,026,张三", "026"), ("学号,考号\n026,7", "7")],
)
def test_student_id_is_the_candidate_id_only_if_there_is_no_other(
    client, new_exam, text, expected_id
):
    reply = client.post("roster/import", data={"file": create_upload(text)}).json
    assert [row["candidate"] for row in reply["rows"]] == [expected_id]


def test_absence_in_an_unread_column_gets_a_warning_beside_its_row(client, new_exam):
    rows = [{"candidate": "1", "absent": "是", "备注": "缺考"}, {"candidate": "2", "备注": "缺考"}]
    reply = client.save_rows("roster", rows).json
    assert list(reply["warnings"]) == ["1"]
    assert "“备注”列" in reply["warnings"]["1"][0]


def test_duplicate_id_names_the_table_and_not_its_file(client, new_exam):
    rows = [{"candidate": "1", "name": "张三"}, {"candidate": "1", "name": "李四"}]
    assert client.save_rows("roster", rows).json["problems"] == {
        "1": ["考生 1 已出现在“名单”第 2 行"]
    }
