"""The pages of an unmatched file, and of an item that only examiners mark."""

import shutil

import pytest

import interp_scorer
from tests.exam_directory import Exam
from tests.helpers import read_csv
from tests.run_database import update_run

ITEM_SHEET = """item,source,reference,examiner only
Q1,新图书馆九月开放。,The new library opens in September.,
Q2,请介绍你自己。,,yes
"""
EXAMINER_ONLY_ROW, UNMATCHED_ROW = 1, 2


@pytest.fixture(scope="module")
def scored_exam(tmp_path_factory):
    exam = Exam(tmp_path_factory.mktemp("exam"))
    exam.audio.mkdir()
    exam.write_file("items.csv", ITEM_SHEET)
    exam.add_recording("001_Q1", "001_Q1")
    exam.add_recording("002_Q2", "001_microphone test")
    exam.score(allow_recognition=True, review_share=0)
    return exam


@pytest.fixture
def run_directory(scored_exam, tmp_path):
    return shutil.copytree(scored_exam.out, tmp_path / "out")


def test_examiner_only_response_awaits_an_examiner(client, run_directory, versions):
    assert read_csv(run_directory / "scores.csv")["status"][EXAMINER_ONLY_ROW] == "review"
    assert "There is no recording" in client.get_response_page(EXAMINER_ONLY_ROW)
    assert client.submit_mark(EXAMINER_ONLY_ROW, 1.5).status_code == 303
    assert EXAMINER_ONLY_ROW not in client.list_rows()
    assert "请介绍你自己" in client.get(f"/feedback/{versions[EXAMINER_ONLY_ROW]}").text


def test_dismissing_an_unmatched_file_releases_the_total(client, run_directory, services, versions):
    for row_index in (0, EXAMINER_ONLY_ROW):
        client.submit_mark(row_index, 1.5, reason="x")
    assert (client.list_rows(), client.get_next_row()) == ([UNMATCHED_ROW], UNMATCHED_ROW)
    assert client.get(f"/audio/{versions[UNMATCHED_ROW]}").status_code == 200
    client.post_form(UNMATCHED_ROW, "dismissal", reason="A sound check")
    assert "Nothing awaits" in client.get("/").text
    report = client.get("/report").text
    assert '>2</div><span class="soft">Marked by an examiner' in report
    assert "Wu declared this" in client.get_response_page(UNMATCHED_ROW)
    client.post_form(UNMATCHED_ROW, "dismissal", withdraw=1)
    assert client.list_rows() == [UNMATCHED_ROW]
    client.post_form(UNMATCHED_ROW, "dismissal")
    services.close()
    assert list(read_csv(run_directory / "candidates.csv")["status"]) == ["complete"]
    log_row = interp_scorer.finalise(run_directory).reviews.iloc[-1]
    assert (log_row["role"], log_row["file"]) == ("not_an_answer", "001_microphone test.mp3")


def test_empty_queue_points_to_provisional_totals(run_directory, start_app):
    update_run(run_directory, "INSERT INTO roster VALUES ('009', 'No recordings', '', 0, 0)")
    client = start_app()
    for row_index in (0, EXAMINER_ONLY_ROW):
        client.submit_mark(row_index, 1.5, reason="x")
    client.post_form(UNMATCHED_ROW, "dismissal")
    page = client.get("/").text
    assert "Nothing awaits" not in page
    assert "/candidates?result=provisional" in page
