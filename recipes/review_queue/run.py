"""Fit the confidence models that fill the review queue, on spoken and typed practice answers."""

import json
from collections.abc import Sequence
from pathlib import Path

import click
import pandas as pd
from sklearn.linear_model import LogisticRegression

from corpora.practice import load_practice_exam
from corpora.tagged import COHORT_EXAM, PASSAGE_EXAM, load_tagged_exam
from interp_scorer.data.responses import Response
from interp_scorer.data.rubric import DEFAULT_RUBRIC
from interp_scorer.execution.config import ScoringConfig, create_signature
from interp_scorer.execution.loading import load_scorer
from interp_scorer.io.atomic import write_atomically
from interp_scorer.scoring.confidence import (
    COEFFICIENTS_FILE,
    LARGE_ERROR,
    MIN_LARGE_ERROR,
    WRONG_LEVEL,
)
from interp_scorer.scoring.scorer import Scorer
from interp_scorer.scoring.serialization import DEFAULT_MODEL_DIRECTORY, load_model
from recipes.common import map_cached, work_option
from recipes.default_model.held_out import SPOKEN_ANSWER_COUNT
from recipes.spoken_answers import synthesize_practice_answers

L2_PENALTY = 0.1


@click.command()
@work_option
def main(work_directory: Path) -> None:
    """Rewrite confidence.json from the dev splits of the practice, cohort and passage exams."""
    signature = create_signature(load_model(DEFAULT_MODEL_DIRECTORY))
    scorer = load_scorer(ScoringConfig(signature, DEFAULT_MODEL_DIRECTORY), needs_recognizer=True)
    spoken_answers, spoken_rows = synthesize_practice_answers(
        "dev", SPOKEN_ANSWER_COUNT, work_directory / "practice"
    )
    responses = [answer.spoken_response for answer in spoken_answers]
    marks = list(spoken_rows["mark"])
    for exam, maximum in (
        (load_practice_exam(), 2),
        (load_tagged_exam(COHORT_EXAM), 2),
        (load_tagged_exam(PASSAGE_EXAM), 100),
    ):
        for row in exam.split("dev").to_dict("records"):
            item = exam.items[row["item"]]
            responses.append(Response(row["candidate"], item, transcript=row["transcript"]))
            marks.append(row["mark"] / maximum * DEFAULT_RUBRIC.maximum)
    examples = label_responses(scorer, responses, marks, work_directory / "review_queue.sqlite")
    text = json.dumps(fit_coefficients(examples), indent=1)
    write_atomically(COEFFICIENTS_FILE, f"{text}\n".encode())
    click.echo(text)


def label_responses(
    scorer: Scorer, responses: Sequence[Response], marks: Sequence[float], checkpoint: Path
) -> pd.DataFrame:
    """Return each response's confidence `features`, and whether its score has each type of error.

    A response with no English words is left out, since it is always queued.
    """
    tasks = {f"{response.name} {response.needs_recognition}": response for response in responses}
    scores = map_cached(checkpoint, lambda response: scorer.score_response(response)[0], tasks)
    rubric = DEFAULT_RUBRIC
    return pd.DataFrame(
        {
            "features": score.confidence_features,
            WRONG_LEVEL: rubric.get_level(score.raw_score) != rubric.get_level(mark),
            LARGE_ERROR: abs(rubric.round_score(score.raw_score) - mark)
            >= MIN_LARGE_ERROR * rubric.span,
        }
        for score, mark in zip(scores, marks, strict=True)
        if score.confidence_features and score.raw_score is not None
    )


def fit_coefficients(examples: pd.DataFrame) -> dict[str, dict[str, float]]:
    """Return the contents of confidence.json. A feature that a row lacks counts as 0."""
    features = pd.DataFrame(list(examples["features"])).fillna(0)

    def fit_regression(error_type: str) -> dict[str, float]:
        regression = LogisticRegression(alpha=L2_PENALTY, max_iter=1000)
        regression.fit(features, examples[error_type])
        names = ["intercept", *features.columns]
        values = [*regression.intercept_, *regression.coef_[0]]
        return {name: round(float(value), 2) for name, value in zip(names, values, strict=True)}

    return {error_type: fit_regression(error_type) for error_type in (WRONG_LEVEL, LARGE_ERROR)}


if __name__ == "__main__":
    main()
