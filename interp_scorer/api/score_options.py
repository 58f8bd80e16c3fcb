"""Validation of the options of `score` that a run remembers."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction

from interp_scorer.catalogs import LANGUAGES
from interp_scorer.data.items import Item, ItemSheet, normalize_id
from interp_scorer.data.rubric import Rubric
from interp_scorer.data.session import ExamSession
from interp_scorer.data.thresholds import Threshold, resolve_threshold
from interp_scorer.errors import InputError, format_truncated_list
from interp_scorer.messages import Message
from interp_scorer.review.pass_rule import (
    Criterion,
    MarkingScheme,
    PassRule,
    Requirement,
    format_points,
)
from interp_scorer.storage.reader import RunReader
from interp_scorer.storage.records import RunOptions

logger = logging.getLogger(__name__)

EXAMINER_COUNTS = (1, 2)


def check_options(options: RunOptions) -> None:
    """Raise `InputError` if an option is invalid for any exam."""
    review_share, tolerance = options.review_share, options.mark_tolerance
    if review_share is not None and not 0 <= review_share <= 1:
        raise InputError(
            t"`review_share` must be between 0 and 1, such as 0.2 or 20%, got {review_share:g}"
        )
    if options.examiners is not None and str(options.examiners) not in map(str, EXAMINER_COUNTS):
        raise InputError(t"`examiners` must be 1 or 2, got {options.examiners}")
    if tolerance is not None and not 0 <= tolerance < math.inf:
        raise InputError(t"`mark_tolerance` must be 0 or more, got {tolerance:g}")
    if options.language not in (None, *LANGUAGES):
        raise InputError(t"`language` must be {' / '.join(LANGUAGES)}, got '{options.language}'")
    if not isinstance(options.section_minimums, Mapping | None):
        raise InputError(t"`section_minimums` must map each section to its minimum")
    _check_thresholds(PassRule.from_options(options))


def check_options_for_exam(
    options: RunOptions, new_options: RunOptions, run: RunReader, rubric: Rubric, items: ItemSheet
) -> None:
    """Raise `InputError` if `options` do not suit `rubric` or `items`.

    `new_options` are those of this call, without any that `options` inherits from `run`.
    """
    if problems := list(_find_outdated_options(options, new_options, run, rubric, items)):
        raise InputError(*problems)
    if (tolerance := options.mark_tolerance) is not None and tolerance > rubric.span:
        raise InputError(
            t"`mark_tolerance` is a difference between two marks on the scale {rubric.scale}, so "
            t"it cannot be {tolerance:g}"
        )
    check_pass_rule(options, rubric, items)


def check_pass_rule(options: RunOptions, rubric: Rubric, items: Iterable[Item]) -> None:
    """Raise `InputError` unless the pass rule can be met on every form of `items`."""
    rule = PassRule.from_options(options)
    if rule.pass_mark is not None and not _is_passing_step(rule.pass_mark, rubric):
        raise InputError(
            t"`pass_mark` is the lowest score that passes: on the scale {rubric.scale}, in steps "
            t"of {rubric.step:g}, not {rule.pass_mark:g}. For another scale, set `scale`. For a "
            t"total in points, set `pass_total`"
        )
    if (rule.pass_count is None) != (rule.item_pass_mark is None):
        raise InputError(t"`pass_count` and `item_pass_mark` are needed together. Give both")
    if isinstance(mark := rule.item_pass_mark, float) and not _is_passing_step(mark, rubric):
        raise InputError(
            t"`item_pass_mark` is the lowest score that passes an item: on the scale "
            t"{rubric.scale}, in steps of {rubric.step:g}, not {mark:g}. Write a share of the "
            t"marks as text, such as 2/3 or 60%"
        )
    if not rule.has_point_rules:
        return
    schemes = _build_form_schemes(items, rubric)
    problems = list(_find_section_problems(rule, schemes)) or [
        _describe_unreachable(requirement, form)
        for form, scheme in schemes.items()
        for requirement in rule.iter_requirements(scheme, rubric)
        if not requirement.is_reachable
    ]
    if problems:
        raise InputError(*problems)
    _warn_about_unequal_forms(rule, schemes, rubric)


def warn_about_short_totals(options: RunOptions, session: ExamSession) -> None:
    """Warn if a rule counts points or items, and totals do not cover every item of their form."""
    if not PassRule.from_options(options).has_point_rules:
        return
    if session.item_bank_forms:
        logger.warning(
            Message(
                t"The pass rule applies to each candidate's own items. A total stays provisional "
                t"if they differ from most candidates' in number or points, or cannot meet the rule"
            )
        )
    fixed_forms = {response.item.form for response in session.responses} - session.item_bank_forms
    if names := [
        item.name for item in session.unanswered_items if item.weight and item.form in fixed_forms
    ]:
        logger.warning(
            Message(
                t"The pass rule counts items that nobody answered, so totals stay provisional: "
                t"{format_truncated_list(names)}. Add their answers, or remove them from the item "
                t"sheet"
            )
        )


def _check_thresholds(rule: PassRule) -> None:
    thresholds: list[tuple[str, Threshold | None]] = [
        ("pass_total", rule.pass_total),
        ("pass_count", rule.pass_count),
        ("item_pass_mark", rule.item_pass_mark),
        *(("section_minimums", value) for value in rule.section_minimums.values()),
    ]
    for name, value in thresholds:
        if isinstance(value, str) and not 0 < resolve_threshold(value, Fraction(1)) <= 1:
            raise InputError(t"`{name}` as a share must be above 0 and at most 100%, got {value}")
        if isinstance(value, float) and not 0 < value < math.inf:
            raise InputError(t"`{name}` must be above 0, got {value:g}")
    if isinstance(count := rule.pass_count, float) and not count.is_integer():
        raise InputError(t"`pass_count` must be a whole number of items, got {count:g}")
    if len(set(map(normalize_id, rule.section_minimums))) < len(rule.section_minimums):
        raise InputError(t"`section_minimums` names a section twice")


def _is_passing_step(score: float, rubric: Rubric) -> bool:
    return rubric.minimum < score <= rubric.maximum and rubric.round_score(score) == score


def _build_form_schemes(items: Iterable[Item], rubric: Rubric) -> dict[str, MarkingScheme]:
    items_by_form = defaultdict(list)
    for item in items:
        items_by_form[item.form].append(item)
    return {form: MarkingScheme.from_items(group, rubric) for form, group in items_by_form.items()}


def _find_section_problems(rule: PassRule, schemes: Mapping[str, MarkingScheme]) -> Iterator[str]:
    sections = list({name: None for scheme in schemes.values() for name in scheme.section_points})
    if rule.section_minimums and not sections:
        yield Message(t"`section_minimums` needs a section column in the item sheet")
        return
    for name in rule.section_minimums:
        forms = [form for form, scheme in schemes.items() if not scheme.find_section(name)]
        if len(forms) == len(schemes):
            yield Message(
                t"`section_minimums` names the section '{name}', but the item sheet's sections "
                t"are {format_truncated_list(sections)}"
            )
        elif forms:
            yield Message(
                t"`section_minimums` names the section '{name}', which these forms lack: "
                t"{format_truncated_list(forms)}. Give every form that section, or score those "
                t"forms as another exam"
            )


def _describe_unreachable(requirement: Requirement, form: str) -> Message:
    minimum = requirement.share or format_points(requirement.minimum)
    maximum = format_points(requirement.maximum)
    match requirement.criterion:
        case Criterion.COUNT:
            problem = Message(t"`pass_count` is {minimum}, but only {maximum} item(s) count")
        case Criterion.SECTION:
            problem = Message(
                t"`section_minimums` asks for {minimum} in {requirement.section}, which is out of "
                t"{maximum}. Lower it, or give the items points in the item sheet"
            )
        case _:
            problem = Message(
                t"`pass_total` is {minimum}, but the total is out of {maximum}. Lower it, give a "
                t"share such as 60%, or give the items points in the item sheet"
            )
    return Message(t"Form {form}: {problem}") if form else problem


def _warn_about_unequal_forms(
    rule: PassRule, schemes: Mapping[str, MarkingScheme], rubric: Rubric
) -> None:
    form_requirements = (rule.iter_requirements(scheme, rubric) for scheme in schemes.values())
    for requirements in zip(*form_requirements, strict=True):
        maximums = sorted({requirement.maximum for requirement in requirements})
        if len(maximums) > 1 and not requirements[0].share:
            logger.warning(
                Message(
                    t"`{requirements[0].criterion}` is the same number on every form, though "
                    t"their maximums differ: {', '.join(map(format_points, maximums))}. A share, "
                    t"such as 60%, would follow each form"
                )
            )


def _find_outdated_options(
    options: RunOptions, new_options: RunOptions, run: RunReader, rubric: Rubric, items: ItemSheet
) -> Iterator[str]:
    """Yield a problem for each inherited number whose scale or maximum has changed."""

    def is_inherited(name: str) -> bool:
        return getattr(new_options, name) is None and getattr(options, name) is not None

    if options == new_options or not run.has_signature():
        return
    old_rubric, rule = run.get_signature().rubric, PassRule.from_options(options)
    if old_rubric.scale != rubric.scale:
        if is_inherited("pass_mark"):
            yield Message(
                t"The run's pass mark is on its old scale. Give `pass_mark`, or `reset=True`"
            )
        for name in ("item_pass_mark", "mark_tolerance"):
            if is_inherited(name) and not isinstance(getattr(options, name), str):
                yield Message(
                    t"The run's `{name}` is on its old scale. Give it again, or `reset=True`"
                )
    if not rule.has_point_rules:
        return
    old_schemes = _build_form_schemes(run.get_items().values(), old_rubric)
    old_maximums = defaultdict(set)  # by criterion and section, over all forms
    for scheme in old_schemes.values():
        for old in rule.iter_requirements(scheme, old_rubric):
            old_maximums[old.criterion, normalize_id(old.section)].add(old.maximum)
    changes = {
        new.criterion: new
        for scheme in _build_form_schemes(items, rubric).values()
        for new in rule.iter_requirements(scheme, rubric)
        if new.criterion != Criterion.MEAN and is_inherited(new.criterion) and not new.share
        if new.maximum not in old_maximums[new.criterion, normalize_id(new.section)]
    }
    for criterion, new in changes.items():
        old_maximum = max(old_maximums[criterion, normalize_id(new.section)], default=0)
        yield Message(
            t"The run's `{criterion}` was set when the maximum was {format_points(old_maximum)}, "
            t"and that is now {format_points(new.maximum)}. Give it again, or `reset=True`"
        )
