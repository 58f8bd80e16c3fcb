"""`score` over the life of a run directory, with fake models."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

import interp_scorer
from interp_scorer import InputError, Rubric
from interp_scorer.execution.local import LocalExecutor
from interp_scorer.storage.store import open_store
from tests.exam_directory import Exam, list_changes
from tests.fakes import create_fake_executor, create_fake_scorer
from tests.helpers import (
    CORRECT_ANSWER,
    SAMPLE_AUDIO,
    SAMPLE_ITEMS,
    read_csv,
    run_cli,
    write_responses,
)
from tests.run_database import update_run


def score_table(table, out, **options):
    options = {"executor": create_fake_executor()} | options
    return interp_scorer.score(table, SAMPLE_ITEMS, out, **options)


def test_only_late_and_replaced_recordings_are_scored(exam):
    exam.add_recording("002_Q2", "002_Q2")
    exam.add_recording("004_Q1", "001_Q1")
    run = exam.score(allow_recognition=True)
    assert (exam.task_count, len(run.scores)) == (2, 4)
    assert [row[:3] + row[4:] for row in list_changes(run) if row[1]] == [
        ["001", "Q1", "A", "response"],
        ["002", "Q2", "", "response"],
    ]


def test_changed_model_reuses_transcriptions_and_reverted_item_reuses_scores(exam, other_model):
    original_scores = exam.score().scores
    exam.correct_item_sheet()
    assert ["002", "Q1", "B", "A", "item"] in list_changes(exam.score(allow_recognition=True))
    assert exam.task_count == 2
    exam.score(model=other_model)
    assert exam.task_count == 3
    shutil.copyfile(SAMPLE_ITEMS, exam.directory / "items.csv")
    assert exam.score(model="default").scores.equals(original_scores)
    assert exam.task_count == 0


def test_changed_item_is_transcribed_again_unless_its_recording_is_gone(exam):
    exam.correct_item_sheet()
    with pytest.raises(AssertionError, match="not reused"):
        exam.score()
    for name in ("001_Q1.mp3", "002_Q1.mp3"):
        (exam.audio / name).unlink()
    assert ["002", "Q1", "B", "A", "item"] in list_changes(exam.score(same_exam=True))


def test_run_keeps_item_aware_setting_until_another_is_specified(exam):
    exam.score(allow_recognition=True, item_aware=False)
    assert exam.task_count == 3
    exam.score()
    assert exam.task_count == 0


def test_run_keeps_its_model_and_rubric_after_an_upgrade(exam, other_model, tmp_path):
    model_directory = shutil.copytree(other_model, tmp_path / "model")
    original_scores = exam.score(model=model_directory, rubric=Rubric.parse("0-100")).scores
    shutil.rmtree(model_directory)
    update_run(
        exam.out, """UPDATE signatures SET settings = json_set(settings, '$."interp-score"', '0')"""
    )
    exam.add_recording("002_Q1", "005_Q1")
    scores = exam.score().scores.set_index("file")
    late, original = scores.loc["005_Q1.mp3"], scores.loc["002_Q1.mp3"]
    assert (exam.task_count, late["raw_score"]) == (1, original["raw_score"])
    assert late["flags"] == original["flags"] == "same_audio"
    assert list(scores["raw_score"][:3]) == list(original_scores["raw_score"][:3])
    exam.score(model="default", rubric=Rubric.parse("0-10"))
    assert exam.task_count == 4


def test_mostly_different_recordings_need_same_exam(exam):
    original_csv = (exam.out / "scores.csv").read_bytes()
    exam.add_recording("003_Q1", "001_Q1")
    exam.add_recording("004_Q1", "002_Q1")
    with pytest.raises(InputError, match=r"another exam.*`same_exam=True`"):
        exam.score()
    assert (exam.out / "scores.csv").read_bytes() == original_csv
    exam.score(allow_recognition=True, same_exam=True)
    assert exam.task_count == 2


def test_different_items_with_a_different_recording_are_rejected(exam):
    exam.write_file("items.csv", "item,source,reference\nQ1,好,Fine\nQ2,坏,Bad")
    exam.add_recording("003_Q1", "001_Q1")
    with pytest.raises(InputError, match="another exam"):
        exam.score()


def test_deleted_recording_keeps_its_score_and_renamed_recording_moves(exam):
    removed_path = (exam.audio / "002_Q1.mp3").rename(exam.directory / "002_Q1.mp3")
    for _ in range(2):
        row = exam.score().scores.set_index("file").loc["002_Q1.mp3"]
        assert row[["status", "level", "flags"]].tolist() == ["review", "B", "file_gone"]
    removed_path.rename(exam.audio / "020_Q1.mp3")
    assert list(exam.score().candidates["candidate"]) == ["001", "020"]


def test_roster_can_waive_fluency(exam):
    exam.write_file("roster.csv", "id,waive fluency\n001,yes\n002,\n")
    assert list(exam.score().scores["fluency"].isna()[:3]) == [True, True, False]
    assert exam.task_count == 2


def test_options_are_remembered_until_reset(exam):
    item_sheet = shutil.copyfile(SAMPLE_ITEMS, exam.directory / "new.csv")
    first_run = exam.score(items=item_sheet, pass_mark=1.5)
    exam.correct_item_sheet()
    second_run = exam.score()
    assert (exam.task_count, second_run.candidates["passed"][0]) == (0, "yes")
    assert second_run.candidates.equals(first_run.candidates)
    with pytest.raises(InputError, match="old scale"):
        exam.score(rubric=Rubric.parse("0-100"))
    assert set(exam.score(allow_recognition=True, reset=True).candidates["passed"]) == {""}
    assert exam.task_count == 2


def test_locked_or_edited_export_loses_nothing(exam, monkeypatch):
    with (exam.out / "candidates.csv").open("a") as file:
        file.write("a note\n")
    exam.correct_item_sheet()
    replace_path = Path.replace

    def replace_unless_locked(source, target):
        if target.name == "scores.csv":  # as on Windows, while Excel has it open
            raise PermissionError
        return replace_path(source, target)

    with monkeypatch.context() as patch, pytest.raises(InputError, match="Close it"):
        patch.setattr(Path, "replace", replace_unless_locked)
        exam.score(allow_recognition=True)
    [backup] = exam.out.glob("*.saved-*")
    assert backup.read_bytes().endswith(b"a note\n")
    exam.score()
    assert (exam.task_count, read_csv(exam.out / "scores.csv")["level"][2]) == (0, "A")


def test_review_share_selects_by_uncertainty_and_always_includes_silence(tmp_path):
    transcripts = [CORRECT_ANSWER, "", "The new library is big.", CORRECT_ANSWER]
    table = write_responses(tmp_path, [(n, "Q1", text) for n, text in enumerate(transcripts, 1)])
    for fraction, expected in {0: ["2"], 0.5: ["2", "3"], 1: ["2", "3", "1", "4"]}.items():
        run = score_table(table, tmp_path / "out", review_share=fraction)
        assert list(run.queue["candidate"]) == expected


def test_missing_files_have_distinct_fingerprints(tmp_path):
    (tmp_path / "r.csv").write_text("candidate,item,file\na,Q1,a.mp3\nb,Q1,b.mp3\n")

    def add_first_file(*_):
        shutil.copyfile(SAMPLE_AUDIO / "001_Q1.mp3", tmp_path / "a.mp3")

    for on_progress in (add_first_file, None):
        run = score_table(tmp_path / "r.csv", tmp_path / "out", on_progress=on_progress)
        assert list(run.scores["status"]) == ["scored", "failed"]


def test_transcripts_get_statuses_flags_and_totals(tmp_path):
    rows = [
        ("007", "Q1", CORRECT_ANSWER),
        ("=1+1", "Q1", "新图书馆将于9月开放，可同时容纳2000名读者。"),
        ("blank", "Q1", ""),
        ("twice", "Q1", CORRECT_ANSWER),
        ("twice", "Q1", "thank you"),
        ("007", "Q2", "thank you"),
    ]
    run = score_table(write_responses(tmp_path, rows), tmp_path / "out")
    assert run.scores[["status", "level", "flags"]].to_numpy().tolist() == [
        ["scored", "A", ""],
        ["review", "D", "not_english"],
        ["review", "D", "no_speech"],
        ["review", "A", "duplicate"],
        ["review", "D", "duplicate"],
        ["scored", "D", ""],
        *[["missing", "", "no_response"]] * 3,
    ]
    assert run.scores["fluency"].isna().all()
    totals = run.candidates.set_index("candidate")
    assert totals.loc["007", ["status", "out_of", "level"]].tolist() == ["complete", 4, "B"]
    assert list(read_csv(tmp_path / "out" / "scores.csv")["candidate"][:2]) == ["007", "'=1+1"]


def test_every_candidate_on_the_roster_is_listed(tmp_path):
    answers = {
        "001": CORRECT_ANSWER,
        "002": "thank you",
        "004": CORRECT_ANSWER,
        "9": CORRECT_ANSWER,
    }
    table = write_responses(tmp_path, [(name, "Q1", text) for name, text in answers.items()])
    roster = tmp_path / "名单.csv"
    lines = "考生名单\n考号,姓名,缺考\n1,张三,\n2,李四,否\n3,王五,缺考\n4,赵六,是\n5,孙七,\n"
    roster.write_text(lines, encoding="gbk")
    expected = [
        ["001", "张三", "complete", "A", "yes"],
        ["002", "李四", "complete", "D", "no"],
        ["004", "赵六", "provisional", "A", ""],
        ["3", "王五", "absent", "", ""],
        ["5", "孙七", "provisional", "", ""],
        ["9", "", "provisional", "A", ""],
    ]
    for options in ({"roster": roster}, {}):  # the second call uses the stored roster
        run = score_table(table, tmp_path / "out", pass_mark=1, **options)
        columns = ["candidate", "name", "status", "level", "passed"]
        assert run.candidates[columns].to_numpy().tolist() == expected
        assert list(run.queue["flags"]) == ["roster_mismatch", "roster_mismatch", "no_response"]
    with pytest.raises(InputError, match="`pass_mark`"):
        score_table(table, tmp_path / "out", pass_mark=60)


def test_interrupted_run_resumes(tmp_path):
    table = write_responses(tmp_path, [(n, "Q1", CORRECT_ANSWER) for n in range(5)])
    out, reports = tmp_path / "out", []

    def interrupt_after_two(completed_count, _):
        if completed_count == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        score_table(table, out, on_progress=interrupt_after_two)
    with closing(sqlite3.connect(out / "run.sqlite")) as database:
        assert database.execute("SELECT count(raw_score) FROM outcomes").fetchone() == (2,)
    run = score_table(table, out, on_progress=lambda *report: reports.append(report))
    assert (reports[-1], list(run.scores["level"])) == ((3, 3), ["A"] * 5)

    write_responses(tmp_path, [(0, "Q1", "thank you")])
    assert list(score_table(table, out, same_exam=True).scores["level"]) == ["D"]


def test_unexpected_error_fails_only_its_row(tmp_path):
    scorer = create_fake_scorer()

    class FailingExtractor:
        def extract_features(self, item, *arguments):
            return 1 / 0 if item.id == "Q2" else scorer.extractor.extract_features(item, *arguments)

    executor = LocalExecutor(scorer_loader=lambda *_: replace(scorer, extractor=FailingExtractor()))
    table = write_responses(tmp_path, [(1, "Q1", CORRECT_ANSWER), (1, "Q2", CORRECT_ANSWER)])
    scores = score_table(table, tmp_path / "out", executor=executor).scores
    assert list(scores["status"] + " " + scores["flags"]) == ["scored ", "failed internal_error"]


def test_run_directory_is_locked_against_a_second_writer(tmp_path):
    with open_store(tmp_path):
        result = run_cli("demo", "--out", tmp_path)
    assert (result.exit_code, "Another run" in result.output) == (2, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"workers": 0}, "`workers` must be between 1 and"),
        ({"workers": 2, "cluster": "tcp://127.0.0.1:1"}, "cannot be combined"),
        ({"device": "tpu"}, "no device"),
        ({"review_share": 20}, "`review_share` must be between 0 and 1"),
    ],
)
def test_invalid_option_is_rejected(tmp_path, options, message):
    table = write_responses(tmp_path, [(1, "Q1", CORRECT_ANSWER)])
    with pytest.raises(InputError, match=message):
        interp_scorer.score(table, SAMPLE_ITEMS, tmp_path / "out", **options)


def test_moved_exam_is_not_scored_again(original_exam, tmp_path):
    exam = Exam(shutil.copytree(original_exam.directory, tmp_path / "moved"))
    exam.score()
    assert exam.task_count == 0
