"""`interp-score app` in Chromium, in Chinese, with fake models."""

import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from interp_scorer.io.item_sheet import read_item_sheet
from interp_scorer.office.workspace import Workspace
from tests.helpers import SAMPLE_AUDIO, read_csv
from tests.office_client import create_office, write_transcript_exam
from tests.office_server import serve_in_thread

JOB_TIMEOUT_MS = 60_000
PASTE_SCRIPT = """(cell, text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  cell.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
}"""


@pytest.fixture
def browser_locale():
    return "zh-CN"


def press_button(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_exam_is_set_up_scored_and_downloaded(page, tmp_path):
    (recordings := tmp_path / "语音室 1").mkdir()
    for candidate in ("001", "002"):
        shutil.copyfile(SAMPLE_AUDIO / f"{candidate}_Q1.mp3", recordings / f"Q1-{candidate}-x.mp3")
    office = create_office(tmp_path / "exams")
    with serve_in_thread(office) as url:
        page.goto(url)
        page.get_by_label("考试名称").fill("期末")
        press_button(page, "新建")
        page.get_by_label("路径").fill(f'"{recordings}"')
        press_button(page, "使用此路径")

        pasted_text = '原文\t题号\t参考译文\r\n"新图书馆\n将于九月开放"\tQ1\t\r\n'
        page.get_by_label("题号 2").evaluate(PASTE_SCRIPT, pasted_text)
        press_button(page, "保存并继续")
        expect(page.locator("tr.invalid + tr")).to_contain_text("参考译文")
        page.get_by_label("参考译文 2").fill("The new library will open in September.")
        press_button(page, "保存并继续")

        expect(page.locator("h1")).to_have_text("名单")
        roster = "考号,姓名\n001,张三\n002,李四\n".encode("gbk")
        page.locator("#import").set_input_files(
            {"name": "名单.csv", "mimeType": "text/csv", "buffer": roster}
        )
        expect(page.locator("#grid-status")).to_have_text("已保存")
        press_button(page, "保存并继续")

        page.get_by_role("button", name="使用此格式").first.click()
        expect(page.get_by_role("row", name="Q1-002-x.mp3")).to_contain_text("李四")
        press_button(page, "保存并继续")
        page.get_by_label("总分合格线").fill("50%")
        press_button(page, "保存并继续")
        press_button(page, "开始自动评分")
        expect(page.locator("#job")).to_contain_text("共 2 条作答", timeout=JOB_TIMEOUT_MS)

        page.get_by_role("link", name="7 复核").click()
        page.get_by_role("link", name="随机抽样").click()
        page.get_by_role("link", name="001").click()
        expect(page.locator("#unplayable")).to_contain_text("“1 录音”")

        page.get_by_role("link", name="8 成绩").click()
        with page.expect_download() as download:
            press_button(page, "成绩工作簿（Excel）")
        assert download.value.suggested_filename == "期末-成绩.xlsx"
        with page.expect_download() as download:  # its files are written by a job
            press_button(page, "反馈单（每人一个文件）")
        assert download.value.suggested_filename == "期末-反馈单.zip"
        press_button(page, "退出程序")
        assert office.quit_requested.wait(5)
    [item] = read_item_sheet(tmp_path / "exams" / "期末" / "items.csv")
    assert item.source == "新图书馆\n将于九月开放"
    assert len(list(recordings.iterdir())) == 2


def test_scoring_resumes_after_a_stop_and_after_a_kill(page, tmp_path):
    table = write_transcript_exam(tmp_path / "期末")
    Workspace(tmp_path).open_exam(table.parent).update_options(recordings=table)
    command = [sys.executable, "-m", "tests.office_server", tmp_path]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[2]
    ) as app:
        try:
            page.goto(app.stdout.readline())
            page.get_by_role("link", name="期末").click()
            page.get_by_role("link", name="6 自动评分").click()
            press_button(page, "开始自动评分")
            expect(page.locator("#job")).to_contain_text("2 / 6", timeout=JOB_TIMEOUT_MS)
            press_button(page, "停止")
            press_button(page, "继续评分")
            expect(page.locator("#job")).to_contain_text("2 / 4", timeout=JOB_TIMEOUT_MS)
            workers = psutil.Process(app.pid).children()
        finally:
            app.kill()
    expect(page.locator("#offline")).to_be_visible()
    assert workers

    with serve_in_thread(create_office(tmp_path)) as url:
        page.goto(url)
        page.get_by_role("link", name="期末").click()
        press_button(page, "继续评分")  # the orphaned worker must have released the run's lock
        expect(page.locator("#job")).to_contain_text("自动评分已完成", timeout=JOB_TIMEOUT_MS)
        expect(page.locator("#job .help").last).to_contain_text("4")  # the scores that were kept
    assert (read_csv(table.parent / "results" / "scores.csv")["score"] != "").sum() == 6
