"""Marks for the Speech Accent Archive's Mandarin speakers, who all read one paragraph."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.accuracy.accents.runner import AnswerRunner
from interp_scorer.io.item_sheet import read_item_sheet
from recipes.spoken_answers import SpokenAnswer

ITEM_SHEET = Path(__file__).with_name("accent_archive_item.tsv")


def measure_accent_archive(
    paths: Sequence[Path], paragraph: str, runner: AnswerRunner, with_baseline: bool
) -> dict[str, Any]:
    [item] = read_item_sheet(ITEM_SHEET)
    answers = [SpokenAnswer(path.stem, path.stem, item, path, paragraph) for path in paths]
    [typed_level] = runner.score_answers("archive-typed", answers[:1], typed=True)["level"]
    metrics: dict[str, Any] = {"count": len(answers), "typed_level": typed_level}
    for name in ["spoken", "baseline"] if with_baseline else ["spoken"]:
        scores = runner.score_answers(f"archive-{name}", answers, item_aware=name == "spoken")
        has_other_level = scores["level"] != typed_level
        metrics[name] = {
            "same_level": 1 - has_other_level.mean(),
            "other_level_unqueued": (has_other_level & ~scores["is_queued"]).mean(),
            "queued": scores["is_queued"].mean(),
        }
    return metrics
