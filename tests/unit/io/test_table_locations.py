import pickle

import pytest

from interp_scorer.errors import InputError
from interp_scorer.io.table_locations import iter_row_locations
from interp_scorer.io.tables import read_table
from interp_scorer.messages import translate_message

COLUMNS = {"item": ("question", "题号"), "weight": ("权重",)}


def read_problem(path, text):
    path.write_text(text, encoding="utf-8")
    with pytest.raises(InputError) as raised:
        for row in read_table(path, COLUMNS, ["item"]):
            row.get_number("weight")
    return pickle.loads(pickle.dumps(raised.value)).problems[0]


def test_problem_names_its_row_and_the_header_as_typed(tmp_path):
    problem = read_problem(tmp_path / "a.csv", "题目表\n题号,权重\n1,2\n\n2,两分\n")
    (location,) = iter_row_locations(problem)
    assert (location, location.path, location.row_number) == ("a.csv, row 5", tmp_path / "a.csv", 5)
    assert translate_message(problem, "zh").startswith("a.csv 第 5 行：“权重”列的“两分”不是数字")


def test_malformed_row_has_a_location(tmp_path):
    problem = read_problem(tmp_path / "a.csv", 'item\n1\n"2"x\n')
    assert [location.row_number for location in iter_row_locations(problem)] == [3]


def test_missing_column_is_named_in_the_language_of_the_message(tmp_path):
    problem = read_problem(tmp_path / "a.csv", "weight\n1\n")
    assert "lacks the column(s): item " in problem
    assert "表头缺少以下列：题号" in translate_message(problem, "zh")
