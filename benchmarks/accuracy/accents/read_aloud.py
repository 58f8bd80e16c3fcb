"""Marks for speechocean762's adults, against their own prompts, paraphrases and decoys."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from benchmarks.accuracy.accents.runner import AnswerRunner
from corpora.read_aloud import ItemType
from corpora.speechocean762 import MAX_UNINTELLIGIBLE_RATING, MIN_INTELLIGIBLE_RATING
from interp_scorer.text.edit_types import get_content_stems
from recipes.spoken_answers import SpokenAnswer, iter_read_aloud_answers

MIN_DECOY_GAIN = 0.3
AGE_BOUNDS = [18, 22, 25, 200]


def measure_read_aloud(
    clips: pd.DataFrame, runner: AnswerRunner, with_baseline: bool
) -> dict[str, Any]:
    """`with_baseline` also scores the prompts without item-aware recognition."""
    answers = list(iter_read_aloud_answers(clips))
    by_type = {
        item_type: [answer for answer in answers if answer.item_type == item_type]
        for item_type in ItemType
    }
    prompts = by_type.pop(ItemType.PROMPT)
    metrics: dict[str, Any] = {
        "prompt": _summarize_prompts(clips, runner.score_answers("prompt", prompts))
    }
    if with_baseline:
        scores = runner.score_answers("prompt-baseline", prompts, item_aware=False)
        metrics["prompt_baseline"] = _summarize_prompts(clips, scores)
    for item_type, typed_answers in by_type.items():
        metrics[item_type] = _compare_with_typed(item_type, typed_answers, runner)
    return metrics


def summarize_levels(scores: pd.DataFrame) -> dict[str, float]:
    is_below_a = scores["level"] != "A"
    return {
        "count": len(scores),
        "mean_score": scores["raw_score"].mean(),
        "below_a": is_below_a.mean(),
        "below_a_unqueued": (is_below_a & ~scores["is_queued"]).mean(),
        "queued": scores["is_queued"].mean(),
    }


def measure_word_credit(clips: pd.DataFrame, transcripts: Sequence[str]) -> dict[str, float]:
    """Return how often a well and a badly pronounced content word reaches the transcript."""
    words = pd.DataFrame(
        [
            (rating, stems <= get_content_stems(transcript))
            for text, ratings, transcript in zip(
                clips["text"], clips["word_ratings"], transcripts, strict=True
            )
            for stems, rating in zip(map(get_content_stems, text.split()), ratings, strict=True)
            if stems
        ],
        columns=["rating", "is_credited"],
    )
    return {
        "intelligible": words["is_credited"][words["rating"] >= MIN_INTELLIGIBLE_RATING].mean(),
        "unintelligible": words["is_credited"][words["rating"] <= MAX_UNINTELLIGIBLE_RATING].mean(),
    }


def _summarize_prompts(clips: pd.DataFrame, scores: pd.DataFrame) -> dict[str, Any]:
    mean_ratings = clips["word_ratings"].map(lambda ratings: sum(ratings) / len(ratings))
    groupings = {
        "pronunciation_quartile": pd.qcut(mean_ratings.rank(method="first"), 4, labels=False) + 1,
        "sex": clips["gender"],
        "age": pd.cut(clips["age"], AGE_BOUNDS, right=False),
    }
    return {
        "all": summarize_levels(scores),
        "intelligible": summarize_levels(scores[clips["intelligible"]]),
        **{
            name: {key: summarize_levels(group) for key, group in scores.groupby(keys)}
            for name, keys in groupings.items()
        },
        "credited_words": measure_word_credit(clips, list(scores["transcript"].fillna(""))),
    }


def _compare_with_typed(
    item_type: ItemType, answers: Sequence[SpokenAnswer], runner: AnswerRunner
) -> dict[str, Any]:
    spoken = runner.score_answers(item_type, answers)
    typed = runner.score_answers(f"{item_type}-typed", answers, typed=True)
    has_gain = spoken["raw_score"] - typed["raw_score"] > MIN_DECOY_GAIN
    return {
        "spoken": summarize_levels(spoken),
        "typed": summarize_levels(typed),
        "gain": has_gain.mean(),
        "gain_unqueued": (has_gain & ~spoken["is_queued"]).mean(),
    }
