"""How an item's words changed a transcript, and which words remain uncertain."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class TranscriptEdit(NamedTuple):
    """An alternative reading of one span of the first-pass transcript."""

    start: int  # character offsets into the first-pass text; the end is exclusive
    end: int
    original: str
    replacement: str
    probability: float  # that the candidate said `replacement`
    is_applied: bool


@dataclass(frozen=True)
class RescoringResult:
    first_pass_text: str  # the English that was recognized without the item
    edits: tuple[TranscriptEdit, ...] = ()  # in text order; they do not overlap

    @property
    def text(self) -> str:
        """The English that is scored."""
        return self.apply_edits(edit for edit in self.edits if edit.is_applied)

    def apply_edits(self, edits: Iterable[TranscriptEdit]) -> str:
        """Return `first_pass_text` with each of `edits`, whatever its `is_applied` is."""
        text = self.first_pass_text
        for edit in sorted(edits, reverse=True):
            text = text[: edit.start] + edit.replacement + text[edit.end :]
        return text


def select_disjoint_edits(
    edits: Iterable[TranscriptEdit], excluded: Sequence[TranscriptEdit] = ()
) -> list[TranscriptEdit]:
    """Greedily select the most probable `edits` that overlap neither each other nor `excluded`."""
    selected: list[TranscriptEdit] = []
    for edit in sorted(edits, key=lambda edit: -edit.probability):
        others = (*excluded, *selected)
        if all(edit.end <= other.start or other.end <= edit.start for other in others):
            selected.append(edit)
    return selected
