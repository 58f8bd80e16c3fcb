import pytest

import interp_scorer
from interp_scorer.data.rubric import DEFAULT_RUBRIC
from interp_scorer.io.marked_table import read_marked_table
from tests.helpers import read_csv


@pytest.mark.parametrize(
    ("fields", "expected_message"),
    [
        ({"mark": "2"}, "Give a reason"),
        ({"mark": "1.3", "reason": "mine"}, "A mark is on the scale 0-2, in steps of 0.25"),
        ({"mark": "nan", "reason": "mine"}, "A mark is on the scale 0-2, in steps of 0.25"),
        ({"mark": "1", "reason": "mine", "examiner": " "}, "Give your name"),
        ({"mark": "1", "reason": "x" * 2001}, "limit of 2000 characters"),
    ],
)
def test_invalid_mark_redisplays_the_form(client, fields, expected_message):
    response = client.post_form(0, **fields)
    assert response.status_code == 400
    assert expected_message in response.text
    assert f'value="{fields["mark"]}"' in response.text
    assert not client.list_rows("view=marked")


def test_validation_errors_are_translated(client):
    client.post("/settings", data={"language": "zh"})
    assert "分数须在 0-2 之间，以 0.25 分为一档" in client.post_form(0, mark="x").text


def test_mark_is_exported_to_totals_log_and_marked_table(client, run_directory, services):
    assert client.post_form(0, mark="１。７５", reason="=heard 15").status_code == 303
    client.post_form(4, mark="0", reason="read out", view="all")
    assert 0 not in client.list_rows()
    services.close()
    total_row = read_csv(run_directory / "candidates.csv").loc[0]
    assert total_row[["status", "total"]].tolist() == ["complete", "3.75"]
    log_row = read_csv(run_directory / "reviews.csv").drop(columns="time").loc[0].tolist()
    assert log_row[:10] == ["007", "", "Q2", "Wu", "1.0", "1.75", "", "'=heard 15", "no", "queue"]
    assert log_row[10:12] == ["independent", "yes"]
    marks_path = run_directory / "examiner_marks.csv"
    marked_table = read_marked_table(marks_path, DEFAULT_RUBRIC)
    assert [response.mark for response in marked_table.responses] == [1.75, 0]
    evaluation = interp_scorer.evaluate(run_directory, marks_path)
    assert (len(evaluation.pairs), evaluation.pairs["score"].iloc[0]) == (2, 1)
    assert {"not_blind", "not_random"} <= {notice.kind for notice in evaluation.notices}


def test_mark_on_another_scale_is_a_conflict(client):
    assert client.post_form(0, mark=1, scale="0-100").status_code == 409


def test_settle_does_not_overwrite_a_later_mark_from_the_app(start_app, run_directory, services):
    marks_path = run_directory / "m.csv"
    marks_path.write_text("candidate,item,mark,examiner\n007,Q2,1,Wu\n")
    interp_scorer.settle(run_directory, marks_path)
    start_app().post_form(0, change_count=1, mark=2, reason="Listened again")
    services.close()
    with pytest.raises(interp_scorer.InputError, match="overrule=True"):
        interp_scorer.settle(run_directory, marks_path)


def test_mark_is_blind_only_if_the_score_was_never_revealed(start_app, run_directory, services):
    assert start_app(blind=True).post_form(0, mark=2, view="random").status_code == 303
    client = start_app()
    client.get_response_page(1)
    client.post("/settings", data={"blind": "1"})
    client.post_form(1, mark=0, view="all")
    services.close()
    marks = read_csv(run_directory / "examiner_marks.csv")
    assert marks[["blind", "sample"]].to_numpy().tolist() == [["yes", "random"], ["no", "chosen"]]


def test_next_response_skips_only_the_examiners_own_marks(start_app, versions):
    client, colleague = start_app(blind=True), start_app(blind=True, examiner="Li")
    client.post_form(1, mark=2)
    assert f'name="following" value="{versions[2]}"' in client.get_response_page(0, "view=all")
    assert f'name="following" value="{versions[1]}"' in colleague.get_response_page(0, "view=all")


@pytest.mark.parametrize("examiner", ["Wu", "Li"])
def test_confirming_a_changed_mark_keeps_its_reason_on_the_sheet(
    start_app, run_directory, versions, examiner
):
    start_app().submit_mark(0, 1.75, reason="I hear fifteen")
    client = start_app(examiner=examiner)
    client.post(f"/response/{versions[0]}/reveal")
    assert client.submit_mark(0, 1.75, print_reason=["0", "1"]).status_code == 303
    assert "I hear fifteen" in client.get(f"/feedback/{versions[0]}").text
    client.submit_mark(0, 1.5, reason="For the office", print_reason="0")
    sheet = client.get(f"/feedback/{versions[0]}").text
    assert "I hear fifteen" not in sheet
    assert "For the office" not in sheet


def test_finalized_run_is_read_only(start_app, run_directory):
    interp_scorer.finalise(run_directory, allow_provisional=True)
    client = start_app()
    assert 'id="mark"' not in client.get_response_page(0)
    response = client.post_form(0, mark=1)
    assert response.status_code == 400
    assert "read-only" in response.text
    assert "first run <code>finalise(" in response.text


def test_format_error_rewrites_library_messages(start_app, run_directory):
    interp_scorer.finalise(run_directory, allow_provisional=True)
    assert "READ-ONLY" in start_app(format_error=str.upper).post_form(0, mark=1).text
