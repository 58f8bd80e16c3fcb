"""Finding, storing and reusing the cuts of whole-exam recordings."""

import pytest

import interp_scorer
from interp_scorer.data.cuts import Cut, CutDoubt
from interp_scorer.errors import InputError
from tests.fake_answer_finder import FakeAnswerFinder, write_whole_recording
from tests.whole_exam import create_whole_exam, list_spans


@pytest.fixture(scope="module")
def original_exam(tmp_path_factory):
    exam = create_whole_exam(tmp_path_factory.mktemp("exam"))
    exam.score_whole(FakeAnswerFinder({"Q2": CutDoubt.BOUNDARY}), review_share=0)
    return exam


@pytest.fixture
def exam(original_exam, tmp_path):
    return original_exam.copy_to(tmp_path / "exam")


def test_each_answer_is_scored_and_doubtful_cut_is_queued(exam):
    finder = FakeAnswerFinder()
    run = exam.score_whole(finder)
    assert (finder.searched_names, exam.task_count) == ([], 0)
    assert list_spans(exam) == {("001", "Q1"): (0, 14), ("001", "Q2"): (14, 28)}
    assert list(run.scores["status"]) == ["scored", "review"]
    assert run.scores["flags"][1] == "uncertain_cut"
    assert "may miss part of the answer" in run.scores["note"][1]


@pytest.mark.parametrize(("old", "new"), [("Q2,", "B,"), ("Q1,", "Q1,Source "), ("2,000", "200")])
def test_cuts_survive_changed_id_source_or_reference(exam, old, new):
    exam.edit_item_sheet(old, new)
    exam.score_whole(FakeAnswerFinder(delay_seconds=0.5))
    assert list(list_spans(exam).values()) == [(0, 14), (14, 28)]


def test_changed_item_order_finds_again(exam):
    exam.write_item_sheet(["Q2", "Q1"])
    exam.score_whole(FakeAnswerFinder(delay_seconds=0.5))
    assert list_spans(exam) == {("001", "Q2"): (0.5, 14), ("001", "Q1"): (14.5, 28)}


def test_given_times_win_and_overlap_is_flagged(exam):
    exam.write_item_sheet(["Q1", "Q2"], spans={"Q1": (1, 20)})
    run = exam.score_whole(FakeAnswerFinder(delay_seconds=0.5))
    assert list_spans(exam) == {("001", "Q1"): (1, 20), ("001", "Q2"): (14, 28)}
    assert run.scores["note"].str.contains("overlaps").all()


def test_renamed_then_deleted_file_keeps_marks(exam):
    exam.score()
    exam.enter_marks("001,Q1,0.5")
    (exam.audio / "001.wav").rename(exam.audio / "007.wav")
    write_whole_recording(exam.audio / "008.wav", [None, None])
    finder = FakeAnswerFinder()
    assert exam.score_whole(finder).scores["score"][0] == 0.5
    (exam.audio / "007.wav").unlink()
    scores = exam.score_whole(finder).scores.set_index(["candidate", "item"])
    assert finder.searched_names == ["008.wav"]
    assert scores["score"]["007", "Q1"] == 0.5
    assert set(scores["flags"]["007", "Q2"].split(";")) == {"file_gone", "uncertain_cut"}


def test_table_keeps_cuts_of_deleted_file(tmp_path):
    exam = create_whole_exam(tmp_path)
    exam.audio = exam.write_file("r.csv", "candidate,file\n001,audio/001.wav\n")
    expected = list(exam.score_whole(FakeAnswerFinder()).scores["score"])
    (tmp_path / "audio" / "001.wav").unlink()
    assert list(exam.score_whole(FakeAnswerFinder()).scores["score"]) == expected


def test_other_exam_is_refused_before_any_search(exam):
    exam.score()
    exam.write_file("items.csv", "item,source,reference\nQ1,你好,Hello.\nQ2,再见,Goodbye.\n")
    write_whole_recording(exam.audio / "001.wav", ["002_Q1", "002_Q2"])
    finder = FakeAnswerFinder()
    with pytest.raises(InputError, match="another exam"):
        exam.score_whole(finder)
    assert not finder.searched_names


def test_interrupted_search_resumes_and_unreadable_file_fails(exam):
    write_whole_recording(exam.audio / "002.wav", [None, None])
    (exam.audio / "003.wav").write_text("not audio")

    def interrupt(completed_count, _):
        if completed_count == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        exam.score_whole(FakeAnswerFinder(), on_finding_progress=interrupt)
    finder = FakeAnswerFinder()
    scores = exam.score_whole(finder).scores.set_index("candidate")
    assert finder.searched_names == ["003.wav"]
    assert list(scores["flags"]["003"]) == ["unreadable"] * 2
    assert list(scores["status"]["002"]) == ["review"] * 2


def test_clip_replaces_skipped_answer_but_duplicates_found_one(tmp_path):
    exam = create_whole_exam(tmp_path, ["Q1", "Q2", "Q3"])
    write_whole_recording(exam.audio / "001.wav", ["001_Q1", None, None])
    for name in ("001_Q1", "001_Q2"):
        exam.add_recording(name.replace("001", "002"), name)
    scores = exam.score_whole(FakeAnswerFinder()).scores.set_index("item")
    assert scores["flags"]["Q1"].str.contains("duplicate").tolist() == [True, True]
    assert scores["file"]["Q2"] == "001_Q2.mp3"


def test_examiner_only_item_takes_its_turn(tmp_path):
    exam = create_whole_exam(tmp_path)
    exam.write_item_sheet(["Q1", "Q2"], examiner_only_ids=["Q1"])
    run = exam.score_whole(FakeAnswerFinder())
    assert list_spans(exam) == {("001", "Q1"): (0, 14), ("001", "Q2"): (14, 28)}
    assert run.scores["flags"][0] == "examiner_only"


def test_answer_that_an_examiner_only_item_may_have_taken_is_flagged(tmp_path):
    class LastItemFinder:
        def find_answers(self, path, items, channel, given_spans):
            return [Cut(0, 0.5, CutDoubt.SKIPPED), Cut(0.5, 14)][-len(items) :]

    exam = create_whole_exam(tmp_path)
    exam.write_item_sheet(["Q1", "Q2"], examiner_only_ids=["Q2"])
    run = exam.score_whole(LastItemFinder())
    assert run.scores["note"].str.contains("another item").all()


def test_check_reports_each_whole_recording_once(exam):
    write_whole_recording(exam.audio / "002.wav", [None] * 10)
    (exam.audio / "003.wav").write_text("not audio")
    findings = interp_scorer.check(exam.audio)
    assert (findings.whole_recordings, findings.responses) == (3, 6)
    assert [problem[:18] for problem in findings.problems] == [
        "002.wav: is silent",
        "003.wav: cannot be",
    ]
