"""Reproduce MSSF's results: QWK by prompt, the ablation, the feature weights and the encoders."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from interp_scorer.data.arrays import Float64Array
from interp_scorer.essay.papers.mssf import (
    MEAN_GLOVE_ENCODER,
    PAPER_ENCODER,
    Mssf,
    extract_mssf_features,
)
from interp_scorer.essay.papers.mssf_network import SENTENCE_SCALE
from interp_scorer.essay.papers.serialization import FEATURE_WEIGHTS_KEY
from interp_scorer.essay.preprocessing import stack_measures
from recipes.essay_baselines import PUBLISHED_QWK, evaluate_baselines, evaluate_best_regressor
from recipes.essay_study import (
    Fold,
    FoldResult,
    Study,
    add_study_options,
    evaluate_methods,
    print_results,
)

PUBLISHED_ABLATION_QWK = {
    "SLF": 0.712,
    "DOC": 0.746,
    "SEN": 0.755,
    "DOC-SEN": 0.768,
    "DOC-SEN-SLF": 0.788,
}
PUBLISHED_SVR_QWK = {"SVR (EASE)": 0.699}
EXPERIMENTS = ("table", "ablation", "encoders")


@click.command()
@click.option("--glove", "glove_path", required=True, help="Such as glove.6B.50d.txt.")
@click.option("--encoder", "encoder_name", default=PAPER_ENCODER, show_default=True)
@click.option("--fine-tune", is_flag=True)
@click.option(
    "--compare", "other_encoders", multiple=True, help="Another sentence encoder. Repeatable."
)
@click.option(
    "--part", "experiments", type=click.Choice(EXPERIMENTS), multiple=True, default=EXPERIMENTS
)
@click.option(
    "--hidden",
    "hidden_size",
    default=Mssf.hidden_size,
    show_default=True,
    help="Units in each LSTM.",
)
@click.option("--epochs", "max_epochs", default=Mssf.max_epochs, show_default=True)
@click.option(
    "--runs", "seed_count", type=click.IntRange(1), default=1, help="Seeds to average in the table."
)
@click.option("--device", default="cpu", show_default=True)
@add_study_options
def main(
    study: Study,
    other_encoders: Sequence[str],
    experiments: Sequence[str],
    seed_count: int,
    **settings: Any,
) -> None:
    """CORPUS is the folder that `corpora.asap` wrote. Only the table uses more than one fold."""
    method, parses = Mssf(**settings), study.parse_essays()
    features = study.map_essays(
        "mssf-features", lambda text, prompt: extract_mssf_features(parses[text], prompt)
    )
    if "table" in experiments:
        report_by_prompt(study, method, features, seed_count)
    if "ablation" in experiments:
        report_ablation(study, method, features)
    if "encoders" in experiments:
        report_encoders(study, method, features, other_encoders)


def report_by_prompt(study: Study, method: Mssf, features: pd.Series, seed_count: int) -> None:
    """Print MSSF's QWK beside the baselines', and plot its shallow feature weights."""
    results = run_mssf(study, method, features, study.folds, seed_count)
    rows = evaluate_baselines(study) | {
        "SVR": study.run_folds("SVR", partial(evaluate_svr, features)),
        "MSSF, unscaled": results.assign(qwk=results["unscaled"]),
        "MSSF": results.assign(qwk=results["one_run"]),
    }
    if seed_count > 1:
        rows[f"MSSF, {seed_count} runs averaged"] = results
    print_results("By prompt", rows, PUBLISHED_SVR_QWK | PUBLISHED_QWK)
    plot_feature_weights(results, study.work_directory / "feature_weights.png")


def report_ablation(study: Study, method: Mssf, features: pd.Series) -> None:
    variants = {
        name: replace(method, scales=tuple(name.split("-"))) for name in PUBLISHED_ABLATION_QWK
    }
    variants["MSSF"] = method
    rows = {
        name: run_mssf(study, variant, features, study.folds[:1])
        for name, variant in variants.items()
    }
    print_results(f"Ablation, on fold {study.folds[0]}", rows, PUBLISHED_ABLATION_QWK)


def report_encoders(
    study: Study, method: Mssf, features: pd.Series, other_encoders: Sequence[str]
) -> None:
    sentence_method = replace(method, scales=(SENTENCE_SCALE,), fine_tune=False)
    variants = {
        name: replace(sentence_method, encoder_name=name)
        for name in (MEAN_GLOVE_ENCODER, method.encoder_name, *other_encoders)
    }
    if method.fine_tune:
        variants[f"{method.encoder_name}, fine-tuned"] = replace(sentence_method, fine_tune=True)
    rows = {
        name: run_mssf(study, variant, features, study.folds[:1])
        for name, variant in variants.items()
    }
    print_results(f"Sentence encoders in SEN alone, on fold {study.folds[0]}", rows)


def run_mssf(
    study: Study, method: Mssf, features: pd.Series, folds: Sequence[int], seed_count: int = 1
) -> pd.DataFrame:
    """Return a row per prompt and fold. Results are cached whichever device computed them."""
    cache_key = replace(method, device=""), seed_count
    return study.run_folds(cache_key, partial(evaluate_mssf, method, seed_count, features), folds)


def evaluate_mssf(method: Mssf, seed_count: int, features: pd.Series, fold: Fold) -> FoldResult:
    """Return the fold's QWK, and the first seed's weight for each shallow feature."""
    methods = [replace(method, seed=seed) for seed in range(seed_count)]
    result, arrays = evaluate_methods(methods, features, fold)
    weights = zip(features.iloc[0].measures, arrays[FEATURE_WEIGHTS_KEY].tolist(), strict=True)
    return result | {"weights": dict(weights)}


def evaluate_svr(features: pd.Series, fold: Fold) -> FoldResult:
    """Evaluate support vector regression on the shallow features."""

    def extract_inputs(essays: pd.DataFrame) -> Float64Array:
        return np.log1p(stack_measures(list(features[essays.index])))

    regressors = [
        make_pipeline(StandardScaler(), SVR(C=error_penalty, gamma=0.02))
        for error_penalty in (0.1, 0.3, 1)
    ]
    return evaluate_best_regressor(fold, extract_inputs, regressors)


def plot_feature_weights(results: pd.DataFrame, output_path: Path) -> None:
    """Save a heat map of each shallow feature's mean absolute weight, by prompt."""
    weights = pd.DataFrame(results["weights"].tolist()).abs().groupby(results["set"]).mean().T
    figure = Figure((6, 6), layout="constrained")
    axes = figure.subplots()
    figure.colorbar(axes.imshow(weights, cmap="Blues", aspect="auto"), label="Learnt weight")
    axes.set_xticks(range(weights.shape[1]), weights.columns)
    axes.set_yticks(range(len(weights)), weights.index.str.replace("_", " "))
    axes.set_xlabel("Prompt")
    figure.savefig(output_path)
    click.echo(f"Feature weights: {output_path}")


if __name__ == "__main__":
    main()
