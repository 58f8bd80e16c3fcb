"""Double marking in the app. The machine gave row 0 a mark of 1, and queued it."""

import sqlite3
from contextlib import closing

import pytest

import interp_scorer
from interp_scorer.io.checksums import hash_file
from interp_scorer.storage.reader import open_reader
from tests.helpers import read_csv
from tests.run_database import update_run

SECRET_REASON = "Wu's private reason"


def get_ratings(run_directory):
    with open_reader(run_directory) as reader:
        return reader.review_log.get_ratings()


def test_pages_do_not_depend_on_the_value_of_a_hidden_mark(start_app, versions):
    client, colleague = start_app(), start_app(examiner="Li")
    list_queries = ["view=all", "view=marked", "view=random", "scores=1", "view=all&sort=score"]
    list_queries += [f"view=all&level={level}" for level in "ABCD"]
    client.submit_mark(0, 0.25, reason=SECRET_REASON)
    pages = [colleague.get(f"/?{query}&saved={versions[0]}").text for query in list_queries]
    response_page = colleague.get_response_page(0, f"saved={versions[0]}")
    client.submit_mark(0, 1.75, reason=SECRET_REASON)
    assert pages == [colleague.get(f"/?{query}&saved={versions[0]}").text for query in list_queries]
    for text in ("private reason", "gave 0.25", "Saved 0.25", '"score">0.25', "Confirm 0.25"):
        assert text not in response_page
    for path in ("/report", f"/feedback/{versions[0]}", "/candidates", "/candidate?candidate=007"):
        assert colleague.get(path).location.startswith("/colleagues?")


def test_disagreement_goes_to_a_third_examiner(start_app, run_directory, services):
    first, second, third = (start_app(examiner=name) for name in ("Wu", "Li", "Ma"))
    first.submit_mark(0, 0.25, reason="Wrong figure")
    assert second.submit_mark(0, 2, view="all").status_code == 303
    assert third.list_rows("view=third") == [0]
    assert [client.get_next_row("view=third") for client in (first, second, third)] == [
        None,
        None,
        0,
    ]
    assert second.submit_mark(0, 2, reason="I insist", overrule=1).status_code == 409
    assert "gave 2" not in third.get_response_page(0)
    third.submit_mark(0, 1.5, reason="Both are off", view="third")
    services.close()
    row = read_csv(run_directory / "scores.csv").loc[0]
    assert row[["status", "score", "examiner"]].tolist() == ["scored", "1.5", "Wu; Li; Ma"]
    marks = read_csv(run_directory / "examiner_marks.csv").filter(regex="^mark").loc[0]
    assert marks.tolist() == ["1.5", "0.25", "2.0", "1.5"]
    assert "comment" not in interp_scorer.feedback(run_directory, candidate="007")[0].read_text(
        "utf-8"
    )


def test_own_correction_is_not_the_second_of_two_required_marks(run_directory, start_app):
    update_run(run_directory, "REPLACE INTO run VALUES ('examiners', '2')")
    client, colleague = start_app(), start_app(examiner="Li")
    assert client.submit_mark(0, 0.5).status_code == 303
    start_app(examiner=" ｗｕ").submit_mark(0, 0.75, reason="Listened again")
    client.submit_mark(1, 2, view="all")  # not queued, so one mark settles it
    assert colleague.list_rows("view=second") == [0]
    assert (client.get_next_row("view=second"), colleague.get_next_row("view=second")) == (None, 0)
    colleague.submit_mark(0, 1, view="second")
    assert 0 not in client.list_rows()
    assert '"score">0.875' in client.get_response_page(0)


def test_examiner_who_has_seen_a_mark_can_only_overrule_it(start_app, run_directory, versions):
    start_app().submit_mark(0, 0.25, reason=SECRET_REASON)
    start_app(examiner="Li").post(f"/response/{versions[0]}/reveal")
    colleague = start_app(examiner="Li")
    assert "private reason" in colleague.get_response_page(0)
    assert colleague.post_form(0, change_count=1, mark=2).status_code == 409
    assert "Give a reason" in colleague.submit_mark(0, 2).text
    colleague.submit_mark(0, 2, reason="Appeal")
    assert [rating.role for rating in get_ratings(run_directory)] == ["independent", "overruling"]
    assert '"score">2 ' in colleague.get_response_page(0)


def test_consent_shows_marks_in_lists_until_the_examiner_changes(start_app):
    start_app().submit_mark(0, 0.25, reason=SECRET_REASON)
    client = start_app(examiner="Li")
    client.post("/colleagues", data={"show": "1"})
    assert "private reason" not in client.get_response_page(0)  # so that Li may still mark it
    assert client.list_rows("view=all&level=D&candidate=007") == [0]
    assert client.get("/report").status_code == 200
    client.post("/examiner", data={"examiner": "Ma"})
    assert client.list_rows("view=all&level=D&candidate=007") == []
    assert "opened for Li" in client.post_form(0, change_count=1, mark=1).text


def test_name_is_required_before_any_mark_is_shown(start_app, versions):
    client = start_app(examiner="")
    for path in ("/", "/?view=all", f"/response/{versions[0]}", "/report", "/candidates"):
        assert client.get(path).location.startswith("/examiner?")
    assert client.post("/examiner", data={"examiner": " "}).status_code == 400
    response = client.post("/examiner", data={"examiner": "李 明", "return_url": "/?view=all"})
    assert client.get(response.location).status_code == 200


def test_glance_spoils_blindness_only_for_its_examiner_and_survives_a_restart(
    start_app, run_directory
):
    start_app().get("/?view=random&scores=1")
    colleague = start_app(examiner="Li")
    assert colleague.list_rows()
    assert colleague.get_next_row("view=random") == colleague.list_rows("view=random")[0]
    start_app().submit_mark(0, 1, view="random")
    colleague.submit_mark(0, 1.25, view="random")
    colleague.submit_mark(0, 1, view="random", reason="A reaction to the first mark, perhaps")
    assert [rating.blind for rating in get_ratings(run_directory)] == [False, True, False]


def test_page_view_neither_waits_for_nor_changes_the_database(start_app, run_directory):
    interp_scorer.finalise(run_directory, allow_provisional=True)
    checksum = hash_file(run_directory / "run.sqlite")
    assert start_app().list_rows("view=all&candidate=007") == [0, 1]
    assert hash_file(run_directory / "run.sqlite") == checksum
    interp_scorer.finalise(run_directory, undo=True)
    client = start_app()
    with closing(sqlite3.connect(run_directory / "run.sqlite")) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert client.get("/?view=all&item=Q1").status_code == 200
    for row_index in (0, 4, 5):
        client.submit_mark(row_index, 1, view="random")
    assert [rating.blind for rating in get_ratings(run_directory)] == [False, False, True]


@pytest.mark.parametrize("query", ["view=all&candidate=007", "view=all&item=Q9&scores=1"])
def test_filter_form_keeps_every_parameter(client, query):
    form = client.get(f"/?{query}").text.partition('class="row filters"')[2].partition("</form>")[0]
    for parameter in query.split("&"):
        name, value = parameter.split("=")
        assert f'name="{name}" value="{value}"' in form or f'value="{value}" selected' in form


def test_random_sample_returns_to_the_top_after_too_many_are_skipped(client, versions):
    order = client.list_rows("view=random")
    for row_index, expected in [(order[1], order[2]), (order[3], order[0])]:
        page = client.get_response_page(row_index, "view=random")
        assert f'name="following" value="{versions[expected]}"' in page
