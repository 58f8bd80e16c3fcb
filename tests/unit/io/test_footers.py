import pytest

from interp_scorer.io.tables import read_table

COLUMNS = {"candidate": (), "name": (), "item": (), "mark": (), "transcript": ()}


@pytest.fixture
def read_ids(tmp_path):
    def read_ids(text, required=("candidate",)):
        (tmp_path / "a.csv").write_text(text, encoding="utf-8")
        return [row["candidate"] for row in read_table(tmp_path / "a.csv", COLUMNS, required)]

    return read_ids


@pytest.mark.parametrize(
    "footer",
    [
        "合计,2\n制表人：张三,",
        "合 计,2人",
        "TOTAL,2",
        "Total: 2 candidates",
        ",共2人",
        "审核人,李四\n2026年6月1日",
        "注：缺考者不计分, 请核对",
        "Prepared by Li,\nPage 1 of 1,",
        "考生总数,2\n本页小计,2",
        "平均成绩,1.5",
        "考点负责人（签字）,",
        "Number of candidates,2",
        "This list is subject to change",
        "END",
        "*** End of list ***,",
        "END,END\n制表人：张三",
        "以下空白",
        "——以 下 空 白——,",
        "（以下无正文）",
        "以下,空白",
        ",以下为空",
        "（完）",
        "-----,-----",
    ],
)
def test_footer_is_excluded_with_warning(read_ids, caplog, footer):
    assert read_ids(f"candidate,name\n007,Li\n008,Wang\n\n{footer}\n") == ["007", "008"]
    assert "row 5" in caplog.text


def test_footer_label_may_be_in_ignored_column(read_ids):
    assert read_ids("序号,candidate,name\n1,007,Li\n合计,1,\n") == ["007"]


def test_subtotal_between_records_is_excluded(read_ids):
    text = "candidate,item,mark\n1,Q1,1\n小计,,1\n2,Q1,2\n平均,Q1,1.5\n"
    assert read_ids(text, ("candidate", "item")) == ["1", "2"]
    text = "candidate,item,mark\n1,Q1,1\n平均分,Q1,1\n1,Q2,2\nMax,,2\n"
    assert read_ids(text, ("candidate", "item")) == ["1", "1"]
    assert read_ids("candidate,name\n1,Li\n小计,1人\n2,Wu\n") == ["1", "2"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("candidate,name\n1,Li\nTotal,\n平均,\n2,Wu", ["1", "Total", "平均", "2"]),
        ("candidate,name\n1,Li\nEnd,Anna End", ["1", "End"]),
        ("candidate\n1\nEndo\n完颜", ["1", "Endo", "完颜"]),
        ("candidate,name\n1,Li\nMean,Sok Mean", ["1", "Mean"]),
        ("candidate\nLi Wei\nMaria de la Cruz", ["Li Wei", "Maria de la Cruz"]),
        ("candidate,mark\n张三,1\n王平均,2", ["张三", "王平均"]),
        ("name,candidate\nLi,1\nMean,2", ["1", "2"]),
        ("candidate,item,transcript\n1,Q1,a\nTotal,Q1,It is open", ["1", "Total"]),
        ("candidate\n1\nguest\n张三\nMary Ann Lee", ["1", "guest", "张三", "Mary Ann Lee"]),
    ],
)
def test_candidate_named_like_footer_is_kept(read_ids, text, expected):
    assert read_ids(text) == expected
