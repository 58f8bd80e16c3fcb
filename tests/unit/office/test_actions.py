import io
import re
import zipfile

import openpyxl
import pytest

import interp_scorer
from interp_scorer.office.jobs import Job
from interp_scorer.office.rules import format_fields
from interp_scorer.office.settings import SETTINGS_FILE
from interp_scorer.office.worker import JobResult
from tests.fakes import create_fake_executor
from tests.helpers import read_csv
from tests.office_client import ANSWERS, create_upload, write_transcript_exam
from tests.write_faults import lock_file


def import_mark(client, row="003,Q2,0.25", examiner="吴"):
    upload = create_upload(f"考号,题号,分数\n{row}\n")
    return client.run_job("results/marks", file=upload, examiner=examiner)


def save_rules(client, exam, **fields):
    return client.post("rules", data=format_fields(exam.get_options(), exam.get_rubric()) | fields)


def test_exam_from_the_commands_keeps_its_options_and_roster(client, scored_exam):
    assert scored_exam.name == "旧考试"
    assert not (scored_exam.directory / SETTINGS_FILE).exists()
    assert "自动评分已完成" in client.run_job("scoring")
    state = scored_exam.get_run_state()
    assert (state.metadata.options.pass_mark, state.metadata.options.language) == (1, "zh")
    assert state.metadata.input_path == scored_exam.directory / "responses.csv"
    candidates = read_csv(scored_exam.get_run_directory() / "candidates.csv")
    assert list(candidates["name"]) == ["张三", "李四", "王五", "赵六"]
    assert not scored_exam.has_unscored_changes()

    interp_scorer.score(
        state.metadata.input_path,
        out=scored_exam.get_run_directory(),
        pass_mark=1.5,
        executor=create_fake_executor(),
    )
    assert scored_exam.get_options()["pass_mark"] == 1.5


def test_changed_rules_or_tables_must_be_scored_before_finalising(client, scored_exam):
    import_mark(client)
    save_rules(client, scored_exam, pass_mark="", pass_total="3")
    assert "有改动" in client.run_job("results/finalise")
    client.run_job("scoring")
    options = scored_exam.get_run_state().metadata.options
    assert (options.pass_mark, options.pass_total) == (None, 3)
    with (scored_exam.directory / "roster.csv").open("a") as file:
        file.write('"005","",""\n')
    assert "有改动" in client.run_job("results/finalise")


def test_finalising_names_what_holds_it_up_and_can_be_undone(client, scored_exam):
    assert "003" in client.read_text("results/summary")
    assert "保留暂定成绩并定稿" in client.run_job("results/finalise")
    assert "成绩已定稿" in client.run_job(
        f"{client.get_job_url()}/retry", override="allow_provisional"
    )
    assert "撤销定稿" in save_rules(client, scored_exam, pass_mark="2").text
    client.run_job("results/finalise", undo="1")
    assert not scored_exam.get_run_state().is_finalized


def test_workbook_that_excel_holds_loses_no_mark_and_is_written_on_retry(
    client, scored_exam, monkeypatch
):
    workbook_path = scored_exam.get_run_directory() / "scores.xlsx"
    old_contents = workbook_path.read_bytes()
    with monkeypatch.context() as patch:
        lock_file(patch, "scores.xlsx")
        for page in (
            import_mark(client),
            client.run_job("results/download", name="scores.xlsx"),
            client.run_job("results/finalise"),
        ):
            assert all(text in page for text in ("scores.xlsx", "Excel", "关闭", "重试"))
        assert workbook_path.read_bytes() == old_contents
        assert not scored_exam.get_run_state().is_finalized
    assert "成绩已定稿" in client.run_job(f"{client.get_job_url()}/retry")
    with client.post("results/download", data={"name": "scores.xlsx"}) as response:
        workbook = openpyxl.load_workbook(io.BytesIO(response.data))
    assert any("吴" in row for sheet in workbook for row in sheet.values)
    assert read_csv(workbook_path.with_suffix(".csv"))["score"].iloc[-1] == "0.25"


def test_replaced_responses_get_a_button_instead_of_an_option(client, scored_exam):
    (scored_exam.directory / "responses.csv").write_text("candidate,item,transcript\n001,Q1,Hello")
    page = client.run_job("scoring")
    assert "“是同一场考试，继续”" in page
    assert "same_exam" not in page
    assert "自动评分已完成" in client.run_job(f"{client.get_job_url()}/retry", override="same_exam")


def test_downloads_are_withheld_while_marking_blind(client, scored_exam):
    client.run_job("results/feedback")
    with client.get(f"{client.get_job_url()}/download") as response:
        assert "001.html" in zipfile.ZipFile(io.BytesIO(response.data)).namelist()
    client.post("validation/sample")
    assert client.get(f"{client.get_job_url()}/download").status_code == 404
    assert client.post("results/download", data={"name": "scores.xlsx"}).status_code == 404


def test_damaged_run_is_recovered(client, scored_exam):
    import_mark(client)
    (scored_exam.get_run_directory() / "run.sqlite").write_bytes(b"damaged")
    assert "“从备份恢复”" in client.read_text("scoring")
    assert "已从备份恢复" in client.run_job("scoring/recover")
    assert "考官已评 1 条" in client.read_text("validation/mark-count")


def test_review_is_served_below_the_exam_and_follows_rescoring(client, scored_exam):
    with (scored_exam.directory / "responses.csv").open("a") as file:
        file.write(f"\n005,Q1,{ANSWERS['Q1']}")
    assert ">005<" not in client.get("review/?view=all").text
    client.run_job("scoring")
    page = client.get("review/?view=all").text
    assert ">005<" in page
    assert f'href="{client.exam_url}/review/response/' in page
    assert f'href="{client.exam_url}/results"' in page


def test_uploaded_marks_are_evaluated_and_change_no_result(client, tmp_path):
    table = write_transcript_exam(tmp_path / "large", candidate_count=6)
    exam = client.select_exam("/open", path=str(table.parent))
    exam.update_options(recordings=table)
    client.run_job("scoring")
    rows = "".join(
        f"{number:03},{item},{number % 3}\n" for number in range(1, 6) for item in ANSWERS
    )
    upload = create_upload(f"考号,题号,分数\n{rows}")
    assert "检验完成" in client.run_job("validation/evaluate", file=upload, upload="1")
    assert 'lang="zh-CN"' in client.get("validation/report").text
    assert "还需 20 条" in client.read_text("validation/mark-count")
    assert "至少需要 20 条" in client.run_job("validation/calibrate")


@pytest.mark.parametrize(
    ("path", "stale_text"), [("results/finalise", "未能定稿"), ("results/feedback", "反馈单已保存")]
)
def test_job_result_is_discarded_after_a_change_in_the_review(
    client, scored_exam, path, stale_text
):
    assert stale_text in client.run_job(path)
    response_url = re.findall(r'href="([^"]*/response/\w+)', client.get("review/").text)[0]
    form = re.search(r'id="mark-form" method="post" action="([^"]*)', client.get(response_url).text)
    fields = {"mark": "1", "reason": "重听", "seen": "0", "scale": "0-2", "examiner": "Wu"}
    assert client.post(form[1], data=fields).status_code == 303
    assert stale_text not in client.read_text("results")
    assert f'primary" href="{client.exam_url}/results"' in client.get("review/?view=second").text


def test_mark_without_a_machine_score_does_not_count_for_calibration(client, scored_exam):
    with (scored_exam.directory / "responses.csv").open("a") as file:
        file.write(f"\n005,Q1,{ANSWERS['Q1']}")
    client.run_job("scoring")
    assert "已导入" in import_mark(client, "005,Q1,1\n005,Q2,1")
    assert "还需 19 条" in client.read_text("validation/mark-count")


def test_signed_sheet_has_the_name_of_the_exam(client, scored_exam):
    client.run_job("scoring")
    sheet = openpyxl.load_workbook(scored_exam.get_run_directory() / "scores.xlsx").worksheets[0]
    assert "旧考试" in sheet["A1"].value


def test_missing_response_says_not_to_mark_an_absent_candidate(client, scored_exam):
    client.save_rows("roster", [{"candidate": f"00{number}"} for number in range(1, 5)])
    client.run_job("scoring")
    page = client.get("review/?candidate=004").text
    assert "如果该考生缺考" in client.read_text(re.search(r'"(/[^"]*/response/\w+)', page)[1])


def test_scoring_stopped_before_any_score_offers_to_resume(client, new_exam):
    job = Job(new_exam.id, "score", {}, is_long=True, was_stopped=True)
    client.office.jobs.start_job(job, lambda _: JobResult())
    client.office.jobs.wait_for_jobs()
    assert "继续评分" in client.read_text("scoring")
