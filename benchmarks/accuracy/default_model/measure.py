"""Measure a model's agreement with the practice exam's marks."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import pandas as pd

import interp_scorer
from benchmarks.results import write_results
from corpora.practice import PracticeExam, load_practice_exam
from corpora.tables import write_corpus
from corpora.tagged import COHORT_EXAM, load_tagged_exam
from interp_scorer.evaluation.agreement import compute_consistency, compute_pearson
from interp_scorer.execution.base import Executor
from interp_scorer.indicators.extractor import TEXT_INDICATORS
from interp_scorer.scoring.serialization import DEFAULT_MODEL_DIRECTORY, load_model
from recipes.common import extract_transcript_features, predict_score_table, work_option
from recipes.voices import synthesize_answers


@click.command()
@click.option(
    "--split", type=click.Choice(["dev", "test", "second"]), default="dev", show_default=True
)
@click.option("--cohort", is_flag=True, help="Use the cohort exam, not the practice exam.")
@click.option("--spoken/--no-spoken", help="Also score the answers spoken by synthetic voices.")
@click.option(
    "--model",
    "model_directory",
    type=Path,
    default=DEFAULT_MODEL_DIRECTORY,
    help="Default: the built-in model.",
)
@work_option
def main(
    split: str, cohort: bool, spoken: bool, model_directory: Path, work_directory: Path
) -> None:
    """Print agreement with the marks. The default model's fusion was fitted to the dev split."""
    exam = load_tagged_exam(COHORT_EXAM) if cohort else load_practice_exam()
    metrics = measure_agreement(exam, split, model_directory, work_directory, include_spoken=spoken)
    write_results("default_model_agreement", metrics)


def measure_agreement(
    exam: PracticeExam,
    split: str,
    model_directory: Path,
    work_directory: Path,
    include_spoken: bool = False,
    executor: Executor | None = None,
) -> dict[str, Any]:
    """Print the metrics of the answers in `split` as they are computed, and return them."""
    model, answers = load_model(model_directory), exam.split(split)
    items, transcripts, marks = (
        answers["item"].map(exam.items),
        answers["transcript"],
        answers["mark"],
    )
    metrics: dict[str, Any] = {"split": split, "answer_count": len(answers)}

    features = extract_transcript_features(items, transcripts, work_directory, model_directory)
    scores = predict_score_table(model, features)
    label = f"{len(answers)} answers. Scores against marks"
    metrics["transcripts"] = _report_agreement(label, scores, marks)
    get_level = model.rubric.get_level
    confusion = pd.crosstab(marks.map(get_level), scores["score"].map(get_level))
    metrics["confusion"] = confusion.to_dict("index")
    click.echo(confusion.to_string())
    metrics["indicator_r"] = {
        name: compute_pearson(scores[name], answers[name]) for name in TEXT_INDICATORS
    }
    for name, correlation in metrics["indicator_r"].items():
        click.echo(f"  {name}: r = {correlation:.3f}")

    items_without_keywords = [replace(item, key_points=()) for item in items]
    features = extract_transcript_features(
        items_without_keywords, transcripts, work_directory, model_directory
    )
    metrics["without_keywords"] = _report_agreement(
        "With the keywords column empty", predict_score_table(model, features), marks
    )

    groups = answers.assign(score=scores["score"]).groupby("kind")
    means = groups.agg(n=("mark", "size"), mark=("mark", "mean"), score=("score", "mean"))
    metrics["by_kind"] = means.to_dict("index")
    click.echo(means.round(2))

    if include_spoken:
        spoken_scores = _score_synthetic_speech(
            exam, split, model_directory, work_directory, executor
        )
        metrics["spoken_against_transcripts"] = _report_agreement(
            "Spoken against transcript scores", spoken_scores, scores["score"]
        )
        metrics["spoken"] = _report_agreement("Spoken against marks", spoken_scores, marks)
        metrics["spoken_statuses"] = spoken_scores["status"].value_counts().to_dict()
        click.echo(f"Statuses: {metrics['spoken_statuses']}")
    return metrics


def _score_synthetic_speech(
    exam: PracticeExam,
    split: str,
    model_directory: Path,
    work_directory: Path,
    executor: Executor | None,
) -> pd.DataFrame:
    """Return the rows of scores.csv, in the order of the answers in `split`."""
    directory, answers = work_directory / "practice", exam.split(split)
    answers["file"] = "audio/" + answers["candidate"] + "_" + answers["item"] + ".flac"
    write_corpus(exam.items.values(), {split: answers[["candidate", "item", "file"]]}, directory)
    synthesize_answers(answers, directory)
    run = interp_scorer.score(
        directory / f"{split}.csv", out=directory / split, model=model_directory, executor=executor
    )
    return answers[["candidate", "item"]].merge(run.scores, how="left")


def _report_agreement(label: str, scores: pd.DataFrame, expected: pd.Series) -> dict[str, float]:
    """Print and return the agreement of the `score` and `raw_score` columns with `expected`."""
    metrics = {
        "r": compute_pearson(scores["score"], expected),
        "raw_score_r": compute_pearson(scores["raw_score"], expected),
        "same_level": compute_consistency(scores["score"], expected),
    }
    click.echo(
        f"{label}: r = {metrics['r']:.3f} ({metrics['raw_score_r']:.3f} before rounding), "
        f"same level {metrics['same_level']:.1%}"
    )
    return metrics


if __name__ == "__main__":
    main()
