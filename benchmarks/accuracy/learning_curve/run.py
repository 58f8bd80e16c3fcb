"""Agreement with a stricter examiner, as a function of the number of marks given to `train`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import click
import pandas as pd

from benchmarks.results import write_results
from corpora.practice import load_practice_exam, load_strict_marks
from interp_scorer.data.items import Item
from interp_scorer.evaluation import agreement
from interp_scorer.scoring.model import ScoringModel
from interp_scorer.scoring.serialization import DEFAULT_MODEL_DIRECTORY, load_model
from recipes.common import (
    extract_transcript_features,
    predict_score_table,
    train_model,
    work_option,
)

METRICS = {
    "r": agreement.compute_pearson,
    "QWK": agreement.compute_qwk,
    "same level": agreement.compute_consistency,
    "SMD": agreement.compute_smd,
}


@click.command()
@click.option("--marks", "mark_counts", multiple=True, default=(50, 200, 1000), show_default=True)
@click.option(
    "--draws", "sample_count", default=3, show_default=True, help="Random samples of each size."
)
@work_option
def main(mark_counts: Sequence[int], sample_count: int, work_directory: Path) -> None:
    """Train on marks for the dev items, and measure on the test items."""
    curve = measure_learning_curve(
        load_practice_exam().items,
        load_strict_marks("dev"),
        load_strict_marks("test"),
        mark_counts,
        sample_count,
        work_directory,
    )
    click.echo(curve.round(3).to_string())
    write_results("learning_curve", {"by_mark_count": curve.to_dict("index")})


def measure_learning_curve(
    items: Mapping[str, Item],
    training_rows: pd.DataFrame,
    test_rows: pd.DataFrame,
    mark_counts: Sequence[int],
    sample_count: int,
    work_directory: Path,
) -> pd.DataFrame:
    """Return the chosen methods and the mean `METRICS`, indexed by the number of marks.

    Each size is sampled `sample_count` times from `training_rows`. Row 0 is the default model.
    """
    features = extract_transcript_features(
        test_rows["item"].map(items), test_rows["transcript"], work_directory
    )

    def evaluate_model(mark_count: int, method: str, model: ScoringModel) -> dict[str, object]:
        scores = predict_score_table(model, features)["score"]
        metrics = {name: metric(scores, test_rows["mark"]) for name, metric in METRICS.items()}
        return {"marks": mark_count, "method": method, **metrics}

    rows = [evaluate_model(0, "default", load_model(DEFAULT_MODEL_DIRECTORY))]
    for mark_count in mark_counts:
        # Samples of half the rows or more overlap so much that one is enough.
        seed_count = sample_count if 2 * mark_count < len(training_rows) else 1
        for seed in range(seed_count):
            sample = training_rows.sample(mark_count, random_state=seed)
            method, model = train_model(items.values(), sample, work_directory)
            rows.append(evaluate_model(mark_count, method, model))
    aggregations = {"method": ", ".join, **dict.fromkeys(METRICS, "mean")}
    return pd.DataFrame(rows).groupby("marks").agg(aggregations)


if __name__ == "__main__":
    main()
