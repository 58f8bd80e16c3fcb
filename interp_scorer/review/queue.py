"""The queue policy: which responses an examiner should review, and in what order."""

import math
from collections.abc import Sequence

import pandas as pd

from interp_scorer.data.flags import UNCERTAINTY_FLAGS, Flag, Status
from interp_scorer.data.rubric import Rubric
from interp_scorer.review.final_score import FinalScore

MIN_QUEUED_RISK = 0.5  # applies when `review_share` is not set
# The risk is a weighted sum of the probabilities of a wrong level and of a large error.
WRONG_LEVEL_WEIGHT = 0.5
LARGE_ERROR_WEIGHT = 1.0
QUEUE_COLUMNS = """
    candidate form item file start end channel status flags note doubt score transcript version
    mark examiner reason scale
""".split()


def format_scale_cell(rubric: Rubric) -> str:
    """Return the `scale` column of the queue. Excel would read 1-5 as a date."""
    return rubric.scale.replace("-", "~")


def fill_queue(final_scores: Sequence[FinalScore], review_share: float | None) -> None:
    """Set `is_queued` on every response with a mandatory flag, and on the least certain others.

    The others fill the queue up to the fraction `review_share` of the scored responses. Rated
    responses still count, or else each rating would only add another response to the queue.
    """
    scored = [score for score in final_scores if score.machine_score.raw_score is not None]
    for final_score in scored:
        final_score.is_queued = has_mandatory_flag(final_score)
    optional = [final_score for final_score in scored if not final_score.is_queued]
    if review_share is None:
        selected = [
            final_score
            for final_score in optional
            if final_score.flags or _compute_risk(final_score) >= MIN_QUEUED_RISK
        ]
    else:
        capacity = math.floor(review_share * len(scored) + 1e-9) - (len(scored) - len(optional))
        optional.sort(key=lambda score: (-_compute_risk(score), score.record.key))
        selected = optional[: max(capacity, 0)]
    for final_score in selected:
        final_score.is_queued = True
        final_score.flags = final_score.flags or {Flag.UNCERTAIN_MARK}


def has_mandatory_flag(final_score: FinalScore) -> bool:
    """Return whether a flag queues the response whatever `review_share` is."""
    return bool(final_score.flags - UNCERTAINTY_FLAGS)


def sort_by_priority(final_scores: Sequence[FinalScore], scores: pd.DataFrame) -> pd.DataFrame:
    """Sort `scores`, the table of `final_scores`: mandatory flags first, then the least certain."""
    table = scores.assign(
        optional=[not has_mandatory_flag(score) for score in final_scores],
        risk=[
            None if score.machine_score.error_probability is None else _compute_risk(score)
            for score in final_scores
        ],
    )
    return table.sort_values(["optional", "risk"], ascending=[True, False])[scores.columns]


def select_pending_rows(final_scores: Sequence[FinalScore], scores: pd.DataFrame) -> pd.Index:
    """Return the indices of the rows that are not settled, in the order of `sort_by_priority`."""
    pending = scores.loc[~scores["status"].isin([Status.SCORED]), ["status"]]
    return sort_by_priority([final_scores[index] for index in pending.index], pending).index


def _compute_risk(final_score: FinalScore) -> float:
    """A score of run format 2 has only one probability, and one of format 1 has only flags."""
    score = final_score.machine_score
    if score.error_probability is None:
        return float(bool(final_score.flags))
    if score.large_error_probability is None:
        return score.error_probability
    return (
        WRONG_LEVEL_WEIGHT * score.error_probability
        + LARGE_ERROR_WEIGHT * score.large_error_probability
    )
