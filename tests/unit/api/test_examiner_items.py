"""Items that only examiners mark."""

import pytest

import interp_scorer
from interp_scorer import InputError, Rubric
from interp_scorer.data.ratings import TranscriptCorrection
from interp_scorer.io.marked_table import read_marked_table
from interp_scorer.storage.store import open_store
from tests.sectioned_exam import RULE, SectionedExam


def test_total_is_provisional_until_examiners_have_marked_their_items(tmp_path):
    exam = SectionedExam(tmp_path)
    run = exam.score(**RULE)
    rows = run.scores.query("item == 'E1'")
    assert list(rows["candidate"] + rows["form"]) == ["001A", "002A", "003B"]
    assert list(run.candidates["status"]) == [*["provisional"] * 3, "absent"]
    assert list(run.candidates["out_of"][:3]) == [10, 10, 10]
    assert interp_scorer.check(tmp_path / "期末.csv").problems == []

    assert list(exam.enter_marks().candidates["passed"]) == ["yes", "no", "", ""]
    with pytest.raises(InputError, match="003: awaiting an examiner's mark: E1"):
        interp_scorer.finalise(exam.out)
    [page] = interp_scorer.feedback(exam.out, candidate="001")
    assert "Prices rose." in page.read_text("utf-8")


def test_exam_that_only_examiners_mark_loads_no_model(tmp_path):
    exam = SectionedExam(tmp_path)
    exam.edit_table("items", lambda items: items.assign(评分方式="人工"))
    run = exam.score(executor=object())
    assert set(run.scores["flags"]) == {"examiner_only"}


def test_candidate_with_only_examiner_items_of_a_form_stays_provisional(tmp_path):
    exam = SectionedExam(tmp_path)
    exam.edit_table("期末", lambda responses: responses[:-1])
    exam.score(pass_mark=1)
    total = exam.enter_marks("003,E1,2").candidates.iloc[2]
    assert total[["status", "passed"]].tolist() == ["provisional", ""]


def test_item_with_a_corrected_transcript_can_become_examiner_only(tmp_path):
    exam = SectionedExam(tmp_path)
    exam.score()
    with open_store(exam.out) as store:
        record = store.get_records()[0]
        correction = TranscriptCorrection(record.key, record.response_hash, "It is dry.", "Wu", 2)
        store.review_log.add_correction(correction)
    exam.edit_table("items", lambda items: items.assign(评分方式="人工"))
    assert exam.score().scores["flags"][0] == "examiner_only"


def test_exported_marks_restore_examiner_items_but_do_not_train_on_them(tmp_path):
    exam = SectionedExam(tmp_path)
    exam.score()
    expected_totals = list(exam.enter_marks().candidates["total"][:3])
    path = exam.out / "examiner_marks.csv"
    marked_items = {marked.row["item"] for marked in read_marked_table(path, Rubric()).responses}
    assert marked_items == {"Q1", "Q2"}
    exam.out = tmp_path / "other"
    exam.score()
    assert list(interp_scorer.settle(exam.out, path).candidates["total"][:3]) == expected_totals
