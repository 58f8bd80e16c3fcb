import re

import pytest

from tests.sectioned_exam import RULE, SectionedExam


@pytest.fixture(scope="module")
def fake_scored_run(tmp_path_factory):
    exam = SectionedExam(tmp_path_factory.mktemp("exam"))
    exam.score(**RULE)
    return exam.enter_marks().folder


def list_candidates(client, query=""):
    return re.findall(r"candidate\?candidate=(\w+)", client.get(f"/candidates?{query}").text)


def test_list_is_searched_and_filtered(client):
    expected_ids = {
        "page=9": ["001", "002", "003", "004"],
        "search=白": ["002"],
        "search=００３": ["003"],
        "search=(": [],
        "result=yes": ["001"],
        "result=provisional": ["003"],
        "result=absent&form=A": ["004"],
    }
    assert {query: list_candidates(client, query) for query in expected_ids} == expected_ids


def test_page_shows_each_requirement_with_its_margin(client):
    page = client.get("/candidate?candidate=002").text
    assert "Met, with 1.5 to spare" in page
    assert "Short by 0.5" in page
    assert "Just met" in client.get("/candidate?candidate=001&form=A").text
    assert "Absent" in client.get("/candidate?candidate=004").text
    assert client.get("/candidate?candidate=001&form=B").status_code == 404


def test_blocker_links_to_the_response_whose_mark_completes_the_total(client):
    page = client.get("/candidate?candidate=003").text
    [(url, version)] = re.findall(r'href="(/response/(\w+)[^"]*)">Mark this response', page)
    assert "Sales fell." in client.get(url.replace("&amp;", "&")).text
    client.post_form(client.versions.index(version), mark=1)
    assert list_candidates(client, "result=yes") == ["001", "003"]


@pytest.mark.parametrize("url", ["/candidates?result=no", "/candidate?candidate=002"])
def test_blind_marking_hides_every_total(start_app, url):
    page = start_app(blind=True).get(url).text
    assert "hidden during blind marking" in page
    assert "白雪" not in page


@pytest.mark.parametrize("query", ["search=002&result=yes", "result=absent"])
def test_result_filter_and_its_counts_need_consent_to_see_colleagues_marks(start_app, query):
    colleague = start_app(examiner="Li")
    assert colleague.get(f"/candidates?{query}").location.startswith("/colleagues?")
    colleague.post("/colleagues", data={"show": "1"})
    assert colleague.get(f"/candidates?{query}").status_code == 200
