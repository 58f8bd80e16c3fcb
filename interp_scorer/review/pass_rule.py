"""Pass rules: the requirements that a candidate must meet. All arithmetic is exact."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from typing import Self

from interp_scorer.data.items import Item, normalize_id
from interp_scorer.data.rubric import Rubric
from interp_scorer.data.thresholds import (
    Threshold,
    parse_threshold,
    resolve_threshold,
    to_fraction,
)
from interp_scorer.messages import Message
from interp_scorer.storage.records import RunOptions

DECIMAL_PLACES = 3  # of points, and of a mean that is just below the pass mark
_SMALLEST_DECIMAL = Fraction(1, 10**DECIMAL_PLACES)


class Criterion(StrEnum):
    """What a requirement measures. Each value is the parameter of `score` that sets it."""

    MEAN = "pass_mark"
    TOTAL = "pass_total"
    SECTION = "section_minimums"
    COUNT = "pass_count"


@dataclass(frozen=True)
class MarkingScheme:
    """The points that a set of items is worth."""

    points: Fraction
    section_points: Mapping[str, Fraction]  # in the order of the items
    item_count: int  # without those of weight 0

    @classmethod
    def from_items(cls, items: Iterable[Item], rubric: Rubric) -> Self:
        item_points = [(item.section, get_item_points(item, rubric)) for item in items]
        section_points: dict[str, Fraction] = defaultdict(Fraction)
        for section, points in item_points:
            section_points[section] += points
        return cls(
            points=sum(section_points.values(), Fraction()),
            section_points={name: points for name, points in section_points.items() if name},
            item_count=sum(points > 0 for _, points in item_points),
        )

    def find_section(self, name: str) -> str | None:
        """Return the item sheet's spelling of the section `name`, if it has one."""
        return next((s for s in self.section_points if normalize_id(s) == normalize_id(name)), None)


@dataclass(frozen=True)
class Requirement:
    """One part of a pass rule, applied to a `MarkingScheme`."""

    criterion: Criterion
    minimum: Fraction
    maximum: Fraction  # what full marks would give
    share: str = ""  # of `maximum`, if `minimum` was given as one
    section: str = ""
    # For COUNT: the score that passes an item, and its share of the scale if it was given as one.
    item_pass_score: Fraction = Fraction()
    item_share: str = ""

    @property
    def is_reachable(self) -> bool:
        return 0 < self.minimum <= self.maximum

    def is_item_passed(self, score: float) -> bool:
        return to_fraction(score) >= self.item_pass_score

    def round_value(self, value: Fraction) -> Fraction:
        """Round `value` for display. One that is below `minimum` never rounds up to it."""
        rounded, minimum = round(value, DECIMAL_PLACES), round(self.minimum, DECIMAL_PLACES)
        return min(rounded, minimum - _SMALLEST_DECIMAL) if value < self.minimum else rounded

    def describe(self) -> Message:
        minimum, maximum = format_points(self.minimum), format_points(self.maximum)
        match self.criterion:
            case Criterion.MEAN:
                return Message(t"a mean score of at least {minimum} out of {maximum}")
            case Criterion.TOTAL if self.share:
                return Message(t"at least {self.share} of the points in total")
            case Criterion.TOTAL:
                return Message(t"at least {minimum} of {maximum} points in total")
            case Criterion.SECTION if self.share:
                return Message(t"at least {self.share} of the points in {self.section}")
            case Criterion.SECTION:
                return Message(t"at least {minimum} of {maximum} points in {self.section}")
            case Criterion.COUNT if share := self.item_share:
                return Message(t"at least {minimum} of {maximum} items with {share} of their marks")
            case Criterion.COUNT:
                score = format_points(self.item_pass_score)
                return Message(t"at least {minimum} of {maximum} items scored {score} or more")


@dataclass(frozen=True, slots=True)
class RequirementCheck:
    requirement: Requirement
    value: Fraction  # the candidate's, unrounded

    @property
    def is_met(self) -> bool:
        return self.value >= self.requirement.minimum


@dataclass(frozen=True)
class PassRule:
    """A candidate passes by meeting every part that is set. It is false if none is."""

    pass_mark: float | None = None
    pass_total: Threshold | None = None
    section_minimums: Mapping[str, Threshold] = field(default_factory=dict)
    pass_count: Threshold | None = None
    item_pass_mark: Threshold | None = None

    @classmethod
    def from_options(cls, options: RunOptions) -> Self:
        """Raises `InputError` if a threshold is neither a number nor a share."""
        thresholds = {
            name: parse_threshold(value, name)
            for name in ("pass_total", "pass_count", "item_pass_mark")
            if (value := getattr(options, name)) is not None
        }
        minimums = {
            str(section): parse_threshold(value, "section_minimums")
            for section, value in (options.section_minimums or {}).items()
        }
        return cls(options.pass_mark, section_minimums=minimums, **thresholds)

    def __bool__(self) -> bool:
        return self.pass_mark is not None or self.has_point_rules

    @property
    def has_point_rules(self) -> bool:
        """Whether it counts points or items. Unlike a mean, those depend on the items set."""
        return bool(self.section_minimums) or (self.pass_total, self.pass_count) != (None, None)

    def iter_requirements(self, scheme: MarkingScheme, rubric: Rubric) -> Iterator[Requirement]:
        if self.pass_mark is not None:
            yield Requirement(
                Criterion.MEAN, to_fraction(self.pass_mark), to_fraction(rubric.maximum)
            )
        if (threshold := self.pass_total) is not None:
            minimum = resolve_threshold(threshold, scheme.points)
            yield Requirement(Criterion.TOTAL, minimum, scheme.points, _get_share(threshold))
        for name, threshold in self.section_minimums.items():
            section = scheme.find_section(name) or name
            points = scheme.section_points.get(section, Fraction())
            minimum = resolve_threshold(threshold, points)
            yield Requirement(Criterion.SECTION, minimum, points, _get_share(threshold), section)
        if (threshold := self.pass_count) is not None and self.item_pass_mark is not None:
            item_count = Fraction(scheme.item_count)
            yield Requirement(
                Criterion.COUNT,
                Fraction(math.ceil(resolve_threshold(threshold, item_count))),
                item_count,
                _get_share(threshold),
                item_pass_score=_find_item_pass_score(self.item_pass_mark, rubric),
                item_share=_get_share(self.item_pass_mark),
            )


def get_item_points(item: Item, rubric: Rubric) -> Fraction:
    """Return what the top score earns for `item`, after `Item.convert_points`."""
    return to_fraction(item.weight) * to_fraction(rubric.maximum)


def round_points(points: Fraction | float) -> float:
    return float(round(Fraction(points), DECIMAL_PLACES))


def truncate_points(points: Fraction) -> Fraction:
    return points // _SMALLEST_DECIMAL * _SMALLEST_DECIMAL


def format_points(points: Fraction | float) -> str:
    return f"{round_points(points):.12g}"


def _get_share(threshold: Threshold) -> str:
    return threshold if isinstance(threshold, str) else ""


def _find_item_pass_score(item_pass_mark: Threshold, rubric: Rubric) -> Fraction:
    """A share is of the marks that can be earned, which lie between the ends of the scale."""
    minimum, maximum = to_fraction(rubric.minimum), to_fraction(rubric.maximum)
    offset = minimum if _get_share(item_pass_mark) else 0
    return offset + resolve_threshold(item_pass_mark, maximum - minimum)
