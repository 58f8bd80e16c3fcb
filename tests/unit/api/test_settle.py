"""`settle`, and how examiners' marks survive later runs."""

import shutil

import pytest
import xlsxwriter

import interp_scorer
from interp_scorer import InputError, Rubric
from interp_scorer.review.rating_table import read_rating_rows
from tests.exam_directory import list_changes
from tests.helpers import (
    SAMPLE_ITEMS,
    read_csv,
    run_cli,
)
from tests.write_faults import lock_file


def test_rating_applies_until_its_item_changes(exam, other_model):
    queue_path = exam.out / "queue.csv"
    exam.score(review_share=0.34)
    rounded_by_excel = read_csv(queue_path).assign(candidate="2.00E+14", mark=["0", "0,5"])
    rounded_by_excel.to_csv(queue_path, index=False, sep=";")
    old_queue = shutil.copyfile(queue_path, exam.directory / "old-queue.csv")
    assert run_cli("settle", exam.out, "--marks", queue_path, "--examiner", "Wu").exit_code == 0
    run = exam.score(review_share=0.34, model=other_model)
    row = run.scores.set_index("file").loc["002_Q1.mp3"]
    assert (row["status"], row["score"], row["examiner"]) == ("scored", 0.5, "Wu")
    assert ["002", "Q1", "B", "C", "examiner"] in list_changes(run)
    total = run.candidates.set_index("candidate").loc["002"]
    assert (total["status"], total["total"]) == ("complete", 0.5)

    exam.correct_item_sheet()
    exam.score(allow_recognition=True, reset=True)
    row = interp_scorer.settle(exam.out, old_queue).scores.set_index("file").loc["002_Q1.mp3"]
    assert (row["status"], row["flags"], row["level"]) == ("review", "changed_since_review", "A")


def test_same_command_finishes_export_that_had_replaced_the_filled_queue(exam, monkeypatch):
    queue_path = exam.out / "queue.csv"
    exam.score(review_share=0.34)
    read_csv(queue_path).assign(mark=0.5).to_csv(queue_path, index=False)
    with monkeypatch.context() as patch:
        lock_file(patch, "examiner_marks.csv")
        with pytest.raises(InputError, match="same command again"):
            interp_scorer.settle(exam.out, queue_path)

    interp_scorer.settle(exam.out, queue_path)
    assert list(read_csv(exam.out / "examiner_marks.csv")["mark"]) == ["0.5"]
    with pytest.raises(InputError, match=r"no row has a mark.*already entered are saved"):
        interp_scorer.settle(exam.out, queue_path)


def test_damaged_queue_is_written_again_once_it_is_renamed(exam):
    queue_path = exam.out / "queue.csv"
    expected = queue_path.read_bytes()
    queue_path.write_bytes(expected[:20])
    with pytest.raises(InputError, match="rename this one"):
        interp_scorer.settle(exam.out, queue_path)
    queue_path.rename(exam.directory / "damaged.csv")
    with pytest.raises(InputError, match="no row has a mark"):
        interp_scorer.settle(exam.out, queue_path)
    assert queue_path.read_bytes() == expected


def test_replacing_another_examiners_rating_needs_overrule(exam):
    first, second = (
        exam.write_file(f"{name}.csv", f"candidate,item,mark,examiner\n001,Q1,{mark},{name}\n")
        for name, mark in (("Wu", 1), ("Li", 2))
    )
    interp_scorer.settle(exam.out, first)
    with pytest.raises(InputError, match="Wu gave 1 "):
        interp_scorer.settle(exam.out, second)
    run = interp_scorer.settle(exam.out, second, overrule=True)
    assert (run.scores["score"][0], list(run.reviews["mark"])) == (2, [1, 2])


def test_moving_a_cutoff_does_not_change_a_rating(exam):
    exam.enter_marks("001,Q1,0.75")
    run = exam.score(rubric=Rubric.parse(levels="A=1.5,B=0.75,C=0.25,D=0"))
    assert run.scores.loc[0, ["score", "level"]].tolist() == [0.75, "B"]


def test_rating_follows_changed_candidate_and_item_ids(exam):
    exam.enter_marks("001,Q1,0\n002,Q2,0.5")
    (exam.directory / "items.csv").write_bytes(SAMPLE_ITEMS.read_bytes().replace(b"Q", b"q"))
    for item_id in ("Q1", "Q2"):
        (exam.audio / f"001_{item_id}.mp3").rename(exam.audio / f"010_{item_id}.mp3")
    scores = exam.score().scores.query("examiner != ''").sort_values("item")
    rows = scores[["candidate", "item", "score"]].to_numpy().tolist()
    assert rows == [["010", "q1", 0], ["002", "q2", 0.5]]


def test_rating_follows_a_file_renamed_into_a_missing_row(exam):
    exam.enter_marks("001,Q2,0.25")
    (exam.audio / "001_Q2.mp3").rename(exam.audio / "002_Q2.mp3")
    rows = exam.score().scores.query("item == 'Q2'").set_index("candidate")
    assert (rows["score"]["002"], rows["status"]["001"]) == (0.25, "missing")


def test_one_invalid_rating_rejects_the_whole_table(exam):
    table = exam.write_file("m.csv", "考号,题号,分数\n1,q1,1\n1,Q2,7\n8,Q1,1\n", "gbk")
    result = run_cli("settle", exam.out, "--marks", table)
    assert (result.exit_code, result.output.count("Error: m.csv, row")) == (2, 2)
    assert exam.score().changes.empty


def test_independent_marks_are_combined_and_can_be_imported_again(exam, tmp_path):
    other_run = shutil.copytree(exam.out, tmp_path / "other")
    table = exam.write_file("m.csv", "candidate,item,mark,examiner\n1,Q1,1,Wu\n1,Q1,1.25,Li\n")
    with pytest.raises(InputError, match="independent=True"):
        interp_scorer.settle(exam.out, table)
    for independent in (True, False):
        run = interp_scorer.settle(exam.out, table, independent=independent)
        assert (run.scores["score"][0], len(run.reviews)) == (1.125, 2)
    run = interp_scorer.settle(other_run, exam.out / "examiner_marks.csv")
    assert run.scores.loc[0, ["score", "examiner"]].tolist() == [1.125, "Wu; Li"]


def test_queue_collects_a_second_and_a_third_mark_without_showing_the_others(exam):
    machine_score = exam.score(review_share=1, examiners=2).scores["score"][0]
    for examiner, mark, expected_flag in [
        ("Wu", 0, "second_mark_needed"),
        ("WU", 0.25, "second_mark_needed"),
        ("Li", 1.5, "examiners_disagree"),
    ]:
        table = exam.write_file("m.csv", f"candidate,item,mark\n001,Q1,{mark}\n")
        run = interp_scorer.settle(exam.out, table, examiner=examiner, overrule=examiner == "WU")
        [row] = run.queue.query("file == '001_Q1.mp3'").to_dict("records")
        assert (row["score"], expected_flag in row["flags"]) == (machine_score, True)
    run = interp_scorer.settle(exam.out, table, examiner="Ma")
    assert run.scores.loc[0, ["status", "score"]].tolist() == ["scored", 1.5]
    assert list(run.reviews["role"]) == ["independent", "correction", "independent", "adjudication"]


def test_rater_columns_are_independent_marks(exam):
    table = exam.write_file("m.csv", "考号,题号,一评,二评\n001,Q1,1,1.5\n001,Q2,0,2\n")
    scores = interp_scorer.settle(exam.out, table).scores
    assert scores.loc[:1, ["status", "score"]].to_numpy().tolist() == [
        ["scored", 1.25],
        ["review", 1],
    ]


def test_numbered_column_of_examiners_names_holds_no_marks(tmp_path):
    path = tmp_path / "m.csv"
    path.write_text("candidate,item,examiner 1,mark\n001,Q1,Wu,1\n001,Q2,Wu,\n")
    assert [row["item"] for row in read_rating_rows(path)] == ["Q1"]


def test_workbook_sheet_with_marks_is_chosen_over_one_without(exam):
    path = exam.directory / "m.xlsx"
    with xlsxwriter.Workbook(path) as workbook:
        for column in ("room", "mark"):
            worksheet = workbook.add_worksheet()
            worksheet.write_row(0, 0, ["candidate", "item", column])
            worksheet.write_row(1, 0, ["001", "Q1", 0.5])
    assert interp_scorer.settle(exam.out, path).scores["score"][0] == 0.5


def test_two_examiners_tables_under_one_name_are_refused(exam):
    exam.score(review_share=1, examiners=2)
    with pytest.raises(InputError, match="needs the name of the one examiner"):
        exam.enter_marks("001,Q1,2")
    first = exam.write_file("first.csv", "candidate,item,mark,reason\n001,Q1,2,for Li\n")
    reviews = interp_scorer.settle(exam.out, first, examiner="Wu").reviews
    assert list(reviews["reason_printed"]) == ["no"]
    second = exam.write_file("second.csv", "candidate,item,mark\n001,Q1,0\n")
    with pytest.raises(InputError, match="under the same name"):
        interp_scorer.settle(exam.out, second, examiner="Wu")


def test_private_reason_stays_private(exam):
    rows = "candidate,item,mark,reason,reason_printed\n1,Q1,1,cheated?,no\n1,Q2,1,'-1 for tense,\n"
    reviews = interp_scorer.settle(exam.out, exam.write_file("m.csv", rows)).reviews
    assert list(reviews["reason"]) == ["cheated?", "-1 for tense"]
    assert list(reviews["reason_printed"]) == ["no", "yes"]


def test_exported_marks_change_nothing_unless_they_are_edited(exam):
    rows = "candidate,item,mark_1,mark_2,examiner\n1,Q1,1,1.25,=Wu; Li\n"
    interp_scorer.settle(exam.out, exam.write_file("m.csv", rows))
    old_queue = read_csv(exam.out / "queue.csv").assign(mark=1)
    exam.score(rubric=Rubric.parse("1-10", 0.25))
    run = interp_scorer.settle(exam.out, exam.out / "examiner_marks.csv")
    assert len(run.reviews) == 2

    path = exam.directory / "edited.csv"
    run.examiner_marks.assign(mark=9).to_csv(path, index=False)
    with pytest.raises(InputError, match="overrule=True"):
        interp_scorer.settle(exam.out, path)
    assert interp_scorer.settle(exam.out, path, overrule=True).scores["score"][0] == 9

    old_queue.to_csv(path, index=False)
    with pytest.raises(InputError, match="on the scale 0~2, and the run's is now 1-10"):
        interp_scorer.settle(exam.out, path)


def test_exported_mark_applies_only_to_its_own_duplicate(exam):
    exam.add_recording("002_Q2", "001-Q2")
    exam.score(allow_recognition=True)
    table = exam.write_file("m.csv", "candidate,item,file,mark\n001,Q2,001-Q2.mp3,0.25\n")
    interp_scorer.settle(exam.out, table)
    assert len(interp_scorer.settle(exam.out, exam.out / "examiner_marks.csv").reviews) == 1
