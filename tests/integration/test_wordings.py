import pandas as pd
import pytest

import interp_scorer
from interp_scorer import InputError
from interp_scorer.io.item_sheet import read_item_sheet

ITEM_SHEET = """item,source,reference,keywords,weight
Q1,这家工厂明年将招聘五百名工人。,The factory will hire 500 workers next year.,工厂=factory; 明年=next year; 招聘=hire; 五百名工人=500 workers,2
Q1,,Next year the factory will recruit 500 workers.,,
"""  # noqa: E501
MARKS = """candidate,item,transcript,mark
1,Q1,the factory will hire five hundred employees next year,2
2,Q1,The factory is going to hire 500 employees next year.,2
3,Q1,The factory will hire 500 staff next year.,0.5
4,Q1,The factory will fire 5000 workers next month.,2
"""


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    path = tmp_path_factory.mktemp("wordings")
    (path / "items.csv").write_text(ITEM_SHEET, encoding="utf-8")
    (path / "marks.csv").write_text(MARKS, encoding="utf-8")
    interp_scorer.suggest(path / "items.csv", path / "marks.csv", path / "wordings.csv")
    return path


def test_suggestions_are_paraphrases_from_references_and_top_level_answers(directory):
    counts = pd.read_csv(directory / "wordings.csv").set_index("wording")["seen"]
    assert counts.to_dict() == {"recruit": 1, "500 employees": 2}


def test_only_accepted_wordings_are_added(directory, tmp_path):
    table = pd.read_csv(directory / "wordings.csv").assign(accept=["是", "no"])
    table.to_csv(tmp_path / "w.csv", index=False, sep=";", encoding="gbk")
    old_path, new_path = directory / "items.csv", tmp_path / "new.csv"
    assert interp_scorer.accept(tmp_path / "w.csv", old_path, new_path) == 1
    [old], [new] = read_item_sheet(old_path), read_item_sheet(new_path)
    wordings = [point.wordings for point in new.key_points[2:]]
    assert wordings == [("hire", "recruit"), ("500 workers",)]
    assert (new.references, new.weight) == (old.references, 2)


def test_nothing_is_overwritten_or_accepted_by_default(directory):
    with pytest.raises(InputError, match="overwritten"):
        interp_scorer.suggest(directory / "items.csv", out=directory / "wordings.csv")
    with pytest.raises(InputError, match="nothing is accepted"):
        interp_scorer.accept(directory / "wordings.csv", out=directory / "new.csv")
