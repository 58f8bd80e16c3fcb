"""Evaluate the discourse model with and without its features, and analyse its embedding."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd

from interp_scorer.essay.papers.discourse import (
    DEFAULT_ENCODER,
    PAPER_ENCODER,
    PAPER_LONG_ENCODER,
    Discourse,
)
from interp_scorer.essay.papers.serialization import FEATURE_MASK_KEY
from interp_scorer.essay.preprocessing import MIN_STD
from interp_scorer.io.checksums import hash_values
from recipes.essay_baselines import PUBLISHED_QWK, evaluate_baselines
from recipes.essay_study import (
    Fold,
    FoldResult,
    Study,
    add_study_options,
    evaluate_methods,
    print_results,
)

MIN_STRONG_CORRELATION = 0.7  # the paper's threshold, between a dimension and an index
PUBLISHED_QWK_GAIN = 0.04
PAPER_METHOD = Discourse(
    encoder_name=PAPER_ENCODER,
    long_encoder_name=PAPER_LONG_ENCODER,
    fine_tune=True,
    use_paper_embedding=True,
)


@dataclass(frozen=True)
class HoldoutStudy(Study):
    """The paper's 80/20 split, in place of the five folds.

    The paper selects its best run on the 20%. Here, an eighth of the 80% is the dev split.
    """

    def iterate_folds(self, folds: Sequence[int] = ()) -> Iterator[tuple[int, int, Fold]]:
        for set_number, essays in self.essays.groupby("set"):
            quantiles = np.random.default_rng(0).permutation(len(essays)) / len(essays)
            splits = np.array(["train", "dev", "test"])[np.digitize(quantiles, [0.7, 0.8])]
            yield set_number, 0, Fold(essays.assign(split=splits), self.evaluation_split)


@click.command()
@click.option("--glove", "glove_path", required=True, help="Such as glove.6B.50d.txt.")
@click.option("--wordnet", "wordnet_directory", required=True, help="Such as /usr/share/wordnet.")
@click.option("--norms", "norms_paths", multiple=True, help="A table of word norms. Repeatable.")
@click.option(
    "--paper",
    "use_paper_protocol",
    is_flag=True,
    help="Its split, preprocessing, encoders and fine-tuning.",
)
@click.option("--encoder", "encoder_name", help=f"Default: {DEFAULT_ENCODER}, or {PAPER_ENCODER}.")
@click.option(
    "--long-encoder", "long_encoder_name", help=f"Default: the same, or {PAPER_LONG_ENCODER}."
)
@click.option("--epochs", "max_epochs", type=int)
@click.option("--device", default="cpu", show_default=True)
@add_study_options
def main(study: Study, use_paper_protocol: bool, **settings: Any) -> None:
    """CORPUS is the folder that `corpora.asap` wrote."""
    if use_paper_protocol:
        study = HoldoutStudy(
            study.corpus_directory, study.work_directory, study.sets, [0], study.evaluation_split
        )
    overrides = {name: value for name, value in settings.items() if value}
    method = replace(PAPER_METHOD if use_paper_protocol else Discourse(), **overrides)
    parses = study.parse_essays()
    resources_hash = hash_values(method.glove_path, method.wordnet_directory, method.norms_paths)
    features = study.map_essays(
        f"discourse-features-{resources_hash}",
        lambda text, _: method.extract_from_parse(parses[text]),
    )
    embedding_results = run_discourse(study, replace(method, use_features=False), features)
    full_results = run_discourse(study, method, features)
    rows = evaluate_baselines(study) | {
        "Embedding alone": embedding_results,
        "With features": full_results,
        "Gain": full_results.assign(qwk=full_results["qwk"] - embedding_results["qwk"]),
    }
    print_results("By prompt", rows, {"Gain": PUBLISHED_QWK_GAIN} | PUBLISHED_QWK)
    report_correlations(full_results, study.work_directory / "embedding_correlations.csv")


def run_discourse(study: Study, method: Discourse, features: pd.Series) -> pd.DataFrame:
    """Return a row per prompt and fold. Results are cached whichever device computed them."""
    cache_key = replace(method, device="")
    return study.run_folds(cache_key, partial(evaluate_discourse, method, features))


def evaluate_discourse(method: Discourse, features: pd.Series, fold: Fold) -> FoldResult:
    """Return the fold's QWK, and how the frozen embedding correlates with the Coh-Metrix indices.

    For each compressed dimension, `dimensions` holds the closest index, the absolute correlation
    with it, and the number of strongly correlated indices, all on the evaluation split.
    """
    result, arrays = evaluate_methods([method], features, fold)
    essays = list(features[fold.select_scorable(fold.evaluation_split).index])
    embeddings = method.compute_compressed_embeddings(arrays, essays)
    measures = method.standardize_measures(arrays, essays)
    is_cohmetrix_index = measures.columns.str[0].str.isupper()
    indices = measures.loc[:, is_cohmetrix_index & (measures.std() > MIN_STD)]
    dimension_count = embeddings.shape[1]
    correlations = np.corrcoef(embeddings.T, indices.T)[:dimension_count, dimension_count:]
    dimensions = [
        (
            indices.columns[row.argmax()],
            float(row.max()),
            int((row >= MIN_STRONG_CORRELATION).sum()),
        )
        for row in np.nan_to_num(abs(correlations))
    ]
    return result | {"feature_count": int(arrays[FEATURE_MASK_KEY].sum()), "dimensions": dimensions}


def report_correlations(results: pd.DataFrame, output_path: Path) -> None:
    """Write a row per prompt, fold and embedding dimension, and print a summary."""
    table = pd.DataFrame(
        [
            (result.set, result.fold, dimension, *statistics)
            for result in results.itertuples()
            for dimension, statistics in enumerate(result.dimensions)
        ],
        columns=["set", "fold", "dimension", "closest_index", "r", "indices_above_0.7"],
    )
    table.round(3).to_csv(output_path, index=False)
    strong_fraction = (table["r"] >= MIN_STRONG_CORRELATION).mean()
    click.echo(
        f"\nThe filter keeps {results['feature_count'].mean():.0f} features. Of the embedding's "
        f"dimensions, {strong_fraction:.1%} correlate with some index at {MIN_STRONG_CORRELATION} "
        f"or more, and the median's closest is at {table['r'].median():.2f}: {output_path}"
    )


if __name__ == "__main__":
    main()
