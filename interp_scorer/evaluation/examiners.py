"""Individual examiners' marks, to which the thresholds apply as they do in RSMTool."""

import math
from collections.abc import Iterator, Sequence

import pandas as pd

from interp_scorer.evaluation import agreement
from interp_scorer.evaluation.bootstrap import Estimate
from interp_scorer.evaluation.validity import NEAR_TOTAL_FRACTION, Notice
from interp_scorer.evaluation.verdict import Check, check_agreement
from interp_scorer.io.marked_table import MarkedResponse
from interp_scorer.messages import Message, join_messages

_CHECKED_STATISTICS = {
    "r": agreement.compute_pearson,
    "qwk": agreement.compute_qwk,
    "smd": agreement.compute_smd,
}


def list_ratings(responses: Sequence[MarkedResponse]) -> list[tuple[float, ...]]:
    """Return each response's ratings, scaled up to the marks' range if a mark is their sum."""
    is_summed = [
        math.isclose(response.mark, sum(response.ratings))
        for response in responses
        if len(response.ratings) > 1 and response.mark
    ]
    if sum(is_summed) <= NEAR_TOTAL_FRACTION * len(is_summed):
        return [response.ratings for response in responses]
    return [
        tuple(len(response.ratings) * rating for rating in response.ratings)
        if len(response.ratings) > 1
        else (response.mark,)
        for response in responses
    ]


def select_examiner(pairs: pd.DataFrame, index: int) -> pd.DataFrame:
    """Return `pairs` with the rating at `index` as `mark`, or the last if there are fewer."""
    return pairs.assign(mark=[ratings[: index + 1][-1] for ratings in pairs["ratings"]])


def check_examiner_order(pairs: pd.DataFrame) -> Iterator[Notice]:
    """Yield a notice if a check would end differently with the first two examiners swapped."""
    first_checks, second_checks = (_check_marks(select_examiner(pairs, index)) for index in (0, 1))
    if differences := [
        Message(t"{second.name} would be {second.estimate.value:.3f}, and met")
        if second.met
        else Message(t"{second.name} would be {second.estimate.value:.3f}, and missed")
        for first, second in zip(first_checks, second_checks, strict=True)
        if {first.met, second.met} == {True, False}
    ]:
        listing = join_messages("; ", differences)
        text = Message(t"The checks use the first examiner. With the second: {listing}.")
        yield Notice("examiner_order", text)


def _check_marks(pairs: pd.DataFrame) -> list[Check]:
    estimates = {}
    for name, statistic in _CHECKED_STATISTICS.items():
        value = float(statistic(pairs["score"], pairs["mark"]))
        estimates[name] = Estimate(value if math.isfinite(value) else None)
    return check_agreement(estimates)
