"""The paper's tables and its t-SNE figure."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.manifold import TSNE

from interp_scorer.data.arrays import Float32Array
from interp_scorer.data.rubric import Rubric
from interp_scorer.evaluation.agreement import compute_consistency, compute_pearson

MAX_PLOTTED_ITEMS = 10  # the length of Matplotlib's colour cycle
MAX_PERPLEXITY = 30


def count_responses(responses: pd.DataFrame) -> pd.DataFrame:
    """Return Table 2: each item's number of responses, before and after augmentation."""
    reference_counts = responses["item_record"].map(lambda item: len(item.references))
    table = reference_counts.groupby(responses["item"]).agg(
        responses="size", references="first", augmented="sum"
    )
    return pd.concat([table, table.sum().to_frame("Total").T])


def compute_level_distribution(responses: pd.DataFrame, rubric: Rubric) -> pd.DataFrame:
    """Return Table 5: the percentage of responses at each level."""
    fractions = responses["mark"].map(rubric.get_level).value_counts(normalize=True)
    level_names = [name for name, _ in rubric.levels]
    return 100 * fractions.reindex(level_names, fill_value=0).to_frame("%").T


def compare_models(results: pd.DataFrame, rubric: Rubric) -> pd.DataFrame:
    """Return Table 6: each model's agreement in each condition.

    `same level` and `r` are means over items, as in the paper. `pooled r` is over all responses.
    """

    def summarize_condition(rows: pd.DataFrame) -> pd.Series:
        item_means = compute_item_agreement(rows, rubric).loc["Average"]
        return pd.Series(
            {
                "same level": item_means["same level"],
                "r": item_means["r"],
                "pooled r": compute_pearson(rows["raw_score"], rows["mark"]),
            }
        )

    return results.groupby(["unseen", "model", "augmented"]).apply(summarize_condition)


def compute_item_agreement(results: pd.DataFrame, rubric: Rubric) -> pd.DataFrame:
    """Return Table 7: one model's agreement on each item, and that of the first two raters."""

    def summarize_item(rows: pd.DataFrame) -> pd.Series:
        pairs = np.array([ratings[:2] for ratings in rows["ratings"] if len(ratings) > 1])
        return pd.Series(
            {
                "same level": compute_consistency(rows["raw_score"], rows["mark"], rubric=rubric),
                "r": compute_pearson(rows["raw_score"], rows["mark"]),
                "r between raters": compute_pearson(*pairs.T) if len(pairs) else np.nan,
            }
        )

    table = results.groupby("item").apply(summarize_item)
    return pd.concat([table, table.mean().to_frame("Average").T])


def plot_tsne(
    responses: pd.DataFrame, embeddings: Float32Array, rubric: Rubric, path: Path
) -> None:
    """Save a t-SNE plot of `embeddings`, with a panel for each level and a colour for each item."""
    perplexity = min(MAX_PERPLEXITY, (len(embeddings) - 1) / 3)
    coordinates = TSNE(perplexity=perplexity, random_state=0).fit_transform(embeddings)
    levels = responses["mark"].map(rubric.get_level).to_numpy()
    colors = np.array([f"C{index}" for index in responses["item"].factorize()[0]])
    figure = Figure((3.2 * len(rubric.levels), 3.4), layout="constrained")
    panels = figure.subplots(1, len(rubric.levels), sharex=True, sharey=True)
    for panel, (name, _) in zip(panels, rubric.levels, strict=True):
        panel.scatter(*coordinates[levels == name].T, c=colors[levels == name], s=14)
        panel.set(title=f"Level {name}", xticks=[], yticks=[])
    figure.savefig(path, dpi=90)
