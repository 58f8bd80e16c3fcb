"""Where each answer lies in a recording of a whole exam."""

import math
from dataclasses import dataclass
from enum import StrEnum

from interp_scorer.data.items import Item, TimeSpan
from interp_scorer.messages import Message

MAX_OVERLAP_SECONDS = 0.5  # adjacent spans may share this much, unless it is half of either


class CutDoubt(StrEnum):
    """Why a cut needs an examiner's review. The values are stored."""

    ITEM = "item"  # the speech may be the answer to another item
    BOUNDARY = "boundary"  # part of the answer may lie outside the span, or other speech inside
    NOT_FOUND = "not_found"  # no answer was found, and the span is where it would have been
    SKIPPED = "skipped"  # the same, but surely so. It is a doubt only if the span has speech
    OVERLAP = "overlap"  # the span shares audio with that of another item

    def describe_cause(self) -> Message:
        """Return the note for a response whose cut has this doubt."""
        match self:
            case CutDoubt.ITEM:
                return Message(t"the cut may hold the answer to another item")
            case CutDoubt.BOUNDARY:
                return Message(t"the cut may miss part of the answer, or include other speech")
            case CutDoubt.NOT_FOUND | CutDoubt.SKIPPED:
                return Message(t"no answer to this item was found in the recording")
            case CutDoubt.OVERLAP:
                return Message(t"the cut overlaps that of another item")


NO_ANSWER_DOUBTS = frozenset([CutDoubt.NOT_FOUND, CutDoubt.SKIPPED])


@dataclass(frozen=True)
class Cut:
    """The time span of one item's answer, in seconds from the start of the file."""

    start: float
    end: float
    doubt: CutDoubt | None = None


@dataclass(frozen=True)
class ExamLayout:
    """The items that one recording answers, in order."""

    items: tuple[Item, ...]
    given_spans: tuple[TimeSpan, ...]  # `FULL_SPAN` for an item whose answer must be found


def are_overlapping(first: TimeSpan, second: TimeSpan) -> bool:
    """Return whether two spans of one file share enough audio to credit an answer twice."""
    starts = [start or 0 for start, _ in (first, second)]
    ends = [math.inf if end is None else end for _, end in (first, second)]
    min_duration = min(end - start for start, end in zip(starts, ends, strict=True))
    return min(ends) - max(starts) > min(MAX_OVERLAP_SECONDS, min_duration / 2)
