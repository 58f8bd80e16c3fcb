"""Behavioural tests: each compares an answer that has one change with the correct answer."""

import random
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import click
import pandas as pd

from benchmarks.results import write_results
from corpora.practice import load_practice_exam, load_probes
from interp_scorer.asr.base import SpeechRecognizer
from interp_scorer.asr.recognizer import WhisperRecognizer
from interp_scorer.asr.whisper import Whisper
from interp_scorer.data.items import Item
from interp_scorer.inference.registry import DEFAULT_WHISPER
from interp_scorer.scoring.model import ScoringModel
from recipes.common import (
    extract_transcript_features,
    model_option,
    predict_score_table,
    work_option,
)
from recipes.default_model.fluency_examples import synthesize_halting_features


class Check(NamedTuple):
    description: str
    # Takes the probes' scores, and their drops from the correct answer's. Returns which pass.
    predicate: Callable[[pd.DataFrame, pd.DataFrame], pd.Series]


BELOW_A = Check("is below A", lambda scores, drops: scores["score"] < 1.5)
INVARIANT = Check("moves 0.25 at most", lambda scores, drops: drops["score"].abs() <= 0.25)
PENALIZED = Check(
    "costs 0.4 or more", lambda scores, drops: (drops[["score", "raw_score"]] >= 0.4).all(axis=1)
)
CHECKS_BY_PROBE = {
    "paraphrase": Check("is an A", lambda scores, drops: scores["score"] >= 1.5),
    **dict.fromkeys(["fillers", "slip", "figure_form"], INVARIANT),
    **dict.fromkeys(["wrong_figure", "several_figures"], PENALIZED),
    **dict.fromkeys(["reversed", "swapped", "half", "shuffled", "keyword_list"], BELOW_A),
    "off_topic": Check("is a D", lambda scores, drops: scores["score"] < 0.5),
    "twice": Check("gains nothing", lambda scores, drops: drops["raw_score"] >= 0),
    "halting": Check(
        "costs something, and 0.25 at most",
        lambda scores, drops: (drops["raw_score"] > 0) & (drops["score"] <= 0.25),
    ),
    "grammar": Check(
        "lowers grammar most",
        lambda scores, drops: (
            drops["grammar"] > drops[["keywords", "content"]].max(axis=1).clip(lower=0.1)
        ),
    ),
    "dropped_point": Check(
        "lowers keywords and leaves grammar",
        lambda scores, drops: (drops["keywords"] > 0.1) & (drops["grammar"].abs() <= 0.25),
    ),
}


@click.command()
@click.option("--split", type=click.Choice(["dev", "test"]), default="dev", show_default=True)
@click.option("--show-failures", is_flag=True)
@model_option
@work_option
def main(split: str, show_failures: bool, model: ScoringModel, work_directory: Path) -> None:
    """Print the fraction of items that pass each check."""
    items, recognizer = load_practice_exam().items, WhisperRecognizer(Whisper(DEFAULT_WHISPER))
    counts = run_checks(items, load_probes(split), model, recognizer, work_directory, show_failures)
    write_results("default_model_probes", {"split": split, "probes": counts})


def run_checks(
    items: Mapping[str, Item],
    written_probes: pd.DataFrame,
    model: ScoringModel,
    recognizer: SpeechRecognizer,
    work_directory: Path,
    show_failures: bool = False,
) -> dict[str, dict[str, int]]:
    """Print and return, for each probe, how many items have it and how many pass its check."""
    base_probes = written_probes[written_probes["probe"] == "base"]
    probes = pd.concat([written_probes, *_generate_probes(base_probes, items)], ignore_index=True)
    features = extract_transcript_features(
        probes["item"].map(items), probes["transcript"], work_directory
    )
    disfluent_texts = probes.loc[probes["probe"] == "halting", "transcript"]
    synthesized = synthesize_halting_features(disfluent_texts, recognizer, work_directory)
    for index, fluency_features in zip(disfluent_texts.index, synthesized, strict=True):
        features[index] = replace(features[index], fluency_features=fluency_features)

    scores = predict_score_table(model, features)
    base_scores = scores.set_axis(probes["item"])[(probes["probe"] == "base").to_numpy()]
    drops = base_scores.loc[probes["item"]].reset_index(drop=True) - scores
    counts = {}
    for name, check in CHECKS_BY_PROBE.items():
        passed = check.predicate(scores, drops)[probes["probe"] == name]
        counts[name] = {"passed_count": int(passed.sum()), "item_count": len(passed)}
        click.echo(
            f"{name} {check.description}: {passed.sum()} of {len(passed)} ({passed.mean():.0%})"
        )
        if show_failures and not passed.all():
            click.echo(scores.join(probes["transcript"]).loc[passed.index[~passed]].to_string())
    return counts


def _generate_probes(base_probes: pd.DataFrame, items: Mapping[str, Item]) -> list[pd.DataFrame]:
    """Return a table for each probe that is derived from the correct answers by rule."""
    texts = base_probes["transcript"]
    texts_by_probe = {
        "shuffled": list(map(_shuffle_words, texts)),
        "keyword_list": [
            ", ".join(key_point.wordings[0] for key_point in items[item_id].key_points)
            for item_id in base_probes["item"]
        ],
        "twice": texts + " " + texts,
        "halting": texts,  # only its fluency features differ
    }
    return [
        base_probes.assign(probe=name, transcript=transcripts)
        for name, transcripts in texts_by_probe.items()
    ]


def _shuffle_words(text: str) -> str:
    words = text.split()
    return " ".join(random.Random(text).sample(words, len(words)))


if __name__ == "__main__":
    main()
