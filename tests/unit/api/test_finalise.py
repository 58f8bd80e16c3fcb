"""`finalise`, on a run scored with fake models."""

import pytest

import interp_scorer
from interp_scorer import InputError
from interp_scorer.data.responses import ResponseKey
from interp_scorer.storage.records import ScoreHistoryEntry
from interp_scorer.storage.store import open_store
from tests.helpers import read_csv, run_cli


def read_file_states(directory):
    return {
        path: (path.read_bytes(), path.stat().st_mode, path.stat().st_mtime_ns)
        for path in directory.iterdir()
        if path.is_file()
    }


def test_finalized_run_is_read_only_until_reopened(exam):
    result = run_cli("finalise", exam.out, "--allow-provisional")
    assert (result.exit_code, "1 total(s) are still provisional" in result.output) == (0, True)
    original_database = (exam.out / "run.sqlite").read_bytes()
    with pytest.raises(InputError, match="finalised"):
        exam.score()
    with pytest.raises(InputError, match="finalised"):
        exam.enter_marks("001,Q1,1")
    assert (exam.out / "run.sqlite").read_bytes() == original_database
    interp_scorer.finalise(exam.out, undo=True)
    assert exam.enter_marks("001,Q1,1").scores["level"][0] == "B"


def test_provisional_total_is_refused_before_anything_is_written(exam):
    expected = read_file_states(exam.out)
    result = run_cli("finalise", exam.out)
    assert result.exit_code == 2
    assert "not finalised: 002" in result.output
    assert "--allow-provisional" in result.output
    assert read_file_states(exam.out) == expected


@pytest.mark.parametrize(
    ("finalized_at", "expected"),
    [("2027-01-01", ["1.0", "B", "yes"]), ("", ["0.875", "C", "no"])],
)
def test_exported_pass_on_a_rounded_total_stands_only_if_final(exam, finalized_at, expected):
    exam.score(pass_mark=1)
    exam.enter_marks("001,Q1,1\n001,Q2,0.75\n002,Q1,2\n002,Q2,0")
    with open_store(exam.out) as store:
        store.add_history({ResponseKey("001", "", ""): ScoreHistoryEntry(1.0, "B")})
        store.set_finalized_at(finalized_at)
    (exam.out / "candidates.csv").unlink()

    run = interp_scorer.finalise(exam.out)
    totals = read_csv(exam.out / "candidates.csv")[["score", "level", "passed"]]
    assert totals.to_numpy().tolist() == [expected, ["1.0", "B", "yes"]]
    [path] = interp_scorer.feedback(exam.out, candidate="001")
    page = path.read_text(encoding="utf-8")
    assert f"Rounded mean {float(expected[0]):g} " in page
    assert ("Not passed" in page) == (expected[2] == "no")

    file_states = read_file_states(exam.out)
    assert interp_scorer.finalise(exam.out).candidates.equals(run.candidates)
    assert read_file_states(exam.out) == file_states
    if finalized_at:
        assert "now fail: 001" in run_cli("finalise", exam.out, "--undo").output
        assert read_csv(exam.out / "candidates.csv")["passed"][0] == "no"
