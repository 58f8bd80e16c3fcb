"""Scores map linearly onto the rubric's scale, except in a run from before format 4."""

import pandas as pd
import pytest

import interp_scorer
from interp_scorer import Rubric
from interp_scorer.data.rubric import DEFAULT_RUBRIC
from tests.exam_directory import list_changes
from tests.run_database import update_run
from tests.unit.export.rescored_run import correct_transcript

PERCENT_RUBRIC = Rubric.parse("0-100", levels="A=85,B=70,C=60,D=0")
QUARTERED_RUBRIC = Rubric.parse("0-100")
SCORE_COLUMNS = ["raw_score", "keywords", "content", "grammar", "fluency"]


def score_piecewise(exam, rubric):
    """Score with `rubric` under a signature without `mapping`, as format 3 stores it."""
    exam.score(rubric=rubric)
    update_run(exam.out, "UPDATE signatures SET settings = json_remove(settings, '$.mapping')")
    return exam.score()


def test_scores_contributions_and_ratings_are_converted_linearly(exam):
    exam.enter_marks("001,Q1,0.5")
    original = interp_scorer.tables(exam.out).measures
    run = exam.score(rubric=PERCENT_RUBRIC)
    converted = interp_scorer.tables(exam.out).measures
    columns = [*SCORE_COLUMNS, "flawless", "from_keywords", "from_content"]
    pd.testing.assert_frame_equal(converted[columns], 50 * original[columns], atol=0.03)
    assert run.scores.loc[0, ["score", "level"]].tolist() == [25, "D"]


def test_changing_only_the_levels_relabels_the_run_without_rescoring(exam):
    exam.add_recording("002_Q2", "002_Q2")  # "fifty" may be "fifteen"
    original = exam.score(allow_recognition=True)
    new_rubric = Rubric.parse(levels="pass=0.25,fail=0")
    relabeled = exam.score(rubric=new_rubric)
    assert (exam.task_count, list_changes(relabeled)) == (0, list_changes(original))
    new_changes = list_changes(exam.enter_marks("001,Q1,0"))[len(original.changes) :]
    assert new_changes == [["001", "Q1", "pass", "fail", "examiner"]]

    exam.out = exam.directory / "fresh"
    expected = exam.score(allow_recognition=True, rubric=new_rubric)
    for column in ("flags", "doubt"):
        assert not relabeled.scores[column].equals(original.scores[column])
    for name in ("scores", "candidates", "queue"):
        pd.testing.assert_frame_equal(getattr(relabeled, name), getattr(expected, name))


def test_piecewise_run_keeps_its_mapping_until_it_is_upgraded(exam, caplog):
    default_scores = exam.enter_marks("001,Q1,0.5").scores["raw_score"][:3]
    original = score_piecewise(exam, PERCENT_RUBRIC).scores
    expected = DEFAULT_RUBRIC.convert_piecewise(default_scores, PERCENT_RUBRIC)
    assert list(original["raw_score"][:3]) == pytest.approx(list(expected), abs=0.1)
    assert original["level"][0] == "C"
    assert "`linear_scale=True`" in caplog.text

    exam.add_recording("002_Q1", "005_Q1")
    scores = exam.score(rubric=QUARTERED_RUBRIC).scores.set_index("file")
    assert exam.task_count == 1
    assert scores["score"]["001_Q1.mp3"] == original["score"][0]
    assert scores["raw_score"]["005_Q1.mp3"] == original["raw_score"][2]

    scores = exam.score(linear_scale=True).scores
    assert list(scores["raw_score"][:3]) == pytest.approx(list(50 * default_scores), abs=0.03)
    assert scores["score"][0] == 25


def test_corrected_transcript_in_a_quartered_piecewise_run_has_its_mapping(exam, caplog):
    original = score_piecewise(exam, QUARTERED_RUBRIC).scores
    correct_transcript(exam.out, original["transcript"][0])
    scores = interp_scorer.tables(exam.out).measures
    assert scores[SCORE_COLUMNS].equals(original[SCORE_COLUMNS])
    assert "linear_scale" not in caplog.text


def test_upgrade_rescores_nothing_if_both_mappings_are_equal(exam):
    score_piecewise(exam, DEFAULT_RUBRIC)
    exam.score(linear_scale=True)
    assert exam.task_count == 0
