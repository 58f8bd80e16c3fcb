"""Agreement with professional translators on WMT22, before and after `train` on the other sets."""

import time
from dataclasses import asdict
from pathlib import Path

import click
import pandas as pd

import interp_scorer
from benchmarks.results import write_results
from corpora.mqm import RUBRIC, TEST_SET, read_dataset, sample_dev_rows
from corpora.tables import write_corpus
from interp_scorer.cli.display import show_progress
from interp_scorer.data.items import Item
from interp_scorer.evaluation.agreement import compute_pearson
from interp_scorer.evaluation.bootstrap import Estimate, Statistic, estimate_statistics
from interp_scorer.scoring.serialization import DEFAULT_MODEL_DIRECTORY, load_model
from recipes.common import (
    EXISTING_DIRECTORY,
    FEATURES_FILE,
    extract_transcript_features,
    predict_score_table,
    work_option,
)

PUBLISHED_METRICS = ("chrF", "BERTScore", "BLEURT-20", "COMET-22")  # WMT's scores, against refA


@click.command()
@click.argument("corpus_directory", metavar="TRANSLATIONS", type=EXISTING_DIRECTORY)
@click.option(
    "--systems",
    "max_system_count",
    type=int,
    help="How many translations of each source to test on. Default: all.",
)
@work_option
def main(corpus_directory: Path, max_system_count: int | None, work_directory: Path) -> None:
    """TRANSLATIONS holds the MQM sets."""
    model_directory = work_directory / "mqm-model"
    training_metrics = None  # a model from an earlier run is reused
    if not model_directory.exists():
        # The cross-encoder was trained on the other sources, so `train` would overrate it on them.
        items_by_id, training_rows = sample_dev_rows(corpus_directory)
        items = [items_by_id[item_id] for item_id in training_rows["item"].unique()]
        training_metrics = _train_model(items, training_rows, model_directory, work_directory)

    items_by_id, test_rows = read_dataset(corpus_directory, TEST_SET)
    test_rows = test_rows.sample(frac=1, random_state=0)
    test_rows = test_rows.groupby("item").head(max_system_count or len(test_rows))
    test_rows = test_rows.sort_index().reset_index(drop=True)
    test_items = [items_by_id[item_id] for item_id in test_rows["item"]]
    features = extract_transcript_features(test_items, test_rows["transcript"], work_directory)
    predictors = {
        "source length": pd.Series([-len(item.source) for item in test_items]),
        **{name: test_rows[f"m_{name}-refA"] for name in PUBLISHED_METRICS},
        "ours, default": predict_score_table(load_model(DEFAULT_MODEL_DIRECTORY), features)[
            "raw_score"
        ],
        "ours, after train": predict_score_table(load_model(model_directory), features)[
            "raw_score"
        ],
    }
    estimates = pd.DataFrame(
        {name: estimate_correlations(values, test_rows) for name, values in predictors.items()}
    ).T

    click.echo(f"{TEST_SET}: {len(test_rows)} machine translations of {len(items_by_id)} sources")
    click.echo(estimates.map(_format_estimate).to_string())
    write_results(
        "agreement_mqm",
        {
            "translation_count": len(test_rows),
            "source_count": len(items_by_id),
            "training": training_metrics,
            "correlations": estimates.map(asdict).to_dict("index"),
        },
    )


def estimate_correlations(predictions: pd.Series, rows: pd.DataFrame) -> dict[str, Estimate]:
    """Return the pooled and within-item r with `rows["mark"]`, bootstrapped over items.

    Within-item r centers both variables on each item's mean, so source length cannot raise it.
    """
    pooled = pd.DataFrame({"prediction": predictions, "mark": rows["mark"]})
    centered = pooled - pooled.groupby(rows["item"]).transform("mean")

    def create_statistic(table: pd.DataFrame) -> Statistic:
        return lambda weights: compute_pearson(table["prediction"], table["mark"], weights)

    statistics = {"pooled r": create_statistic(pooled), "within-item r": create_statistic(centered)}
    return estimate_statistics(statistics, rows["item"])


def _train_model(
    items: list[Item], rows: pd.DataFrame, model_directory: Path, work_directory: Path
) -> dict[str, object]:
    """Train a model into `model_directory`, and print and return a summary of the training."""
    write_corpus(items, {"train": rows}, work_directory / "mqm")
    start_time = time.perf_counter()
    with show_progress("Reading") as on_progress:
        training = interp_scorer.train(
            work_directory / "mqm" / "train.csv",
            out=model_directory,
            rubric=RUBRIC,
            checkpoint=work_directory / FEATURES_FILE,
            on_progress=on_progress,
        )
    seconds = time.perf_counter() - start_time
    click.echo(training.trials.round(3).to_string(index=False))
    click.echo(f"Training on {training.responses} rows chose {training.method}, in {seconds:.0f} s")
    return {
        "row_count": training.responses,
        "method": training.method,
        "seconds": seconds,
        "cross_validation": training.trials.to_dict("records"),
    }


def _format_estimate(estimate: Estimate) -> str:
    if estimate.low is None:
        return "-"
    return f"{estimate.value:.3f} ({estimate.low:.2f} to {estimate.high:.2f})"


if __name__ == "__main__":
    main()
