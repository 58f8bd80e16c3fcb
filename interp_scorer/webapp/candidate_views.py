"""The routes of the candidates' totals. Blind marking shows only a notice in their place."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, fields
from fractions import Fraction
from typing import NamedTuple, Self

import pandas as pd
from flask import Blueprint, abort, current_app, g, request

from interp_scorer.data.items import Item
from interp_scorer.export.mark_sheet import get_earned_points
from interp_scorer.export.worksheet_text import get_column_labels
from interp_scorer.review.blockers import BlockerKind, ScoreRow, describe_blockers
from interp_scorer.review.candidate_total import ABSENT, COMPLETE, PROVISIONAL, CandidateTotal
from interp_scorer.review.pass_rule import (
    Criterion,
    Requirement,
    format_points,
    get_item_points,
    round_points,
    truncate_points,
)
from interp_scorer.review.snapshot import RunSnapshot
from interp_scorer.storage.reader import RunReader
from interp_scorer.webapp.listing import ResponseListing
from interp_scorer.webapp.page_views import require_all_ratings_visible
from interp_scorer.webapp.views import render_page, select_page

blueprint = Blueprint("candidates", __name__)

MAX_FORM_FILTER_OPTIONS = 100
# Each value of the result filter, and the column of the candidate table that holds it.
RESULT_COLUMNS = {
    "yes": "passed",
    "no": "passed",
    COMPLETE: "status",
    PROVISIONAL: "status",
    ABSENT: "status",
}


@dataclass(frozen=True)
class CandidateQuery:
    """Each field is a URL parameter."""

    search: str = ""
    result: str = ""
    form: str = ""

    @classmethod
    def parse(cls, parameters: Mapping[str, str]) -> Self:
        return cls(**{field.name: parameters.get(field.name, "").strip() for field in fields(cls)})

    @property
    def url_parameters(self) -> dict[str, str]:
        return {name: value for name, value in asdict(self).items() if value}

    def filter_table(self, candidates: pd.DataFrame) -> pd.DataFrame:
        if self.result in RESULT_COLUMNS:
            candidates = candidates[candidates[RESULT_COLUMNS[self.result]] == self.result]
        if self.form:
            candidates = candidates[candidates["form"] == self.form]
        if self.search:  # a Chinese input method may type full-width digits
            keys = (candidates["candidate"] + "\n" + candidates["name"]).str.normalize("NFKC")
            text = unicodedata.normalize("NFKC", self.search)
            candidates = candidates[keys.str.contains(text, case=False, regex=False)]
        return candidates


class ItemRow(NamedTuple):
    """A response on the candidate page."""

    item: Item
    response: ScoreRow
    points: float  # NaN if it has no score, or if a duplicate counts instead
    max_points: float
    is_passed: bool | None  # None unless the pass rule counts this item


class CheckRow(NamedTuple):
    """A requirement on the candidate page. `margin` is between the two figures shown."""

    requirement: Requirement
    is_met: bool
    value: str
    minimum: str
    margin: str


@blueprint.get("/candidates")
def list_candidates() -> str:
    query = CandidateQuery.parse(request.args)
    with g.service.open_listing() as (listing, reader):
        if g.user.is_blind:
            return _render_candidate_page("candidate_list.html", listing, reader)
        snapshot, candidates = listing.snapshot, listing.snapshot.candidates
        if snapshot.pass_rule:  # the result filter and its counts depend on every mark
            require_all_ratings_visible()
        matches = query.filter_table(candidates)
        page, page_count, page_slice = select_page(len(matches))
        rows = matches[page_slice]
        g.user.record_page_view(
            listing.versions[index]
            for candidate_id in rows["candidate"]
            for index in snapshot.rows_by_candidate.get(candidate_id, ())
        )
        return _render_candidate_page(
            "candidate_list.html",
            listing,
            reader,
            totals=[
                snapshot.totals[key] for key in zip(rows["candidate"], rows["form"], strict=True)
            ],
            candidate_query=query,
            result_counts={
                result: int((candidates[column] == result).sum())
                for result, column in RESULT_COLUMNS.items()
            },
            forms=sorted(filter(None, candidates["form"].unique()))[:MAX_FORM_FILTER_OPTIONS],
            match_count=len(matches),
            page=page,
            page_count=page_count,
        )


@blueprint.get("/candidate")
def show_candidate() -> str:
    with g.service.open_listing() as (listing, reader):
        if g.user.is_blind:
            return _render_candidate_page("candidate_list.html", listing, reader)
        snapshot = listing.snapshot
        total = _get_total_or_404(snapshot)
        item_rows = list(_iter_item_rows(snapshot, total))
        g.user.record_page_view(listing.versions[row.response.row_index] for row in item_rows)
        return _render_candidate_page(
            "candidate.html",
            listing,
            reader,
            total=total,
            item_rows=item_rows,
            check_rows=list(_iter_check_rows(total)),
            blocker_rows=list(_iter_blocker_rows(total)),
            setup_url=current_app.config.get("EXAM_SETUP_URL", ""),
        )


def _render_candidate_page(
    template_name: str, listing: ResponseListing, reader: RunReader, **context: object
) -> str:
    column_labels = get_column_labels(g.user.language)
    return render_page(
        template_name,
        listing,
        reader,
        is_candidate_page=True,
        result_labels={**column_labels["status"], **column_labels["passed"]},
        **context,
    )


def _get_total_or_404(snapshot: RunSnapshot) -> CandidateTotal:
    """Without the parameter `form`, return the candidate's first total."""
    candidate_id, candidates = request.args.get("candidate", ""), snapshot.candidates
    forms = candidates.loc[candidates["candidate"] == candidate_id, "form"]
    key = candidate_id, request.args.get("form", next(iter(forms), ""))
    if key not in snapshot.totals:
        abort(404)
    return snapshot.totals[key]


def _iter_item_rows(snapshot: RunSnapshot, total: CandidateTotal) -> Iterator[ItemRow]:
    if not total.item_set:
        return
    responses = defaultdict(list)
    for row in snapshot.totals.get_rows((total.candidate, total.form)):
        responses[row.item].append(row)
    counts = [part for part in total.item_set.requirements if part.criterion == Criterion.COUNT]
    for item in total.item_set.items:
        max_points = round_points(get_item_points(item, snapshot.rubric))
        best_score = total.item_scores.get(item.id)
        best_row = next((row for row in responses[item.id] if row.score == best_score), None)
        for row in responses[item.id]:
            if row is not best_row:
                yield ItemRow(item, row, math.nan, max_points, None)
                continue
            is_passed = counts[0].is_item_passed(row.score) if counts and item.weight else None
            yield ItemRow(item, row, get_earned_points(total, item), max_points, is_passed)


def _iter_check_rows(total: CandidateTotal) -> Iterator[CheckRow]:
    for check in total.checks:
        requirement = check.requirement
        value: Fraction | float = requirement.round_value(check.value)
        if requirement.criterion == Criterion.MEAN:  # as the score is, when it is just short
            value = value if check.is_met else truncate_points(check.value)
        elif requirement.criterion == Criterion.TOTAL:
            value = total.total
        margin = abs(value - round_points(requirement.minimum))
        numbers = map(format_points, (value, requirement.minimum, margin))
        yield CheckRow(requirement, check.is_met, *numbers)


def _iter_blocker_rows(total: CandidateTotal) -> Iterator[tuple[BlockerKind, str, int | None]]:
    """Yield the kind, description and row index of each blocker. Those without a row are merged."""
    others = [blocker for blocker in total.blockers if blocker.row_index is None]
    for blocker in total.blockers:
        if blocker.row_index is not None:
            yield blocker.kind, describe_blockers([blocker])[0], blocker.row_index
    kinds = dict.fromkeys(blocker.kind for blocker in others)
    for kind, description in zip(kinds, describe_blockers(others), strict=True):
        yield kind, description, None
