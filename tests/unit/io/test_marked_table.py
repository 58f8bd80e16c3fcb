import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from interp_scorer.data.rubric import DEFAULT_RUBRIC, Rubric
from interp_scorer.errors import InputError
from interp_scorer.io.marked_table import parse_row_marks, read_marked_table
from interp_scorer.io.tables import TableRow

VALID_ROWS = "".join(f"c{index},Q1,1\n" for index in range(20))


@pytest.fixture(scope="module")
def parse_table(tmp_path_factory):
    path = tmp_path_factory.mktemp("marks") / "marks.csv"

    def parse_table(text, rubric=DEFAULT_RUBRIC, encoding="utf-8"):
        path.write_text(text, encoding=encoding)
        return read_marked_table(path, rubric)

    return parse_table


@pytest.mark.parametrize(
    "cell", ["", "缺考", "Absent", "-", "#N/A", "15", "-1", "99", "good", "1e9"]
)
def test_invalid_mark_is_excluded_and_reported(parse_table, cell):
    table = parse_table(f"candidate,item,mark\nodd,Q1,{cell}\n{VALID_ROWS}")
    assert [response.mark for response in table.responses] == [1] * 20
    assert any("1 row(s) have no usable mark" in note for note in table.notes)


@given(st.text("0129.-+e%/ 分缺考na٣²½", max_size=6))
@settings(max_examples=75)
def test_arbitrary_cell_is_valid_mark_or_excluded(parse_table, cell):
    table = parse_table(f"candidate,item,mark\nodd,Q1,{cell}\n{VALID_ROWS}", encoding="utf-8-sig")
    for response in table.responses:
        assert 0 <= response.mark <= 2
        assert any(map(str.isnumeric, response.row["mark"]))


def test_zero_is_valid_mark(parse_table):
    assert parse_table("candidate,item,mark\n1,Q1,0\n").responses[0].mark == 0


@pytest.mark.parametrize("marks", [[85, 70, 1], [3, 2.5, 3, *[1] * 60]])
def test_marks_on_another_scale_require_its_rubric(parse_table, marks):
    rows = "".join(f"{index},Q1,{mark}\n" for index, mark in enumerate(marks))
    text = f"candidate,item,mark\n{rows}"
    with pytest.raises(InputError, match=r"`scale`(.|\n)*row 2"):
        parse_table(text)
    table = parse_table(text, Rubric.parse("100"))
    assert [response.mark for response in table.responses] == marks


def test_marks_only_in_lower_half_of_scale_are_noted(parse_table):
    [note] = parse_table(f"candidate,item,mark\n{VALID_ROWS}").notes
    assert note.startswith("No mark is above 1. If the scale is not 0-2")


@pytest.mark.parametrize(
    "text",
    [
        "candidate,item,mark_1,mark_2\n1,Q1,1.5,2\n",
        "Marks for June\n\nCandidate;Item;Rater 1;Rater 2\n1;Q1;1,5;2\n",
        "考号,题号,评分1,评分2\n1,Q1,１.５,2分\n",
        "candidate,item,rater,mark\n1,Q1,Li,1.5\n1,q1,Wu,2\n",
        "candidate,item,mark,mark_1,mark_2,mark_3\n1,Q1,,1.5,,2\n",
    ],
)
def test_two_rater_layouts_are_equivalent(parse_table, text):
    [response] = parse_table(text, encoding="gbk").responses
    assert (response.mark, response.ratings) == (1.75, (1.5, 2))


def test_final_mark_overrides_ratings_and_absence_overrides_zero(parse_table):
    text = "candidate,item,mark,mark_1,mark_2\n1,Q1,1,0.5,2\n2,Q1,,0,缺考\n"
    [response] = parse_table(text).responses
    assert (response.mark, response.ratings) == (1, (0.5, 2))


def test_indicator_columns_of_scores_csv_are_not_read_as_marks(parse_table):
    [response] = parse_table("candidate,item,mark,语法\n1,Q1,1,0.5\n").responses
    assert response.indicators == {"grammar": 0.5}
    [response] = parse_table("candidate,item,raw_score,grammar,mark\n1,Q1,1,0.5,1\n").responses
    assert not response.indicators


def test_blank_rating_in_formula_or_absence_remark_is_not_read_as_zero(parse_table):
    rows = "1,Q1,1,2,1.5,\n2,Q1,1.5,,0.75,\n3,Q1,,,0,\n4,Q1,0,0,0,缺考\n5,Q1,0,0,0,\n"
    table = parse_table(f"candidate,item,初评,复评,mark,备注\n{rows}")
    marks = {response.row["candidate"]: response.mark for response in table.responses}
    assert marks == {"1": 1.5, "2": 1.5, "5": 0}


def test_exact_duplicate_rows_are_not_second_rater(parse_table):
    table = parse_table(f"candidate,item,mark\n{VALID_ROWS * 2}")
    assert {response.ratings for response in table.responses} == {(1,)}


def test_two_row_header_is_rejected(parse_table):
    with pytest.raises(InputError, match="two rows"):
        parse_table("candidate,item,评分,\n,,内容,总分\n" + VALID_ROWS.replace("\n", ",2\n"))


def test_parse_row_marks_prefers_final_mark_and_ignores_scale():
    row = TableRow("", {"mark": "", "mark_1": "85", "mark_2": "n/a", "mark_3": "70"})
    assert parse_row_marks(row) == [85, 70]
    assert parse_row_marks(row.replace_cells(mark="0")) == [0]


def test_typed_final_mark_that_resembles_formula_is_used_and_reported(parse_table):
    rows = "1,Q1,1.5,1.5,,1\n2,Q1,1,1,,1\n3,Q1,2,1,1,1\n4,Q1,1,0.5,,0.5\n"
    table = parse_table(f"candidate,item,mark_1,mark_2,mark_3,mark\n{rows}")
    assert [response.mark for response in table.responses] == [1, 1, 1, 0.5]
    assert "row 2: mark 1 counts a blank rater as zero. It is used" in table.notes[0]


def test_replaced_mean_and_error_values_are_reported_by_row(parse_table):
    rows = "1,Q1,2,,1\n2,Q1,,,#DIV/0!\n3,Q1,,,#DIV/0!\n"
    table = parse_table(f"candidate,item,mark_1,mark_2,mark\n{rows}")
    assert [response.mark for response in table.responses] == [2]
    assert "row 3: mark is the spreadsheet error" in table.notes[0]
    assert "row 2: mark 1 counts a blank rater as zero. The raters' mean" in table.notes[2]


def test_response_limit_counts_marked_responses_and_not_rows(tmp_path):
    path = tmp_path / "marks.csv"
    path.write_text("candidate,item,mark\n1,Q1,1\n1,Q1,2\n2,Q1,2\n3,Q1,\n")
    assert len(read_marked_table(path, Rubric(), max_responses=2).responses) == 2
    with pytest.raises(InputError, match="2 marked responses"):
        read_marked_table(path, Rubric(), max_responses=1)
