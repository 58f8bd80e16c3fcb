import re

from hypothesis import given
from hypothesis import strategies as st

import interp_scorer
from interp_scorer.io.files import FileNameAllocator
from tests.office_client import extract_text
from tests.sectioned_exam import SectionedExam


def test_feedback_writes_an_escaped_page_with_a_safe_name_per_candidate(run_directory):
    paths = interp_scorer.feedback(run_directory, language="zh")
    assert {path.parent for path in paths} == {run_directory / "feedback"}
    pages = [path.read_text(encoding="utf-8") for path in paths]
    assert len(pages) == 3
    assert not any("<script" in page for page in pages)
    for expected in ("007", "译错"):
        assert expected in pages[0]
    assert "=1+1" not in pages[0]
    assert "暂定" in pages[1]  # an empty transcript is always queued


def test_together_writes_every_candidate_to_one_file(run_directory):
    [path] = interp_scorer.feedback(run_directory, together=True)
    assert path.read_text(encoding="utf-8").count("<main") == 3


def test_changed_mark_shows_the_reason_instead_of_the_verdicts(run_directory):
    marks_path = run_directory / "m.csv"
    marks_path.write_text("candidate,item,mark,reason\n007,Q2,2,I hear <b>15\n")
    interp_scorer.settle(run_directory, marks_path)
    [path] = interp_scorer.feedback(run_directory, candidate="007")
    page = path.read_text(encoding="utf-8")
    assert "I hear &lt;b&gt;15" in page
    assert page.count("Closest words") == 1  # only the other item has a table of verdicts


@given(st.lists(st.text("aA./\\:con1 ", min_size=1), max_size=6))
def test_file_names_of_any_candidate_ids_are_distinct_and_valid_on_windows(candidate_ids):
    names = list(map(FileNameAllocator().allocate_name, candidate_ids))
    assert len({name.lower() for name in names}) == len(candidate_ids)
    assert not any(re.search(r"[/\\:]|^\.|^con(\.|$)", name) for name in names)


def test_sheet_shows_the_points_that_add_up_to_the_total(tmp_path):
    exam = SectionedExam(tmp_path)
    exam.score()
    exam.enter_marks()
    [path] = interp_scorer.feedback(exam.out, candidate="002", language="zh")
    text = extract_text(path.read_text(encoding="utf-8"))
    assert re.findall(r"得分 (\S+) / (\S+)", text) == [("2", "2"), ("4", "4"), ("1.5", "4")]
    for expected in ("7.5 / 10", "汉译英 6 / 6", "英译汉 1.5 / 4"):
        assert expected in text
