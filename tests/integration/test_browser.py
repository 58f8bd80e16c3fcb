"""The review app in Chromium, served by the `review` command."""

import re
import subprocess
import sys
from contextlib import contextmanager

import psutil
from playwright.sync_api import expect

from tests.browser import press_key, wait_for_playback
from tests.helpers import SCRIPT_TAG, read_csv


@contextmanager
def serve_run(run_directory):
    """Yield the start-up URL. The server is then killed, so it cannot flush its exports."""
    command = [sys.executable, "-m", "interp_scorer", "review", run_directory]
    options = ["--no-browser", "--examiner", "Wu"]
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http\S+", process.stdout.readline())[0]
            sockets = psutil.Process(process.pid).net_connections()
            assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}
            yield url
        finally:
            process.kill()


def test_marks_entered_by_keyboard_persist_across_a_restart(page, run_directory):
    with serve_run(run_directory) as url:
        page.goto(url)
        press_key(page, "s")
        expect(page.locator("h1")).to_contain_text(f"{SCRIPT_TAG} · Q1")
        assert page.title() != "run"
        press_key(page, "0")
        press_key(page, "Enter")
        expect(page.locator("#reason")).to_be_focused()  # although the mark is unchanged
        press_key(page, "Escape")
        press_key(page, "c")
        expect(page.locator(".toast")).to_contain_text("Saved 0")
        page.goto(url)
        page.get_by_role("link", name=re.compile(r"^All\b")).click()
        page.get_by_role("link", name="007").first.click()
        press_key(page, " ")
        wait_for_playback(page)
        expect(page.locator("#clock")).to_contain_text("/ 0:07")
        page.keyboard.type("1.75\n")
        expect(page.locator("#reason")).to_be_focused()
        page.keyboard.type("I hear fifteen\n")
        expect(page.locator(".toast")).to_contain_text("Saved 1.75 for candidate 007")

    with serve_run(run_directory) as url:
        assert page.goto(url.partition("?")[0]).status == 403
        page.goto(url)
        page.get_by_role("button", name="中文").click()
        page.get_by_role("link", name="已复核 2").click()
        page.get_by_role("link", name="007").click()
        expect(page.locator(".history")).to_contain_text("I hear fifteen")
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.locator("html").evaluate("element => element.scrollWidth") == 360
    row = read_csv(run_directory / "scores.csv").loc[0]
    expected = {"status": "scored", "score": "1.75", "machine_score": "1.0", "examiner": "Wu"}
    assert row[list(expected)].to_dict() == expected
