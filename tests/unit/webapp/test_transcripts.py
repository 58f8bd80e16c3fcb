import html
import re

import pytest

from tests.unit.export.rescored_run import FIRST_PASS_TEXT, MANDARIN_SUFFIX, RESCORING


@pytest.fixture
def run_directory(rescored_run_directory):
    return rescored_run_directory


def get_element_html(page, attribute):
    """Return the inner HTML of the element that has `attribute`."""
    return re.search(rf"<(\w+) {attribute}[^>]*>(.*?)</\1>", page, re.DOTALL)[2]


def get_element_text(page, attribute):
    text = re.sub(r"<[^>]+>", "", get_element_html(page, attribute).replace("</td>", " "))
    return " ".join(html.unescape(text).split())


def test_page_highlights_edits_and_shows_the_first_pass(client):
    page = client.get_response_page(0)
    transcript_html = get_element_html(page, 'id="transcript"')
    assert ' <mark class="resolved">apple</mark><sup>93%</sup> harvest' in transcript_html
    assert '<mark class="alternative">fifty</mark><sup>[b]&lt;i&gt;fifteen? 31%' in transcript_html
    assert transcript_html.endswith(f" percent.{MANDARIN_SUFFIX}")
    assert get_element_text(page, 'id="first-pass"') == FIRST_PASS_TEXT
    assert get_element_text(page, 'name="transcript"') == RESCORING.text
    assert "<b>ample" not in page
    assert "<i>fifteen" not in page


@pytest.mark.parametrize(
    ("language", "applied_label", "unapplied_label"),
    [("en", "Resolved by the item", "Not applied"), ("zh", "已据题目确定", "未采用")],
)
def test_page_lists_each_edit(client, language, applied_label, unapplied_label):
    client.post("/settings", data={"language": language})
    table_text = get_element_text(client.get_response_page(0), 'id="transcript-edits"')
    assert f"<b>ample</b> apple 93% {applied_label}" in table_text
    assert f"fifty [b]<i>fifteen 31% {unapplied_label}" in table_text


def test_page_without_edits_has_no_first_pass(client):
    for row_index in range(1, 5):
        assert "First pass" not in client.get_response_page(row_index)


def test_blind_page_shows_only_the_first_pass(start_app):
    page = start_app(blind=True).get_response_page(0)
    assert get_element_text(page, 'id="transcript"') == FIRST_PASS_TEXT + MANDARIN_SUFFIX
    assert get_element_text(page, 'name="transcript"') == FIRST_PASS_TEXT
    assert not re.search("<mark|<b>ample|93%|fifteen|First pass", page)


@pytest.mark.parametrize(
    ("is_blind", "visible_word", "hidden_word"),
    [(False, "apple", "ample"), (True, "ample", "apple")],
)
def test_list_shows_and_searches_the_same_transcript(
    start_app, is_blind, visible_word, hidden_word
):
    client = start_app(blind=is_blind)
    page = client.get("/?view=all").text
    assert visible_word in get_element_text(page, 'class="clip')
    assert client.list_rows(f"view=all&search={visible_word}") == [0]
    assert client.list_rows(f"view=all&search={hidden_word}") == []


@pytest.mark.parametrize(
    ("is_blind", "initial_text", "corrected_text"),
    [(False, RESCORING.text, FIRST_PASS_TEXT), (True, FIRST_PASS_TEXT, RESCORING.text)],
)
def test_correction_is_saved_if_it_differs_from_the_initial_text(
    start_app, is_blind, initial_text, corrected_text
):
    client = start_app(blind=is_blind)
    client.post_form(0, "transcript", transcript=initial_text)
    assert "corrected the transcript" not in client.get_response_page(0)
    client.post_form(0, "transcript", transcript=corrected_text)
    page = client.get_response_page(0)
    assert get_element_text(page, 'id="transcript"') == corrected_text
    assert get_element_text(page, 'name="transcript"') == corrected_text
    assert f"At first: {initial_text}" in html.unescape(page)
    assert "<b>ample" not in page
    assert "<mark" not in get_element_html(page, 'id="transcript"')
    assert ("Alternatives before the correction" in page) == ("93%" in page) == (not is_blind)
