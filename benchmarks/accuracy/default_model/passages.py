"""Measure agreement with the passage exam's marks, and what each kind of change costs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click
import pandas as pd

from benchmarks.results import write_results
from corpora.tagged import PASSAGE_EXAM, load_tagged_exam
from interp_scorer.data.items import Item
from interp_scorer.evaluation.agreement import compute_pearson
from interp_scorer.scoring.model import ScoringModel
from recipes.common import (
    extract_transcript_features,
    model_option,
    predict_score_table,
    work_option,
)

MAX_MARK, PASS_MARK = 100, 60
BASE_KIND = "base"
CHANGED_KINDS = ["reordered", "free", "figure", "reversed", "invented"]  # each against the base


@click.command()
@click.option("--split", type=click.Choice(["dev", "test"]), default="dev", show_default=True)
@model_option
@work_option
def main(split: str, model: ScoringModel, work_directory: Path) -> None:
    """Print agreement out of 100. The default model's fusion was fitted to the dev split."""
    exam = load_tagged_exam(PASSAGE_EXAM)
    metrics = measure_passages(exam.items, exam.split(split), model, work_directory)
    write_results("default_model_passages", {"split": split, **metrics})


def measure_passages(
    items: Mapping[str, Item], answers: pd.DataFrame, model: ScoringModel, work_directory: Path
) -> dict[str, Any]:
    """Print and return the agreement with `answers["mark"]`, and the mean cost of each change."""
    features = extract_transcript_features(
        answers["item"].map(items), answers["transcript"], work_directory
    )
    raw_scores = predict_score_table(model, features)["raw_score"]
    answers = answers.assign(score=(MAX_MARK * model.rubric.normalize_scores(raw_scores)).round())
    scores, marks = answers["score"], answers["mark"]
    by_kind = answers.pivot_table(["score", "mark"], "item", "kind")
    costs = {
        name: by_kind[name].filter(CHANGED_KINDS).rsub(by_kind[name][BASE_KIND], axis=0).mean()
        for name in ("score", "mark")
    }
    metrics = {
        "r": compute_pearson(scores, marks),
        "mean_error": (scores - marks).abs().mean(),
        "same_side": ((scores >= PASS_MARK) == (marks >= PASS_MARK)).mean(),
    }
    click.echo(f"{len(answers)} renditions\n{pd.Series(metrics).round(3).to_string()}")
    click.echo(f"Mean cost of each change:\n{pd.DataFrame(costs).round(1).to_string()}")
    return metrics | {"costs": {name: values.to_dict() for name, values in costs.items()}}


if __name__ == "__main__":
    main()
