"""Totals built from a list of marks, without a run."""

import pandas as pd

from interp_scorer.data.items import Item
from interp_scorer.data.rubric import DEFAULT_RUBRIC
from interp_scorer.review.totals import CandidateTotals


def create_items(weights, sections=None, form=""):
    """Return items named 0, 1 and so on, keyed as a run keys them."""
    sections = sections or [""] * len(weights)
    items = [
        Item(str(index), "源", ("text",), form=form, weight=float(weight), section=section)
        for index, (weight, section) in enumerate(zip(weights, sections, strict=True))
    ]
    return {(item.form, item.id): item for item in items}


def create_scores(rows):
    """Return a score table. Each row is a mapping that overrides the default columns."""
    defaults = {"form": "", "item": "", "status": "scored", "score": None, "flags": "", "file": ""}
    return pd.DataFrame([defaults | row for row in rows]).astype({"score": float})


def build_totals(cohort, items, rule=None, rubric=DEFAULT_RUBRIC, **options):
    """`cohort` has each candidate's marks in item order. None stands for no row."""
    scores = create_scores(
        {"candidate": f"{index:03}", "form": form, "item": item_id, "score": float(mark)}
        for index, marks in enumerate(cohort)
        for (form, item_id), mark in zip(items, marks, strict=False)
        if mark is not None
    )
    return CandidateTotals(scores, items, rubric, rule=rule, **options)
