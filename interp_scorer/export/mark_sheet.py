"""The mark sheet: a row for each candidate, and a column of points for each item."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import pandas as pd

from interp_scorer.data.items import Item
from interp_scorer.messages import join_messages, translate_message
from interp_scorer.review.candidate_total import PROVISIONAL, CandidateTotal, compute_points
from interp_scorer.review.pass_rule import Criterion, round_points
from interp_scorer.review.snapshot import RunSnapshot

# A large item bank would give a vast table of empty cells. It gets no item columns.
MAX_ITEM_COLUMNS = 2_000
MAX_ITEM_CELLS = 3_000_000
MAX_ITEMS_WITH_UNUSED = 100  # with more, an item that nobody answered gets no column
MAX_FORM_SHEETS = 50  # with more forms, all of them share one sheet


@dataclass(frozen=True)
class MarkSheet:
    totals: Sequence[CandidateTotal]  # one for each row of `table`
    table: pd.DataFrame
    item_columns: Mapping[str, Item]  # by column name
    section_columns: Mapping[str, str]  # the section of each column name

    @property
    def forms(self) -> list[str]:
        return sorted({total.form for total in self.totals} - {""})


def build_mark_sheet_table(snapshot: RunSnapshot) -> pd.DataFrame:
    """Return the table of every form, which is exported as `mark_sheet.csv`."""
    return _build_sheet(snapshot, list(snapshot.totals)).table


def build_form_sheets(snapshot: RunSnapshot) -> list[MarkSheet]:
    """Return a sheet for each form. If there are several, candidates without one come last."""
    totals_by_form = defaultdict(list)
    for total in snapshot.totals:
        totals_by_form[total.form].append(total)
    if not 1 < len(totals_by_form.keys() - {""}) <= MAX_FORM_SHEETS:
        return [_build_sheet(snapshot, list(snapshot.totals))]
    forms = sorted(totals_by_form, key=lambda form: (not form, form))
    return [_build_sheet(snapshot, totals_by_form[form]) for form in forms]


def _build_sheet(snapshot: RunSnapshot, totals: Sequence[CandidateTotal]) -> MarkSheet:
    """Return the sheet of `totals`. Its column names do not depend on the language."""
    forms = {total.form for total in totals}
    items = [item for item in snapshot.items.values() if item.form in forms]
    sections = {f"section:{item.section}": item.section for item in items if item.section}
    if len(items) > MAX_ITEMS_WITH_UNUSED:
        used_keys = snapshot.totals.item_sets.used_item_keys
        items = [item for item in items if (item.form, item.id) in used_keys]
    if len(items) > min(MAX_ITEM_COLUMNS, MAX_ITEM_CELLS / max(len(totals), 1)):
        items = []
    item_columns = {":".join(filter(None, ("item", item.form, item.id))): item for item in items}
    columns: dict[str, object] = {
        "candidate": [total.candidate for total in totals],
        "name": [snapshot.totals.names.get(total.candidate, "") for total in totals],
        "form": [total.form for total in totals],
    }
    for name, item in item_columns.items():
        columns[name] = [get_earned_points(total, item) for total in totals]
    for name, section in sections.items():
        columns[name] = [total.section_totals.get(section, math.nan) for total in totals]
    if snapshot.pass_rule.pass_count is not None:
        columns["items_passed"] = pd.array(list(map(_count_passed_items, totals)), "Int64")
    for name in ("total", "out_of", "score", "level", "passed", "status"):
        columns[name] = [getattr(total, name) for total in totals]
    columns["note"] = [_describe_result(total, snapshot.language) for total in totals]
    return MarkSheet(totals, pd.DataFrame(columns), item_columns, sections)


def get_earned_points(total: CandidateTotal, item: Item) -> float:
    """Return the points that count for `item`, rounded for display, or NaN if it has no score."""
    if total.form != item.form or item.id not in total.item_scores:
        return math.nan
    return _round_earned_points(item.weight, total.item_scores[item.id])


@lru_cache(maxsize=16384)
def _round_earned_points(weight: float, score: float) -> float:
    return round_points(compute_points(weight, score))


def _count_passed_items(total: CandidateTotal) -> int | None:
    counts = (c.value for c in total.checks if c.requirement.criterion == Criterion.COUNT)
    return next(map(int, counts), None)


def _describe_result(total: CandidateTotal, language: str) -> str:
    """Say why the total is provisional, or which of several requirements it does not meet."""
    if total.status == PROVISIONAL:
        notes = total.describe_blockers()
    else:
        notes = total.describe_shortfalls() if len(total.checks) > 1 else []
    return translate_message(join_messages("; ", notes), language)
