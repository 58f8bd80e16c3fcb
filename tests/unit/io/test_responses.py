import pytest

from interp_scorer.data.items import Item, ItemSheet
from interp_scorer.data.responses import Recording
from interp_scorer.errors import InputError
from interp_scorer.io.responses import read_responses

ITEMS = ItemSheet([Item("01", "你好", ("Hello",))])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("candidate,item\n1,01", "transcript or a file"),
        ("name,item,transcript\n1,01,hi", "lacks the column.*candidate"),
        ("candidate,item,transcript\n1,Q9,hi", "row 2: item 'Q9'"),
        ("candidate,item,transcript\n1,01,#N/A", "row 2: transcript is the spreadsheet error"),
        ("candidate,item,transcript\n1,01,well, yes", "row 2: more cells"),
        ('candidate,item,transcript\n1,01,"open\n2,01,hi', "row 2: a stray quotation"),
        ("candidate,item,transcript\n4.40101E+17,01,hi", "rounded"),
        ("candidate,item,file,start,end\n1,01,a.wav,5,2", "end is not after start"),
        ("candidate,item,file,start\n1,01,a.wav,soon", "start is 'soon'"),
        ("candidate,item,file,channel\n1,01,a.wav,0", "channel is '0'"),
        ("candidate,item,transcript\n1,01," + "a" * 12_001, "limit"),
    ],
    ids=range(11),
)
def test_invalid_table_error_states_cause(tmp_path, text, message):
    (tmp_path / "responses.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_responses(tmp_path / "responses.csv", ITEMS)


def test_cells_remain_text_and_item_id_may_lack_leading_zero(tmp_path, write_workbook):
    rows = [["candidate", "item", "transcript"], ["007", 1, "NA"], [12, "01", "None"]]
    responses = read_responses(write_workbook(tmp_path / "responses.xlsx", rows), ITEMS)
    assert [
        (response.candidate, response.item.id, response.transcript) for response in responses
    ] == [("007", "01", "NA"), ("12", "01", "None")]


def test_candidate_id_rounded_by_excel_is_rejected(tmp_path, write_workbook):
    rows = [["candidate", "item", "transcript"], [440101199001011234, "01", "hi"]]
    with pytest.raises(InputError, match="rounded"):
        read_responses(write_workbook(tmp_path / "responses.xlsx", rows), ITEMS)


def test_recording_accepts_decimal_comma_and_windows_path(tmp_path):
    path = tmp_path / "responses.csv"
    path.write_text("candidate;item;file;start;end;channel\n1;01;room\\a.wav;1,5;9;2")
    [response] = read_responses(path, ITEMS)
    assert response.recording == Recording(tmp_path / "room/a.wav", "room\\a.wav", 1.5, 9, 2)


def test_roster_form_selects_between_items_with_same_id(tmp_path):
    items = ItemSheet(Item("1", "你好", ("Hello",), form=form) for form in "AB")
    path = tmp_path / "responses.csv"
    path.write_text("candidate,item,transcript\n007,1,hi")
    with pytest.raises(InputError, match="in several forms"):
        read_responses(path, items)
    assert read_responses(path, items, {"7": "B"})[0].item.form == "B"
