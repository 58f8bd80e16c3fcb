"""Agreement with the practice exam's marks when its answers are spoken, and the queue's recall."""

from typing import Any

import pandas as pd

from benchmarks.accuracy.accents.runner import AnswerRunner
from interp_scorer.data.rubric import DEFAULT_RUBRIC
from interp_scorer.scoring.confidence import MIN_LARGE_ERROR
from recipes.spoken_answers import synthesize_practice_answers

WRONG_CLAIM_TYPES = ("wrong_detail", "reversed")  # values of the writer's `kind`


def measure_practice(
    split: str, answer_count: int, runner: AnswerRunner, with_baseline: bool
) -> dict[str, Any]:
    answers, rows = synthesize_practice_answers(
        split, answer_count, runner.work_directory / "practice"
    )
    conditions: dict[str, dict[str, bool]] = {"spoken": {}, "typed": {"typed": True}}
    if with_baseline:
        conditions["baseline"] = {"item_aware": False}
    return {
        name: summarize_agreement(
            rows, runner.score_answers(f"practice-{name}", answers, **options)
        )
        for name, options in conditions.items()
    }


def summarize_agreement(rows: pd.DataFrame, scores: pd.DataFrame) -> dict[str, float]:
    """Compare `scores` with the `mark` of each of `rows`."""
    is_queued = scores["is_queued"]
    has_wrong_level = scores["level"] != rows["mark"].map(DEFAULT_RUBRIC.get_level)
    has_large_error = (
        scores["score"] - rows["mark"]
    ).abs() >= MIN_LARGE_ERROR * DEFAULT_RUBRIC.span
    is_wrong_claim = rows["kind"].isin(WRONG_CLAIM_TYPES)
    return {
        "count": len(rows),
        "r": scores["raw_score"].corr(rows["mark"]),
        "same_level": 1 - has_wrong_level.mean(),
        "queued": is_queued.mean(),
        "wrong_levels_queued": is_queued[has_wrong_level].mean(),
        "large_error_count": has_large_error.sum(),
        "large_errors_queued": is_queued[has_large_error].mean(),
        "wrong_claim_count": is_wrong_claim.sum(),
        "wrong_claims_below_a_or_queued": (is_queued | (scores["level"] != "A"))[
            is_wrong_claim
        ].mean(),
    }
