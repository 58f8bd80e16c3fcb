"""The alignment of a response with its reference's meaning units, for a sentence or a passage."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class UnitVerdict(StrEnum):
    """How a response rendered a meaning unit. Stored models and runs depend on the order."""

    RENDERED = "rendered"
    MINOR_LOSS = "minor_loss"  # a blur or slip that would not mislead
    PARTIAL = "partial"  # half of its information, or less
    OMITTED = "omitted"
    WRONG_DETAIL = "wrong_detail"  # a figure, name or thing that would mislead
    REVERSED = "reversed"  # negated, turned to its opposite, or with its parties swapped


class AlignedUnit(NamedTuple):
    """A clause of the reference, and the words that render it anywhere in the response."""

    reference_text: str  # as the item sheet has it
    weight: float  # its fraction of the reference's content words
    probabilities: list[float]  # of each `UnitVerdict`, in order
    token_indices: list[int]  # into the response's normalized tokens
    response_text: str  # those tokens, with " ... " at each gap

    @property
    def verdict(self) -> UnitVerdict:
        """The most probable verdict."""
        return max(UnitVerdict, key=self.get_probability)

    def get_probability(self, verdict: UnitVerdict) -> float:
        return self.probabilities[list(UnitVerdict).index(verdict)]


class Addition(NamedTuple):
    """Consecutive words that claim something which the reference does not."""

    probability: float
    token_indices: list[int]
    response_text: str


class MarkEstimates(NamedTuple):
    """The cross-encoder's own predictions, from 0 to 1. Stored models depend on the order."""

    mark: float = 1.0
    keywords: float = 1.0
    content: float = 1.0
    translation_quality: float = 1.0  # 1 less the MQM penalty, as a fraction of its maximum


@dataclass(frozen=True)
class MeaningAlignment:
    units: list[AlignedUnit]  # in the reference's order
    additions: list[Addition]
    estimates: MarkEstimates
    reference_index: int  # of the reference that `units` divide
    is_passage: bool  # whether the item is marked by the standard for passages
