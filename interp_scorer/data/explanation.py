"""The evidence behind a machine score. It is stored with the score, so it outlives the model."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from interp_scorer.data.meaning import MeaningAlignment


class Verdict(StrEnum):
    """How a response rendered a key point."""

    FOUND = "found"
    PARAPHRASED = "paraphrased"
    WRONG = "wrong"
    MISSING = "missing"


class NormalizationAction(StrEnum):
    """What text normalization did with a word."""

    UNCHANGED = "kept"
    REWRITTEN = "rewritten"
    FILLER = "filler"
    REMOVED = "removed"


class WordExplanation(NamedTuple):
    text: str  # in lower case; a whole number is one word
    action: str  # a `NormalizationAction` value
    scored_as: str = ""  # the replacement, if it was rewritten
    is_wrong: bool = False  # it contradicts the item, as another number, month or unit does
    key_point_index: int | None = None  # into `Explanation.key_points`
    tag: str = ""  # its Penn Treebank tags, joined by +
    keywords_attention: float | None = None
    content_attention: float | None = None
    grammar_attention: float | None = None


class KeyPointExplanation(NamedTuple):
    wordings: str  # joined by |
    source: str
    verdict: str  # a `Verdict` value
    credit: float | None = None  # from 0 to 1; None if its segment was not answered
    matched_text: str = ""  # the words of the response that render it


class SegmentExplanation(NamedTuple):
    """The comparison of a sentence, or of one segment of a passage, with its closest reference."""

    reference: str
    missing_numbers: list[str]
    unexpected_numbers: list[str]
    implies_reference: float  # the probability that the response entails the reference
    implied_by_reference: float


@dataclass(frozen=True)
class Explanation:
    words: list[WordExplanation]
    key_points: list[KeyPointExplanation]
    segments: list[SegmentExplanation]
    base_value: float  # the raw score of a response with full marks on every indicator
    contributions: dict[str, float]  # Shapley values; with `base_value` they sum to the raw score
    ensemble_std: float  # the standard deviation of the content networks' normalized scores
    alignment: MeaningAlignment | None = None  # None if the model has no cross-encoder
