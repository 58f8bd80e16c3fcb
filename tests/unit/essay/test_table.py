import pandas as pd
import pytest

from interp_scorer.errors import InputError
from interp_scorer.essay.table import format_prompt_labels, read_essays
from tests.unit.essay.samples import ESSAY


@pytest.mark.parametrize("seed", range(12))
def test_cp1252_quotes_are_not_decoded_as_chinese(essays, write_table, seed):
    table = essays.sample(30, random_state=seed).replace("'", "’", regex=True)
    texts = [essay.text for essay in read_essays(write_table(table, encoding="cp1252"))]
    assert texts == list(table["essay"])


def test_gbk_table_with_chinese_headers_and_semicolons(write_table):
    table = pd.DataFrame(
        {"考号": ["007", "8"], "作文": [f'{ESSAY}\n"Yes"; so', ""], "题目": ["菜园", ""]}
    )
    first, second = read_essays(write_table(table, sep=";", encoding="gbk"))
    assert (first.id, first.text) == ("007", f'{ESSAY}\n"Yes"; so')
    assert (second.text, second.prompt) == ("", "菜园")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("1", "a", "x"), ("1", "b", "x")], "same id: 1"),
        ([("1.1E+17", "a", "x")], "Excel has rounded"),
        ([("", "a", "x")], "row 2: no id"),
        ([("1", "a", "x"), ("2", "b", "y"), ("3", "c", "")], "row 4: no prompt"),
    ],
)
def test_ambiguous_table_is_rejected(write_table, rows, message):
    with pytest.raises(InputError, match=message):
        read_essays(write_table(pd.DataFrame(rows, columns=["id", "essay", "prompt"])))


def test_labels_are_truncated_and_numbered_if_there_are_several():
    assert format_prompt_labels(["A\n garden"]) == ["A garden"]
    assert format_prompt_labels(["x" * 41, "A train"]) == [f"1. {'x' * 40}...", "2. A train"]


def test_essay_past_the_length_limit_is_read_whole(write_table):
    texts = ["word " * 60_000 + "end", ESSAY]
    essays = read_essays(write_table(pd.DataFrame({"id": [1, 2], "essay": texts})))
    assert [essay.text for essay in essays] == texts
