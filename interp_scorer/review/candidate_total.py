"""One candidate's total on one form, and its result under the pass rule."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache

from interp_scorer.data.rubric import Rubric
from interp_scorer.data.thresholds import to_fraction
from interp_scorer.messages import Message
from interp_scorer.review.blockers import Blocker, ScoreRow, describe_blockers
from interp_scorer.review.item_sets import ItemSet
from interp_scorer.review.pass_rule import (
    Criterion,
    Requirement,
    RequirementCheck,
    round_points,
    truncate_points,
)

COMPLETE, PROVISIONAL, ABSENT = "complete", "provisional", "absent"


@dataclass(frozen=True)
class CandidateTotal:
    """Points and scores are rounded for display, and NaN if there is none."""

    candidate: str
    form: str
    status: str
    item_set: ItemSet | None = None  # None for a candidate who is only on the roster
    item_scores: Mapping[str, float] = field(default_factory=dict)  # by item ID
    status_counts: Mapping[str, int] = field(default_factory=dict)  # of the responses
    section_totals: Mapping[str, float] = field(default_factory=dict)
    total: float = math.nan
    score: float = math.nan
    level: str = ""
    checks: tuple[RequirementCheck, ...] = ()
    blockers: tuple[Blocker, ...] = ()

    @property
    def out_of(self) -> float:
        return round_points(self.item_set.scheme.points) if self.item_set else math.nan

    @property
    def passed(self) -> str:
        """Either "yes" or "no" for a complete total under a pass rule, and otherwise empty."""
        if self.status != COMPLETE or not self.checks:
            return ""
        return "yes" if all(check.is_met for check in self.checks) else "no"

    def describe_blockers(self) -> list[Message]:
        return describe_blockers(self.blockers)

    def describe_shortfalls(self) -> list[Message]:
        """Return a message for each requirement that is not met."""
        return [
            Message(t"not met: {check.requirement.describe()}")
            for check in self.checks
            if not check.is_met
        ]


def compute_total(
    rows: Sequence[ScoreRow],
    item_set: ItemSet,
    blockers: Iterable[Blocker],
    rubric: Rubric,
    finalized_score: float | None = None,
) -> CandidateTotal:
    """Total the `rows` of one candidate and form.

    An item without a score counts as the minimum, and of two responses the better counts.
    `finalized_score` is the `score` with which the total was finalized, if it was.
    """
    scores: dict[str, float] = {}
    for row in rows:
        if not math.isnan(row.score):
            scores[row.item] = max(row.score, scores.get(row.item, row.score))
    blockers, status_counts = tuple(blockers), Counter(row.status for row in rows)
    identity = rows[0].candidate, rows[0].form, PROVISIONAL if blockers else COMPLETE
    if not (scores and item_set.scheme.points):
        return CandidateTotal(*identity, item_set, scores, status_counts, blockers=blockers)

    sections: dict[str, Fraction] = defaultdict(Fraction)
    for item in item_set.items:
        sections[item.section] += compute_points(item.weight, scores.get(item.id, rubric.minimum))
    total = sum(sections.values(), Fraction())
    mean = total / item_set.scheme.points * to_fraction(rubric.maximum)

    def measure(requirement: Requirement) -> Fraction:
        match requirement.criterion:
            case Criterion.MEAN:
                # Releases that compared the rounded mean may have finalized it as a pass.
                is_kept = finalized_score == rubric.round_score(float(mean))
                is_kept = is_kept and finalized_score == float(requirement.minimum)
                return max(mean, requirement.minimum) if is_kept else mean
            case Criterion.TOTAL:
                return total
            case Criterion.SECTION:
                return sections.get(requirement.section, Fraction())
            case Criterion.COUNT:
                counted = (scores.get(item.id, 0) for item in item_set.items if item.weight)
                return Fraction(sum(map(requirement.is_item_passed, counted)))

    checks = tuple(RequirementCheck(part, measure(part)) for part in item_set.requirements)
    return CandidateTotal(
        *identity,
        item_set,
        scores,
        status_counts,
        _round_sections(sections, checks),
        *_round_total(total, mean, checks, rubric),
        checks=checks,
        blockers=blockers,
    )


@lru_cache(maxsize=16384)
def compute_points(weight: float, score: float) -> Fraction:
    """Return the points that `score` earns on an item of `weight`."""
    return to_fraction(weight) * to_fraction(score)


def _round_sections(
    sections: Mapping[str, Fraction], checks: Iterable[RequirementCheck]
) -> dict[str, float]:
    return {name: round_points(points) for name, points in sections.items() if name} | {
        check.requirement.section: float(check.requirement.round_value(check.value))
        for check in checks
        if check.requirement.criterion == Criterion.SECTION
    }


def _round_total(
    total: Fraction, mean: Fraction, checks: Iterable[RequirementCheck], rubric: Rubric
) -> tuple[float, float, str]:
    """Return the total, score and level. None of them rounds up to a requirement that is not met.

    A mean that would is truncated instead, and gets the level of the step below.
    """
    rounded_mean = rubric.round_score(float(mean))
    score, level_score = rounded_mean, float(mean)
    for check in checks:
        requirement = check.requirement
        if check.is_met or requirement.criterion not in (Criterion.MEAN, Criterion.TOTAL):
            continue
        required_mean = requirement.minimum / requirement.maximum * to_fraction(rubric.maximum)
        if to_fraction(rounded_mean) >= required_mean:
            total, score = truncate_points(total), float(truncate_points(mean))
            level_score = rounded_mean - rubric.step
        if requirement.criterion == Criterion.TOTAL:
            total = min(total, requirement.round_value(check.value))
    return round_points(total), score, rubric.get_level(level_score)
