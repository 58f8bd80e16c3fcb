"""Double marking and keyboard input in Chromium, on a run that fakes have scored."""

import re
import shutil

import pytest
from playwright.sync_api import expect

import interp_scorer
from interp_scorer.storage.reader import open_reader
from interp_scorer.webapp.service import ReviewService
from tests.browser import press_key, serve_review
from tests.fakes import create_fake_executor
from tests.helpers import CORRECT_ANSWER, SAMPLE_ITEMS, write_responses


@pytest.fixture(scope="module")
def fake_run(tmp_path_factory):
    """A run with two queued responses, each of which needs two marks."""
    directory = tmp_path_factory.mktemp("exam")
    rows = [("001", "Q1", CORRECT_ANSWER), ("002", "Q1", f"Well, {CORRECT_ANSWER}")]
    return interp_scorer.score(
        write_responses(directory, rows),
        SAMPLE_ITEMS,
        directory / "out",
        review_share=1,
        examiners=2,
        executor=create_fake_executor(),
    ).folder


@pytest.fixture
def run_directory(fake_run, tmp_path):
    return shutil.copytree(fake_run, tmp_path / "out")


@pytest.fixture
def app_page(page, run_directory):
    """The queue, as the examiner Wu sees it."""
    with serve_review(ReviewService(run_directory), "") as url:
        page.goto(url)
        enter_name(page, "Wu")
        yield page


def enter_name(app_page, name):
    app_page.locator("#name").fill(name)
    with app_page.expect_navigation():
        app_page.keyboard.press("Enter")


def change_examiner(app_page, name):
    app_page.locator("#examiner").click()
    enter_name(app_page, name)


def open_next_response(app_page):
    with app_page.expect_navigation():
        press_key(app_page, "s")


def type_mark(app_page, text):
    with app_page.expect_navigation():
        app_page.keyboard.type(text)


def list_ratings(run_directory):
    with open_reader(run_directory) as reader:
        return [(rating.examiner, rating.mark) for rating in reader.review_log.get_ratings()]


def test_third_examiner_settles_a_disagreement_unseen(app_page, run_directory):
    open_next_response(app_page)
    heading = app_page.locator("h1").inner_text()
    type_mark(app_page, "0.25\nPrivate remark\n")

    for name, list_name, mark in [("Li", "Second mark", 1.75), ("Ma", "Third mark", 1.5)]:
        change_examiner(app_page, name)
        app_page.get_by_role("link", name=f"{list_name} 1").click()
        open_next_response(app_page)
        expect(app_page.locator("h1")).to_have_text(heading)
        expect(app_page.locator("main")).not_to_contain_text(re.compile(r"Private|gave \d"))
        type_mark(app_page, f"{mark}\n\n")
        expect(app_page.locator(".toast")).to_contain_text(f"Saved {mark}")

    app_page.get_by_role("link", name="Open it again").click()
    expect(app_page.locator("#score")).to_have_text("1.5 / 2")
    expect(app_page.locator(".history")).to_contain_text("Private remark")
    assert list_ratings(run_directory) == [("Wu", 0.25), ("Li", 1.75), ("Ma", 1.5)]


def test_typed_mark_survives_confirm_refusal_and_filters(app_page, run_directory):
    open_next_response(app_page)
    app_page.keyboard.type("0.3")
    app_page.keyboard.press("Escape")
    app_page.keyboard.press("c")
    expect(app_page.locator("#unsaved")).to_be_visible()
    expect(app_page.locator("#mark")).to_have_value("0.3")
    type_mark(app_page, "\n\n")
    expect(app_page.locator(".notice.bad")).to_contain_text("in steps of 0.25")
    type_mark(app_page, "0.5\n\n")
    assert list_ratings(run_directory) == [("Wu", 0.5)]

    app_page.get_by_role("link", name="This candidate's responses").click()
    app_page.wait_for_load_state()
    with app_page.expect_navigation():
        app_page.locator("[name=item]").select_option("Q1")
    expect(app_page.locator(".list tbody tr")).to_have_count(1)


def test_shortcuts_and_marks_work_under_an_input_method(app_page, run_directory):
    session = app_page.context.new_cdp_session(app_page)

    def press_processed_key(code, key="Process", **fields):
        event = {"type": "keyDown", "key": key, "code": code, "windowsVirtualKeyCode": 229}
        session.send("Input.dispatchKeyEvent", event | fields)

    def compose_text(text):
        selection = {"selectionStart": len(text), "selectionEnd": len(text)}
        session.send("Input.imeSetComposition", {"text": text} | selection)

    with app_page.expect_navigation():
        press_processed_key("KeyS")
    mark_field, reason_field = app_page.locator("#mark"), app_page.locator("#reason")
    press_processed_key("Digit0")  # the input method inserts nothing
    expect(mark_field).to_have_value("0")
    app_page.keyboard.press("Escape")
    for code, text in [("Digit1", "１"), ("Period", "。"), ("Digit5", "５")]:
        press_processed_key(code)
        session.send("Input.insertText", {"text": text})
    expect(mark_field).to_have_value("１。５")

    app_page.keyboard.press("Enter")
    for key in ("Escape", "Enter"):
        compose_text("lou'yi")
        press_processed_key(key, key)
        expect(reason_field).to_be_focused()
    session.send("Input.insertText", {"text": "漏译"})
    press_processed_key("Enter", "Enter", text="\r")  # in Safari, it follows the composition
    expect(reason_field).to_have_value("漏译")
    assert not list_ratings(run_directory)
    type_mark(app_page, "\n")
    assert list_ratings(run_directory) == [("Wu", 1.5)]
