import pytest

from interp_scorer.data.session import Candidate
from interp_scorer.errors import InputError
from interp_scorer.io.roster import match_roster_forms, read_roster


def test_chinese_roster_is_read_without_exact_duplicates(tmp_path):
    text = "考生名单\n考号,姓名,缺考,免评流利度\n1,张三,,是\n2,李四,否,\n3,王五,缺考,\n2,李四,,\n"
    (tmp_path / "名单.csv").write_text(text, encoding="gbk")
    assert read_roster(tmp_path / "名单.csv") == [
        Candidate("1", "张三", fluency_waived=True),
        Candidate("2", "李四"),
        Candidate("3", "王五", absent=True),
    ]


def test_conflicting_rows_for_one_id_are_rejected(tmp_path):
    (tmp_path / "roster.csv").write_text("id,name\n2,Wu\n2,Xu")
    with pytest.raises(InputError, match=r"row 3: candidate 2 is also in roster\.csv, row 2"):
        read_roster(tmp_path / "roster.csv")


def test_forms_are_spelled_as_in_item_sheet():
    roster = [Candidate("1", form="b")]
    assert match_roster_forms(roster, {"A", "B"})[0].form == "B"
    assert match_roster_forms(roster, {""})[0].form == ""
    with pytest.raises(InputError, match="candidate 1 form b"):
        match_roster_forms(roster, {"A"})


def test_text_formula_and_traditional_headers_are_read(tmp_path):
    text = '考號,姓名\n="007",陳大文\n\'008,張美玲\n'
    (tmp_path / "roster.csv").write_text(text, encoding="cp950")
    expected = [Candidate("007", "陳大文"), Candidate("008", "張美玲")]
    assert read_roster(tmp_path / "roster.csv") == expected


@pytest.mark.parametrize("text", ["id,name\n7,??\n8,???", "??,??\n7,??", "id\n??7"])
def test_roster_saved_without_its_chinese_is_rejected(tmp_path, text):
    (tmp_path / "roster.csv").write_text(text)
    with pytest.raises(InputError, match="the Chinese was lost"):
        read_roster(tmp_path / "roster.csv")


def test_one_lost_character_is_a_warning(tmp_path, caplog):
    (tmp_path / "roster.csv").write_text("id,name\n1,王?\n2,李四", encoding="utf-8")
    assert len(read_roster(tmp_path / "roster.csv")) == 2
    assert "row 2: name '王?'" in caplog.text
