from tests.helpers import run_cli
from tests.unit.export.rescored_run import FIRST_PASS_TEXT, RESCORING, correct_transcript


def test_inspect_prints_only_the_selected_response(fake_scored_run):
    output = run_cli("inspect", fake_scored_run, "7", "q2").output
    for expected in ("50 percent", "wrong", "NN", "speech_rate"):  # the fake tagger gives only NN
        assert expected in output
    assert "library" not in output


def test_inspect_reports_an_unknown_candidate(fake_scored_run):
    assert "no response from candidate 8" in run_cli("inspect", fake_scored_run, "8").output


def inspect_item(run_directory, item_id):
    """Return the output for candidate 001, with its whitespace collapsed."""
    return " ".join(run_cli("inspect", run_directory, "001", item_id).output.split())


def test_inspect_prints_both_transcripts_and_each_edit(fake_rescored_run):
    output = inspect_item(fake_rescored_run, "Q2")
    assert f"Transcript {RESCORING.text}" in output
    assert f"First pass {FIRST_PASS_TEXT}" in output
    assert (
        "<b>ample</b> apple 93% resolved by the item fifty [b]<i>fifteen 31% not applied" in output
    )


def test_inspect_omits_the_first_pass_without_edits(fake_rescored_run):
    assert "first pass" not in inspect_item(fake_rescored_run, "Q1").lower()


def test_inspect_labels_edits_that_precede_a_correction(rescored_run_directory):
    correct_transcript(rescored_run_directory, "Apples fell.")
    output = inspect_item(rescored_run_directory, "Q2")
    assert f"Transcript Apples fell. At first {RESCORING.text}" in output
    assert "chance before the correction <b>ample</b> apple 93%" in output
