"""The form for the scale, the pass rules and the review: between its text and an exam's options."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from interp_scorer.api.score_options import check_options, check_pass_rule
from interp_scorer.data.items import Item
from interp_scorer.data.rubric import Rubric
from interp_scorer.data.thresholds import parse_threshold
from interp_scorer.errors import ErrorCollector, InputError
from interp_scorer.messages import Message
from interp_scorer.office.labels import list_code_names
from interp_scorer.office.settings import THRESHOLD_OPTIONS, Options
from interp_scorer.storage.records import RunOptions

SECTION_FIELD_PREFIX = "section:"
NUMBER_OPTIONS = ("pass_mark", "mark_tolerance", "examiners", "review_share")
_SCALE_DEPENDENT_OPTIONS = ("pass_mark", "pass_total", "item_pass_mark", "mark_tolerance")

type Fields = Mapping[str, str]


def format_fields(options: Options, rubric: Rubric) -> dict[str, str]:
    fields = {name: _format_value(options.get(name)) for name in NUMBER_OPTIONS + THRESHOLD_OPTIONS}
    if (review_share := options.get("review_share")) is not None:
        fields["review_share"] = _format_value(100 * review_share)
    for section, minimum in (options.get("section_minimums") or {}).items():
        fields[SECTION_FIELD_PREFIX + section] = _format_value(minimum)
    return fields | _format_rubric(rubric)


def parse_fields(fields: Fields, items: Sequence[Item]) -> dict[str, Any]:
    """Return the options that `fields` state. Raises one `InputError` for all that are invalid."""
    options: dict[str, Any] = {}
    collector = ErrorCollector()
    parsers: dict[str, Callable[[Fields, str], object]] = {
        "rubric": _parse_rubric,
        "section_minimums": _parse_section_minimums,
        **dict.fromkeys(NUMBER_OPTIONS, _parse_number),
        **dict.fromkeys(THRESHOLD_OPTIONS, _parse_threshold),
    }
    for name, parse in parsers.items():
        with collector.collect_errors():
            options[name] = parse(fields, name)
    collector.raise_errors()
    rubric = options["rubric"]
    run_options = RunOptions(**{name: options[name] for name in options.keys() - {"rubric"}})
    check_options(run_options)
    if (run_options.mark_tolerance or 0) > rubric.span:
        raise InputError(t"`mark_tolerance` cannot exceed the scale {rubric.scale}")
    if items:
        check_pass_rule(
            run_options, rubric, [item.convert_points(rubric.maximum) for item in items]
        )
    return options


def adapt_to_new_scale(fields: Fields, shown_fields: Fields) -> tuple[Fields, list[str]]:
    """If the scale was changed, return the fields to confirm, and a warning for each stale one.

    A pass mark of 1 is valid on 0-2 and on 0-100, and would pass everyone on the second.
    """
    try:
        rubric = Rubric.parse(fields.get("scale"))
    except InputError:
        return fields, []
    if rubric.scale == shown_fields["scale"]:
        return fields, []
    unchanged = [name for name, text in shown_fields.items() if text and fields.get(name) == text]
    defaults = {name: text for name, text in _format_rubric(rubric).items() if name in unchanged}
    warnings: list[str] = [
        Message(t"`{name}` was adjusted to the new scale. Check it, and save again")
        for name in defaults
    ]
    names = ("section_minimums" if SECTION_FIELD_PREFIX in name else name for name in unchanged)
    warnings += [
        Message(t"`{name}` was set for the old scale. Check it, and save again")
        for name in dict.fromkeys(names)
        if name in (*_SCALE_DEPENDENT_OPTIONS, "section_minimums")
    ]
    return {**fields, **defaults, "scale": rubric.scale}, warnings


def group_by_field(messages: Sequence[str]) -> dict[str, list[str]]:
    """Group `messages` by the first parameter that each names, or under "" if it names none."""
    groups = defaultdict(list)
    for message in messages:
        groups[next(iter(list_code_names(message)), "")].append(message)
    return groups


def _format_rubric(rubric: Rubric) -> dict[str, str]:
    levels = ", ".join(f"{name}={_format_value(bound)}" for name, bound in rubric.levels)
    return {"scale": rubric.scale, "step": _format_value(rubric.step), "levels": levels}


def _format_value(value: float | str | None) -> str:
    return f"{value:.12g}" if isinstance(value, int | float) else value or ""


def _read_field(fields: Fields, name: str) -> str:
    """Return the text of a field that may have been typed with a Chinese input method."""
    return unicodedata.normalize("NFKC", fields.get(name, "")).replace("。", ".").strip()


def _parse_rubric(fields: Fields, _: str) -> Rubric:
    levels = _read_field(fields, "levels").replace("、", ",").strip(",; ")
    return Rubric.parse(_read_field(fields, "scale"), _parse_number(fields, "step"), levels)


def _parse_number(fields: Fields, name: str) -> float | None:
    if not (text := _read_field(fields, name)):
        return None
    try:
        number = float(text.removesuffix("%" if name == "review_share" else "分"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(t"`{name}` is '{text}', which is not a number")
    if name == "review_share":
        if not 0 <= number <= 100:
            raise InputError(t"`review_share` must be from 0 to 100")
        return number / 100
    return int(number) if name == "examiners" and number.is_integer() else number


def _parse_threshold(fields: Fields, name: str) -> float | str | None:
    text = _read_field(fields, name)
    return parse_threshold(text, name) if text else None


def _parse_section_minimums(fields: Fields, name: str) -> dict[str, float | str] | None:
    return {
        field.removeprefix(SECTION_FIELD_PREFIX): parse_threshold(text, name)
        for field in fields
        if field.startswith(SECTION_FIELD_PREFIX) and (text := _read_field(fields, field))
    } or None
