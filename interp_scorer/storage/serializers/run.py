"""The `run` table: a run's options and state, as names and values."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from interp_scorer.data.thresholds import Threshold, parse_threshold
from interp_scorer.storage.records import RunMetadata, RunOptions
from interp_scorer.storage.serializers.fields import dump_fields, encode_json

_OPTION_KEYS = {
    "items": "items",
    "pattern": "pattern",
    "channel": "channel",
    "pass_mark": "pass_mark",
    "review_share": "review_share",
    "pass_total": "pass_total",
    "section_minimums": "section_minimums",
    "pass_count": "pass_count",
    "item_pass_mark": "item_pass_mark",
    "examiners": "examiners",
    "mark_tolerance": "mark_tolerance",
    "language": "language",
    "exam_name": "exam_name",
}


def serialize_options(options: RunOptions) -> dict[str, str]:
    values = dump_fields(options, _OPTION_KEYS)
    if options.section_minimums is not None:
        minimums = options.section_minimums.items()
        values["section_minimums"] = encode_json({str(k): str(v) for k, v in minimums})
    return {key: "" if value is None else str(value) for key, value in values.items()}


def deserialize_metadata(stored: Mapping[str, str]) -> RunMetadata:
    """`stored` is the `run` table. An empty value means that it is not set."""

    def parse_value(key: str, parse: Callable[[str], object]) -> Any:
        return parse(stored[key]) if stored.get(key) else None

    return RunMetadata(
        input_path=parse_value("input", Path),
        options=RunOptions(
            items=parse_value("items", Path),
            pattern=parse_value("pattern", str),
            channel=parse_value("channel", int),
            pass_mark=parse_value("pass_mark", float),
            review_share=parse_value("review_share", float),
            pass_total=parse_value("pass_total", _parse_threshold),
            section_minimums=parse_value("section_minimums", _parse_minimums),
            pass_count=parse_value("pass_count", _parse_threshold),
            item_pass_mark=parse_value("item_pass_mark", _parse_threshold),
            examiners=parse_value("examiners", int),
            mark_tolerance=parse_value("mark_tolerance", float),
            language=parse_value("language", str),
            exam_name=parse_value("exam_name", str),
        ),
        plan_number=parse_value("plan", int) or 0,
        finalized_at=stored.get("finalised", ""),
    )


def _parse_threshold(stored: object) -> Threshold:
    """Return a whole number as an `int`, so that 11 is not shown as 11.0."""
    try:
        number = float(str(stored))
    except ValueError:
        return parse_threshold(stored, "run")
    return int(number) if number.is_integer() else number


def _parse_minimums(text: str) -> dict[str, Threshold]:
    return {section: _parse_threshold(value) for section, value in json.loads(text).items()}
