import pandas as pd
import pytest

from interp_scorer.errors import InputError
from interp_scorer.essay.scoring import match_prompts
from interp_scorer.essay.table import read_essays


@pytest.fixture
def create_essays(write_table):
    def read_prompts(prompts):
        table = pd.DataFrame({"id": range(len(prompts)), "essay": "Text", "prompt": prompts})
        return read_essays(write_table(table))

    return read_prompts


@pytest.mark.parametrize(
    ("table_prompts", "model_prompts", "expected"),
    [
        (["a TRAIN!", "A garden", "A boat"], ["A garden", "A train"], [1, 0, None]),
        (["", ""], ["A garden"], [0, 0]),
        (["A garden", ""], [""], [0, 0]),
    ],
)
def test_prompts_match_by_normalized_text(create_essays, table_prompts, model_prompts, expected):
    assert match_prompts(create_essays(table_prompts), model_prompts) == expected


@pytest.mark.parametrize(
    ("table_prompts", "model_prompts", "message"),
    [
        (["A garden", ""], ["A garden", "A train"], "every row needs its prompt"),
        (["A garden", "A train"], [""], "one unnamed prompt"),
    ],
)
def test_ambiguous_prompt_is_rejected(create_essays, table_prompts, model_prompts, message):
    with pytest.raises(InputError, match=message):
        match_prompts(create_essays(table_prompts), model_prompts)
