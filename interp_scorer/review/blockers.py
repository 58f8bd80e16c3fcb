"""Blockers: the reasons that keep a candidate's total provisional."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from interp_scorer.data.flags import Flag, Status
from interp_scorer.errors import format_truncated_list
from interp_scorer.messages import Message

# In a file name: punctuation, an opening bracket, or the boundary of a Chinese name. A closing
# bracket is none, since the 2 of `007 (2).wav` is no ID.
_HAN = r"[\u3400-\u9fff]"
ID_SEPARATOR = re.compile(rf"[/_\-\s.(（\[【]|(?<=\d)(?={_HAN})|(?<={_HAN})(?=[\dA-Za-z])")
FORMAT_5_ID_SEPARATOR = re.compile(r"[/_\- .]")  # for the totals that were finalized with it


class ScoreRow(NamedTuple):
    """The columns of the score table that a total depends on."""

    row_index: int
    candidate: str
    form: str
    item: str
    status: str
    score: float  # NaN if there is none
    flags: str
    file: str


class BlockerKind(StrEnum):
    # An examiner's mark resolves these:
    QUEUED = "queued"
    FAILED = "failed"
    MISSING = "missing"
    UNMARKED = "unmarked"
    SECOND_MARK = "second_mark"
    THIRD_MARK = "third_mark"
    # These are faults of the input:
    UNMATCHED_FILE = "unmatched_file"
    NO_RESPONSES = "no_responses"
    TOO_FEW_ITEMS = "too_few_items"
    UNANSWERED_ITEMS = "unanswered_items"
    UNEVEN_DRAW = "uneven_draw"


class Blocker(NamedTuple):
    kind: BlockerKind
    subject: str = ""  # an item ID, a file name, or counts
    row_index: int | None = None  # in the score table


_KINDS_BY_FLAG = {
    Flag.EXAMINERS_DISAGREE: BlockerKind.THIRD_MARK,
    Flag.SECOND_MARK_NEEDED: BlockerKind.SECOND_MARK,
    Flag.EXAMINER_ONLY: BlockerKind.UNMARKED,
}
_KINDS_BY_STATUS = {Status.FAILED: BlockerKind.FAILED, Status.MISSING: BlockerKind.MISSING}


def iter_response_blockers(rows: Iterable[ScoreRow]) -> Iterator[Blocker]:
    for row in rows:
        if row.status != Status.SCORED:
            flags = row.flags.split(";")
            kind = next((kind for flag, kind in _KINDS_BY_FLAG.items() if flag in flags), None)
            kind = kind or _KINDS_BY_STATUS.get(Status(row.status), BlockerKind.QUEUED)
            yield Blocker(kind, row.item, row.row_index)


def index_unmatched_files(
    rows: Iterable[ScoreRow], separator_pattern: re.Pattern[str] = ID_SEPARATOR
) -> dict[str, list[Blocker]]:
    """Return the blockers of the unmatched `rows`, by each ID that a file's name may hold.

    The IDs are the substrings between separators, such as `007` in `007_Q1 (2).wav`.
    """
    blockers = defaultdict(list)
    for row in rows:
        spans = [(0, 0), *(separator.span() for separator in separator_pattern.finditer(row.file))]
        pairs = itertools.combinations(spans, 2)
        for text in {row.file[start:end] for (_, start), (end, _) in pairs} - {""}:
            blockers[text].append(Blocker(BlockerKind.UNMATCHED_FILE, row.file, row.row_index))
    return dict(blockers)


def describe_blockers(blockers: Iterable[Blocker]) -> list[Message]:
    """Return a message for each kind among `blockers`, which lists its subjects."""
    subjects = defaultdict(list)
    for blocker in blockers:
        subjects[blocker.kind].append(blocker.subject)
    return [_describe_kind(kind, list(dict.fromkeys(names))) for kind, names in subjects.items()]


def _describe_kind(kind: BlockerKind, subjects: Sequence[str]) -> Message:
    names = format_truncated_list(subjects)
    match kind:
        case BlockerKind.QUEUED:
            return Message(t"queued for review: {names}")
        case BlockerKind.FAILED:
            return Message(t"could not be scored: {names}")
        case BlockerKind.MISSING:
            return Message(t"no answer found: {names}")
        case BlockerKind.UNMARKED:
            return Message(t"awaiting an examiner's mark: {names}")
        case BlockerKind.SECOND_MARK:
            return Message(t"awaiting a second examiner: {names}")
        case BlockerKind.THIRD_MARK:
            return Message(t"awaiting a third examiner: {names}")
        case BlockerKind.UNMATCHED_FILE:
            return Message(t"an unmatched file may be an answer: {names}")
        case BlockerKind.NO_RESPONSES:
            return Message(t"no response at all, and not marked absent")
        case BlockerKind.TOO_FEW_ITEMS:
            return Message(t"too few items: {names}")
        case BlockerKind.UNANSWERED_ITEMS:
            return Message(t"the pass rule counts items that nobody answered: {names}")
        case BlockerKind.UNEVEN_DRAW:
            return Message(t"the items drawn do not fit the pass rule, being worth {names} points")
