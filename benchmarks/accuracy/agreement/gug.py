"""Correlation of `grammar` with human ratings of learners' sentences, without an item."""

import re
from pathlib import Path

import click
import numpy as np
import pandas as pd

from benchmarks.results import write_results
from interp_scorer.evaluation.agreement import compute_pearson
from interp_scorer.scoring.model import ScoringModel
from recipes.common import extract_grammar_inputs, model_option, work_option

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
WORD_PATTERN = re.compile(r"[a-z]+(?:'[a-z]+)?")


@click.command()
@click.argument("annotations_path", metavar="GUG", type=EXISTING_FILE)
@click.argument("word_list_path", metavar="WORD_LIST", type=EXISTING_FILE)
@click.option("--split", type=click.Choice(["dev", "test"]), default="dev", show_default=True)
@model_option
@work_option
def main(
    annotations_path: Path,
    word_list_path: Path,
    split: str,
    model: ScoringModel,
    work_directory: Path,
) -> None:
    """GUG is the annotations file. A sentence with a word not in WORD_LIST counts as misspelt."""
    vocabulary = set(word_list_path.read_text(encoding="utf-8").lower().split())
    annotations = pd.read_csv(annotations_path, sep="\t")
    annotations = annotations[annotations["Dataset"] == split]
    is_in_vocabulary = [
        set(WORD_PATTERN.findall(sentence.lower())) <= vocabulary
        for sentence in annotations["Sentence"]
    ]
    included = annotations[is_in_vocabulary]

    ensemble = model.ensembles["grammar"]
    grammar_scores = [
        ensemble.predict_members(network_input).normalized_score.mean()
        for network_input in extract_grammar_inputs(included["Sentence"], work_directory)
    ]
    predictors = {
        "length": -included["Sentence"].str.split().str.len(),
        "grammar": np.array(grammar_scores, float),
    }
    correlations = {
        name: compute_pearson(values, included["Average"]) for name, values in predictors.items()
    }

    click.echo(f"{len(included)} of {len(annotations)} sentences have no misspelling")
    for name, correlation in correlations.items():
        click.echo(f"{name}: r = {correlation:.3f}")
    write_results(
        "agreement_gug",
        {"sentence_count": len(annotations), "included_count": len(included), "r": correlations},
    )


if __name__ == "__main__":
    main()
