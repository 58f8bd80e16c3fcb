"""The player and the cut editor in Chromium, with fake models."""

import pytest
from playwright.sync_api import expect

from interp_scorer.data.cuts import CutDoubt
from interp_scorer.webapp.service import ReviewService
from tests.browser import press_key, serve_review, wait_for_playback
from tests.fake_answer_finder import FakeAnswerFinder
from tests.fakes import load_fake_scorer
from tests.whole_exam import create_whole_exam, list_spans


@pytest.fixture
def exam(tmp_path):
    exam = create_whole_exam(tmp_path)
    exam.score_whole(FakeAnswerFinder({"Q2": CutDoubt.ITEM}), review_share=0)
    return exam


@pytest.fixture
def url(exam):
    with (
        ReviewService(exam.out, scorer_loader=load_fake_scorer) as service,
        serve_review(service, "Wu") as url,
    ):
        yield url


def drag_on_waveform(page, first_seconds, last_seconds):
    """The view holds the whole recording, of 28 s."""
    box = page.locator("#detail").bounding_box()
    y = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + box["width"] * first_seconds / 28, y)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * last_seconds / 28, y, steps=3)
    page.mouse.up()


def test_context_plays_and_cut_moves_by_mouse_and_keys(page, exam, url):
    page.goto(url)
    page.locator(".list tbody a").first.click()
    for _ in range(2):
        press_key(page, "a")
        wait_for_playback(page)
        expect(page.locator("#clock")).to_contain_text("0:0")  # the cut starts at 0:14
        page.locator("#audio").evaluate("audio => { audio.pause(); audio.currentTime = 0 }")

    press_key(page, "x")
    expect(page.locator("#clock")).to_have_text("0:14.00 / 0:28.00")
    drag_on_waveform(page, 14, 10)
    expect(page.locator("#overlap")).to_contain_text("Q1")
    drag_on_waveform(page, 16, 24)
    expect(page.locator("#overlap")).to_be_hidden()
    assert page.locator("#end").input_value()[:4] in ("0:23", "0:24")
    page.locator("#start").fill("15")
    page.locator("#end").fill("0:25")
    for key in ("Escape", "q", "r", " "):
        press_key(page, key)
    wait_for_playback(page)
    press_key(page, "s")

    expect(page.locator("#edit-cut")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("Uncertain cut")
    assert list_spans(exam)["001", "Q2"] == (14.75, 25.25)
