"""Parsing the start and end columns, which locate a response in a longer recording."""

import re
import unicodedata
from collections.abc import Sequence

from interp_scorer.data.items import TimeSpan
from interp_scorer.data.responses import MAX_RESPONSE_SECONDS
from interp_scorer.errors import InputError
from interp_scorer.io.tables import TableRow

TIME_SPAN_COLUMNS = {
    "start": ("start time", "开始", "开始时间"),
    "end": ("end time", "结束", "结束时间"),
}

# Excel stores a typed 0:08 as 0:08:00. A shorter span would have been meant as under 3 s.
MIN_MISREAD_SECONDS = 180
MAX_SENTENCE_CHARACTERS = 250  # a longer reference may have minutes for its answer

_SECONDS = re.compile(r"\d{1,6}(?:\.\d+)?")
_WHOLE_MINUTES = re.compile(r"\d\d?:\d\d:00")
_CLOCK_TIME = re.compile(  # such as 1:30 or 0:01:30
    r"(?:(?P<hours>\d{1,2}):)?(?P<minutes>\d{1,3}):(?P<seconds>[0-5]\d(?:[.,]\d+)?)"
)
_TIME_WITH_UNITS = re.compile(  # such as 1分30秒 or 1 min 30 s
    r"(?:(?P<minutes>\d{1,3}) ?(?:分钟?|min|m|') ?)?(?:(?P<seconds>\d{1,5}(?:\.\d+)?) ?[秒s\"])?"
)


def read_time_span(row: TableRow, references: Sequence[str] = ()) -> TimeSpan:
    """Return the start and end of `row` in seconds, with None for an empty cell.

    `references` are those of the row's item. Their length shows whether a span is implausible.
    """
    start, end = _read_seconds(row, "start"), _read_seconds(row, "end")
    if end is not None and end <= (start or 0):
        raise InputError(t"{row.location}: end is not after start")
    if end is not None and ":" in row["end"] and end - (start or 0) > MAX_RESPONSE_SECONDS:
        raise InputError(
            t"{row.location}: {row['start'] or 0} to {row['end']} is over the limit of "
            t"{MAX_RESPONSE_SECONDS // 60} minutes. Excel reads 1:30 as an hour and a half: "
            t"type 0:01:30, or 90"
        )
    if (
        end is not None
        and end - (start or 0) >= MIN_MISREAD_SECONDS
        and _WHOLE_MINUTES.fullmatch(row["end"])
        and (not start or _WHOLE_MINUTES.fullmatch(row["start"]))
        and any(len(reference) <= MAX_SENTENCE_CHARACTERS for reference in references)
    ):
        raise InputError(
            t"{row.location}: {row['start'] or 0} to {row['end']} is "
            t"{(end - (start or 0)) / 60:g} minutes for one sentence. Excel reads 0:08 as eight "
            t"minutes: type the times in seconds, such as {end / 60:g} (or {end:g} if it is right)"
        )
    return start, end


def parse_seconds(text: str) -> float | None:
    """Return a time such as 90.5, 1:30 or 1分30秒 in seconds, or None if `text` is not one."""
    text = unicodedata.normalize("NFKC", text)
    match = _CLOCK_TIME.fullmatch(text) or _TIME_WITH_UNITS.fullmatch(text)
    if not text or not match:
        return float(text) if _SECONDS.fullmatch(text) else None
    parts = {name: float(part.replace(",", ".")) for name, part in match.groupdict("0").items()}
    return 3600 * parts.get("hours", 0) + 60 * parts["minutes"] + parts["seconds"]


def format_seconds(seconds: float) -> str:
    """Return the time as m:ss.ss, which `parse_seconds` reads."""
    minutes, hundredths = divmod(round(100 * seconds), 6000)
    return f"{minutes}:{hundredths / 100:05.2f}"


def _read_seconds(row: TableRow, column: str) -> float | None:
    seconds = parse_seconds(row[column])
    return row.get_number(column) if seconds is None else seconds
