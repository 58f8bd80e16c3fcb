"""Fit the acceptor, which decides whether a candidate said an item's words."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from corpora.read_aloud import ItemType
from corpora.speechocean762 import read_adult_clips
from interp_scorer.asr.acceptor import COEFFICIENTS_FILE
from interp_scorer.asr.whisper import Whisper
from interp_scorer.inference.registry import DEFAULT_WHISPER
from interp_scorer.io.atomic import write_atomically
from recipes.acceptor.examples import collect_examples
from recipes.common import EXISTING_DIRECTORY, map_cached, work_option
from recipes.spoken_answers import (
    SpokenAnswer,
    iter_read_aloud_answers,
    synthesize_practice_answers,
)

CLIP_COUNT = 690  # these include the 400 that have written items
PRACTICE_ANSWER_COUNT = 320
# This sets the prior. Every clip has decoys, while a real answer seldom has a wrong sound-alike.
DECOY_WEIGHT = 0.1
L2_PENALTY = 0.1


@click.command()
@click.argument("corpus_directory", metavar="SPEECHOCEAN", type=EXISTING_DIRECTORY)
@work_option
def main(corpus_directory: Path, work_directory: Path) -> None:
    """Rewrite acceptor.json from SPEECHOCEAN's train adults and the practice exam's dev split."""
    clips = read_adult_clips(corpus_directory, "train")[:CLIP_COUNT]
    practice_answers, _ = synthesize_practice_answers(
        "dev", PRACTICE_ANSWER_COUNT, work_directory / "practice"
    )
    answers = [*iter_read_aloud_answers(clips), *practice_answers]
    examples = load_examples(answers, Whisper(DEFAULT_WHISPER), work_directory / "acceptor")
    text = json.dumps(fit_coefficients(examples), indent=1)
    write_atomically(COEFFICIENTS_FILE, f"{text}\n".encode())
    click.echo(text)


def load_examples(
    answers: Sequence[SpokenAnswer], whisper: Whisper, checkpoint: Path
) -> pd.DataFrame:
    """Return the examples of all `answers`, continuing from `checkpoint`."""
    tasks = {f"{answer.clip_id} {answer.item.id}": answer for answer in answers}
    row_groups = map_cached(checkpoint, partial(collect_examples, whisper=whisper), tasks)
    return pd.DataFrame([row for rows in row_groups for row in rows])


def fit_coefficients(examples: pd.DataFrame) -> dict[str, float]:
    """Return the contents of acceptor.json.

    An edit that several items propose counts once, in its best letter case, and edits that
    restore the same words share their weight.
    """
    examples = examples.sort_values("log_ratio", kind="stable").drop_duplicates(
        ["clip_id", "item_type", "edit"], keep="last"
    )
    item_counts = examples.groupby(["clip_id", "edit"]).transform("size")
    variant_counts = examples.groupby(["clip_id", "item_type", "gained_stems"]).transform("size")
    is_decoy = examples["item_type"].isin([ItemType.SIMILAR_DECOY, ItemType.DIFFERENT_DECOY])
    weights = np.where(is_decoy & ~examples["was_spoken"], DECOY_WEIGHT, 1) / item_counts
    features = pd.DataFrame(list(examples["features"]))
    regression = LogisticRegression(alpha=L2_PENALTY, max_iter=1000).fit(
        features, examples["was_spoken"], sample_weight=weights / np.sqrt(variant_counts)
    )
    coefficients = {
        "intercept": regression.intercept_[0],
        **dict(zip(features.columns, regression.coef_[0], strict=True)),
    }
    return {name: round(float(coefficient), 3) for name, coefficient in coefficients.items()}


if __name__ == "__main__":
    main()
