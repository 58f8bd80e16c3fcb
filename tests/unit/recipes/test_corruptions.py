import pandas as pd
import pytest

from interp_scorer.data.items import Item, KeyPoint
from recipes.default_model.corruptions import generate_corruptions, generate_hard_examples

ITEMS = {
    "A": Item("A", "甲", ("The factory will hire 500 workers next year.",), (KeyPoint(("hire",)),)),
    "B": Item("B", "乙", ("She likes green tea.",)),
}
ANSWERS = pd.DataFrame(
    {"item": item.id, "transcript": item.references[0], "mark": 2, "grammar": 2, "fluency": 2}
    for item in ITEMS.values()
)


@pytest.fixture(scope="module")
def corruptions():
    return generate_corruptions(ITEMS, ANSWERS)


def test_corruptions_are_deterministic(corruptions):
    pd.testing.assert_frame_equal(generate_corruptions(ITEMS, ANSWERS), corruptions)


def test_only_sentence_with_number_gets_wrong_numbers(corruptions):
    rows = corruptions.query("kind == 'rule_wrong_number'")
    assert list(rows["item"]) == ["A"] * 3
    assert rows["transcript"].str.contains("hire 5(?:01|02|03|10) workers").all()


def test_negation_follows_auxiliary_and_has_no_grammar_label(corruptions):
    [row] = corruptions.query("kind == 'rule_negated'").itertuples()
    assert "will not hire" in row.transcript
    assert (row.mark, pd.isna(row.grammar)) == (0.625, True)


def test_keyword_list_is_generated_only_for_item_with_key_points():
    [row] = generate_hard_examples(ITEMS, ANSWERS).itertuples()
    assert (row.item, row.transcript, row.keywords, row.mark) == ("A", "hire", 1.75, 0.75)
