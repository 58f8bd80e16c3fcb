import pytest

import interp_scorer
from interp_scorer.data.meaning import UnitVerdict
from interp_scorer.export.meaning import ADDED
from interp_scorer.export.translation import get_labels
from tests.helpers import read_csv, run_cli
from tests.unit.export.aligned_run import add_alignment


@pytest.fixture
def aligned_run(run_directory):
    add_alignment(run_directory)
    return run_directory


def test_table_has_a_row_per_unit_and_per_probable_addition(aligned_run, tmp_path):
    interp_scorer.tables(aligned_run, tmp_path / "tables")
    table = read_csv(tmp_path / "tables" / "meaning_units.csv")
    assert table.loc[:, "position":].to_numpy().tolist() == [
        ["1", "In <b>spring", "rendered", "[b]in april", "0.9", "0.25"],
        ["2", "rain was scarce", "omitted", "", "0.8", "0.25"],
        ["3", "prices fell", "reversed", "prices ... rose", "0.7", "0.5"],
        ["4", "", "added", "farmers protested", "0.5", ""],
    ]


def test_inspect_prints_each_row(aligned_run):
    output = " ".join(run_cli("inspect", aligned_run, "007", "Q2").output.split())
    assert (
        "In <b>spring rendered [b]in april rain was scarce omitted prices fell reversed "
        "prices ... rose added farmers protested key point"
    ) in output


def test_feedback_shows_the_rows_unless_an_examiner_changed_the_mark(aligned_run):
    [path] = interp_scorer.feedback(aligned_run, candidate="007", language="zh")
    page = path.read_text(encoding="utf-8")
    assert all(text in page for text in ("In &lt;b&gt;spring", "意思译反", "farmers protested"))
    assert not any(text in page for text in ("unrelated", "improbable"))

    marks_path = aligned_run / "m.csv"
    marks_path.write_text("candidate,item,mark\n007,Q2,0\n")
    interp_scorer.settle(aligned_run, marks_path)
    [path] = interp_scorer.feedback(aligned_run, candidate="007")
    assert "prices fell" not in path.read_text(encoding="utf-8")


def test_every_verdict_has_a_label():
    assert set(get_labels("en").meaning_verdicts) == {*UnitVerdict, ADDED}
