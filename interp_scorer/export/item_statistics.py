"""Each item's statistics, and the signs that an item is faulty."""

from collections.abc import Iterator, Mapping

import pandas as pd

from interp_scorer.data.flags import Flag, Status
from interp_scorer.data.items import Item
from interp_scorer.data.rubric import Rubric
from interp_scorer.data.scores import INDICATOR_NAMES
from interp_scorer.messages import Message

ITEM_KEY_COLUMNS = ["form", "item"]
MIN_DISCRIMINATION_CANDIDATES = 4
MIN_FAULT_CANDIDATES = 2
MIN_PATTERN_CANDIDATES = 3  # two candidates often have equal or low scores by chance
MAX_LOW_DIFFICULTY = 0.15
MAX_NEGATIVE_DISCRIMINATION = -0.005  # shown as -0.01
# A response awaits an examiner for these by design.
_ROUTINE_FLAGS = "|".join([Flag.EXAMINER_ONLY, Flag.SECOND_MARK_NEEDED])


def compute_item_statistics(scores: pd.DataFrame, rubric: Rubric) -> pd.DataFrame:
    """Return the mean scores, difficulty and discrimination of each form and item with a score.

    Discrimination is the item-rest correlation. Of a candidate's two responses to an item, the
    better counts.
    """
    best = scores[["candidate", *ITEM_KEY_COLUMNS, "score", *INDICATOR_NAMES]]
    best = best.dropna(subset="score").sort_values("score", kind="stable")
    best = best.drop_duplicates(["candidate", *ITEM_KEY_COLUMNS], keep="last")
    candidate_scores = best.groupby("candidate")["score"]
    rest_totals = candidate_scores.transform("sum") - best["score"]
    best["rest_mean"] = (rest_totals / (candidate_scores.transform("size") - 1)).round(9)
    groups = best.groupby(ITEM_KEY_COLUMNS)
    means = groups[["score", *INDICATOR_NAMES]].mean()
    pairs = best.dropna(subset="rest_mean").groupby(ITEM_KEY_COLUMNS)[["score", "rest_mean"]]
    correlations = pairs.corr(min_periods=MIN_DISCRIMINATION_CANDIDATES)["rest_mean"]
    return means.assign(
        response_count=groups.size(),
        lowest_score=groups["score"].min(),
        highest_score=groups["score"].max(),
        difficulty=rubric.normalize_scores(means["score"]),
        discrimination=correlations.xs("score", level=-1) if len(correlations) else float("nan"),
    )


def find_item_faults(
    scores: pd.DataFrame,
    statistics: pd.DataFrame,
    items: Mapping[tuple[str, str], Item],
    rubric: Rubric,
) -> dict[Item, list[Message]]:
    """Return the signs of a fault in each item that has any, in the order of `items`.

    `statistics` is the result of `compute_item_statistics`. An unanswered item is a fault only on a
    form that was sat, and is not a bank.
    """
    statuses, flags = scores["status"].astype("category"), scores["flags"].astype("category")
    is_routine = flags.str.contains(_ROUTINE_FLAGS).astype(bool)
    matched = scores[["candidate", *ITEM_KEY_COLUMNS]].assign(
        total=1,
        queued=(statuses == Status.REVIEW) & ~is_routine,
        unscored=statuses.isin([Status.FAILED, Status.MISSING]) & ~is_routine,
    )[scores["candidate"] != ""]
    counts = matched.groupby(ITEM_KEY_COLUMNS)[["total", "queued", "unscored"]].sum()
    counts_by_key, statistics_by_key = counts.to_dict("index"), statistics.to_dict("index")
    fixed_forms = _find_fixed_forms(matched) if items.keys() - counts_by_key.keys() else set()
    faults = {}
    for key, item in items.items():
        if key in counts_by_key:
            signs = list(_check_statuses(counts_by_key[key]))
            if key in statistics_by_key:
                signs = [*_check_scores(statistics_by_key[key], rubric), *signs]
        else:
            signs = [_describe_unanswered()] if item.form in fixed_forms else []
        if signs:
            faults[item] = signs
    return faults


def _find_fixed_forms(scores: pd.DataFrame) -> set[str]:
    """Return the forms on which every candidate has the same items."""
    own_counts = scores.groupby(["form", "candidate"])["item"].nunique().groupby("form").min()
    return set(own_counts.index[own_counts == scores.groupby("form")["item"].nunique()])


def _describe_unanswered() -> Message:
    return Message(t"Nobody answered it. Check its id against the recordings' names.")


def _check_statuses(counts: Mapping[object, int]) -> Iterator[Message]:
    total, queued, unscored = counts["total"], counts["queued"], counts["unscored"]
    if total >= MIN_FAULT_CANDIDATES and 2 * queued > total:
        yield Message(
            t"Most responses are queued ({queued:,} of {total:,}). Listen to a few for a common "
            t"cause."
        )
    if total >= MIN_FAULT_CANDIDATES and 2 * unscored > total:
        yield Message(
            t"Most responses are missing or could not be scored ({unscored:,} of {total:,}). Check "
            t"the recordings."
        )


def _check_scores(statistics: Mapping[object, float], rubric: Rubric) -> Iterator[Message]:
    count, highest = statistics["response_count"], statistics["highest_score"]
    if count >= MIN_FAULT_CANDIDATES and highest == rubric.minimum:
        yield Message(
            t"Everyone scored {highest:g}. Check that the references and the recordings belong to "
            t"this item."
        )
    elif count >= MIN_PATTERN_CANDIDATES and statistics["difficulty"] <= MAX_LOW_DIFFICULTY:
        yield Message(
            t"Scores are very low, with a mean of {statistics['score']:.2f}. Check that the "
            t"references and the recordings belong to this item."
        )
    elif count >= MIN_PATTERN_CANDIDATES and highest == statistics["lowest_score"]:
        yield Message(t"Everyone scored {highest:g}, so it does not tell candidates apart.")
    if (correlation := statistics["discrimination"]) < MAX_NEGATIVE_DISCRIMINATION:
        yield Message(
            t"Stronger candidates scored lower (r = {correlation:.2f}, n = {count:,}). Check its "
            t"references and key points."
        )
