import pandas as pd
import pytest

from interp_scorer.errors import InputError
from interp_scorer.io.csv_writer import encode_csv, write_csv


def test_formulas_are_escaped_but_negative_numbers_are_not():
    table = pd.DataFrame({"text": ["=1+1", "张三"], "score": [-1, 2]})
    assert encode_csv(table).decode().splitlines() == ["\ufefftext,score", "'=1+1,-1", "张三,2"]


def test_unwritable_path_raises_input_error(tmp_path):
    with pytest.raises(InputError, match="Cannot write"):
        write_csv(pd.DataFrame({"score": [1]}), tmp_path / "missing" / "scores.csv")
