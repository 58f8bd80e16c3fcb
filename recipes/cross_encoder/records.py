"""The training examples, as token IDs. It and the trainer need nothing from `interp_scorer`."""

from collections.abc import Sequence
from typing import NamedTuple

# The indices of `UnitVerdict`. A later one is worse, except that `OMITTED` is only a default.
RENDERED, MINOR_LOSS, PARTIAL, OMITTED, WRONG_DETAIL, REVERSED = range(6)
VERDICT_COUNT = 6
ESTIMATE_COUNT = 4  # the fields of `MarkEstimates`
UNLABELED_ESTIMATES = (None,) * ESTIMATE_COUNT


class Span(NamedTuple):
    """Consecutive tokens of a response."""

    token_ids: Sequence[int]
    verdicts: Sequence[Sequence[int]] = ()  # pairs of a unit's index and its verdict
    is_invented: bool = False
    error_weight: float | None = None  # the raters' mean MQM severity of these tokens, 0 to 1


class Example(NamedTuple):
    group: str  # the item
    corpus: str
    units: Sequence[Sequence[int]]  # the token IDs of each unit of the reference
    spans: Sequence[Span]
    estimates: Sequence[float | None] = UNLABELED_ESTIMATES  # from 0 to 1
    is_tagged: bool = False  # whether `spans` say which units they render
