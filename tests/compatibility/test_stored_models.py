"""Model directories written by earlier releases give the scores that they gave."""

import json

import pytest

import interp_scorer
from tests.compatibility.helpers import FIXTURES, SCORE_TOLERANCE, assert_table_matches, execute_sql

INPUTS = FIXTURES / "model_inputs"
DEFAULT_RUBRIC = ("0-2", 0.25, "A=1.5,B=1,C=0.5,D=0")
CUSTOM_RUBRIC = ("1-9", 0.5, "Distinction=8,Merit=6,Pass=4.5,Fail=1")


@pytest.mark.parametrize(
    ("name", "checksum", "rubric", "tolerance", "training_response_count"),
    [
        ("model_format_1", "9cba3ac3edbc", DEFAULT_RUBRIC, SCORE_TOLERANCE, 0),
        ("model_format_2", "87cbd9d9797a", DEFAULT_RUBRIC, SCORE_TOLERANCE, 2),
        ("model_format_3", "cb2eafa2b839", CUSTOM_RUBRIC, 4 * SCORE_TOLERANCE, 2),
        ("model_format_4", "ec5d7d0e2b7b", CUSTOM_RUBRIC, 4 * SCORE_TOLERANCE, 2),
    ],
    ids=["format_1", "format_2", "format_3", "format_4"],
)
def test_stored_model_keeps_scores_rubric_checksum_and_training_hashes(
    name, checksum, rubric, tolerance, training_response_count, tmp_path
):
    inputs = next((FIXTURES / name).glob("inputs"), INPUTS)
    run = interp_scorer.score(
        inputs / "responses.csv", inputs / "items.csv", tmp_path / "run", FIXTURES / name, workers=1
    )

    expected_path = FIXTURES / name / "expected" / "scores.csv"
    # `doubt` comes from the release's confidence model, not from the stored model.
    assert_table_matches(run.scores, expected_path, tolerance, ignored_columns=["doubt"])
    assert run.rubric == interp_scorer.Rubric.parse(*rubric)
    [(settings,)] = execute_sql(run.folder, "SELECT settings FROM signatures")
    assert json.loads(settings)["model"] == checksum

    # `evaluate` excludes the responses whose hashes are in the model's `trained_on`.
    marks = run.scores.dropna(subset="score").rename(columns={"score": "mark"})
    marks[["candidate", "item", "mark"]].to_csv(tmp_path / "marks.csv", index=False)
    interp_scorer.evaluate(run.folder, tmp_path / "marks.csv")
    evaluation = json.loads((run.folder / "evaluation.json").read_bytes())
    assert evaluation["overall"]["responses"] == len(marks) - training_response_count
