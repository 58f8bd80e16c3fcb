"""ROC AUC of the scores for separating real learners' correct and incorrect spoken answers."""

from pathlib import Path

import click
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.accuracy.agreement.baselines import compute_chrf, compute_embedding_f1
from benchmarks.results import write_results
from corpora.spoken_call import SPLITS, read_corpus
from interp_scorer.scoring.model import ScoringModel
from recipes.common import (
    EXISTING_DIRECTORY,
    extract_transcript_features,
    model_option,
    predict_score_table,
    train_model,
    work_option,
)


@click.command()
@click.argument("corpus_directory", metavar="DATA", type=EXISTING_DIRECTORY)
@click.option("--split", type=click.Choice(SPLITS), default="dev", show_default=True)
@click.option(
    "--prompts", "max_prompt_count", type=int, help="Use a seeded sample of this many prompts."
)
@click.option(
    "--train-prompts",
    "training_prompt_count",
    default=0,
    help="Also train on this many prompts of the other split.",
)
@model_option
@work_option
def main(
    corpus_directory: Path,
    split: str,
    max_prompt_count: int | None,
    training_prompt_count: int,
    model: ScoringModel,
    work_directory: Path,
) -> None:
    """Print areas under the ROC curve. DATA is the Spoken CALL data directory."""
    items_by_id, all_answers = read_corpus(corpus_directory)
    is_in_split = all_answers["split"] == split
    answers = _sample_prompts(all_answers[is_in_split], max_prompt_count)
    items = [items_by_id[item_id] for item_id in answers["item"]]
    transcripts = list(answers["transcript"])
    features = extract_transcript_features(items, transcripts, work_directory)
    scores = predict_score_table(model, features)
    predictors = {
        "chrF": compute_chrf(items, transcripts),
        "BERTScore-style": compute_embedding_f1(items, transcripts, work_directory),
        **{column: scores[column] for column in ("raw_score", "keywords", "content", "grammar")},
    }
    if training_prompt_count:
        training_answers = _sample_prompts(all_answers[~is_in_split], training_prompt_count)
        _, trained_model = train_model(items_by_id.values(), training_answers, work_directory)
        predictors["raw_score, after train"] = predict_score_table(trained_model, features)[
            "raw_score"
        ]
    roc_aucs = {
        label: {name: roc_auc_score(answers[label], values) for name, values in predictors.items()}
        for label in ("meaning", "language")
    }

    prompt_count = answers["item"].nunique()
    click.echo(f"{len(answers)} answers to {prompt_count} prompts")
    click.echo(pd.DataFrame(roc_aucs).round(3).to_string())
    write_results(
        "agreement_spoken_call",
        {"answer_count": len(answers), "prompt_count": prompt_count, "roc_auc": roc_aucs},
    )


def _sample_prompts(answers: pd.DataFrame, max_prompt_count: int | None) -> pd.DataFrame:
    """Return the answers to a seeded sample of the prompts."""
    item_ids = answers["item"].drop_duplicates().sample(frac=1, random_state=0)[:max_prompt_count]
    return answers[answers["item"].isin(item_ids)]


if __name__ == "__main__":
    main()
