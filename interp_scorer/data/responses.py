"""A candidate's response to an item."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from interp_scorer.data.cuts import CutDoubt, ExamLayout
from interp_scorer.data.items import FULL_SPAN, Item
from interp_scorer.data.scores import MachineScore
from interp_scorer.messages import Message

MAX_RESPONSE_SECONDS = 600


class ResponseKey(NamedTuple):
    """The IDs that say whose response it is, and to which item."""

    candidate: str
    form: str
    item: str


@dataclass(frozen=True)
class Recording:
    """An audio file, or a time span of one of its channels."""

    path: Path
    name: str  # the path as the user wrote it
    start: float | None = None  # seconds
    end: float | None = None
    channel: int | None = None  # counted from 1
    # Set only if the input gives no times for this answer in a recording of several.
    answer_index: int | None = None  # into `layout.items`
    layout: ExamLayout | None = field(default=None, compare=False, repr=False)
    cut_doubts: tuple[CutDoubt, ...] = ()
    cut_failure: MachineScore | None = field(default=None, compare=False)  # if the search failed

    @property
    def needs_cut(self) -> bool:
        """Whether its time span has yet to be found."""
        return self.layout is not None and self.end is None

    def select_answer(self, layout: ExamLayout, answer_index: int) -> Recording:
        """Return the part of this file that answers `layout.items[answer_index]`."""
        start, end = span = layout.given_spans[answer_index]
        if span == FULL_SPAN:
            return replace(self, answer_index=answer_index, layout=layout)
        return replace(self, start=start, end=end)


@dataclass(frozen=True)
class Response:
    """A recording, a transcript or both. With neither, the candidate did not respond."""

    candidate: str
    item: Item
    recording: Recording | None = None
    transcript: str | None = None  # typed by the user; it replaces speech recognition

    @property
    def name(self) -> str:
        """The candidate and item, for messages."""
        return Message(t"candidate {self.candidate}, item {self.item.name}")

    @property
    def needs_recognition(self) -> bool:
        """Whether its words come from speech recognition rather than a typed transcript."""
        return bool(self.recording and not self.transcript)

    @property
    def is_missing(self) -> bool:
        return self.recording is None and self.transcript is None
