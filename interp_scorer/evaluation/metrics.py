"""Agreement metrics with confidence intervals: overall, between examiners, and per subgroup.

`pairs` has a row per response, with the columns `candidate`, `score`, `raw_score`, `mark` and
`ratings` (a tuple with each examiner's mark).
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from interp_scorer.data.arrays import Float64Array
from interp_scorer.data.rubric import Rubric
from interp_scorer.evaluation import agreement
from interp_scorer.evaluation.bootstrap import Estimate, Statistic, estimate_statistics


@dataclass(frozen=True)
class Metrics:
    """The estimates for one set of responses. Index it by a key of evaluation.json, as "qwk"."""

    responses: int  # how many the estimates cover
    measures: dict[str, Estimate]

    def __getitem__(self, name: str) -> Estimate:
        return self.measures[name]


def compute_overall_metrics(pairs: pd.DataFrame, rubric: Rubric) -> Metrics:
    """Return the machine's agreement with the marks. PRMSE needs a double-marked response."""
    scores, raw_scores, marks = (
        pairs[name].to_numpy(float) for name in ("score", "raw_score", "mark")
    )
    statistics: dict[str, Statistic] = {
        **_bind_agreement_statistics(scores, marks, rubric),
        "r_raw": partial(agreement.compute_pearson, raw_scores, marks),
        "smd": partial(agreement.compute_smd, scores, marks),
        "rmse": partial(agreement.compute_rmse, scores, marks),
        "mean_score": partial(agreement.compute_mean, scores),
        "mean_mark": partial(agreement.compute_mean, marks),
    }
    if (pairs["ratings"].map(len) > 1).any():
        ratings = pd.DataFrame(pairs["ratings"].tolist()).to_numpy(float)  # padded with NaN
        statistics["prmse"] = partial(agreement.compute_prmse, scores, ratings)
    return _estimate_metrics(statistics, pairs)


def compute_examiner_metrics(pairs: pd.DataFrame, rubric: Rubric) -> Metrics | None:
    """Return the first two examiners' agreement, or None if no response is double-marked.

    Degradation is the second examiner's agreement with the first, minus the machine's with the
    first. It does not use their mean, which is easier to agree with than a single mark.
    """
    double_marked = pairs[pairs["ratings"].map(len) > 1]
    if double_marked.empty:
        return None
    first_marks, second_marks = np.array([ratings[:2] for ratings in double_marked["ratings"]]).T
    scores = double_marked["score"].to_numpy(float)
    human = _bind_agreement_statistics(second_marks, first_marks, rubric)
    machine = _bind_agreement_statistics(scores, first_marks, rubric)

    def bind_degradation(name: str) -> Statistic:
        return lambda weights: human[name](weights) - machine[name](weights)

    degradations = {f"{name}_degradation": bind_degradation(name) for name in ("r", "qwk")}
    return _estimate_metrics(human | degradations, double_marked)


def compute_subgroup_metrics(
    pairs: pd.DataFrame, labels: pd.Series, rubric: Rubric
) -> dict[str, Metrics]:
    """Return the metrics for each distinct value in `labels`, such as each item or school.

    `smd` and `dsm` (the difference of standardized means) use the standard deviations of all
    `pairs`, not those of the subgroup.
    """
    scores, marks = pairs["score"].to_numpy(float), pairs["mark"].to_numpy(float)
    response_values = {  # each of these statistics is the subgroup's mean of these values
        "smd": agreement.divide_or_nan(scores - marks, agreement.compute_std(marks)),
        "dsm": agreement.compute_z_scores(scores) - agreement.compute_z_scores(marks),
        "mean_score": scores,
        "mean_mark": marks,
    }
    metrics_by_label = {}
    for label, indices in labels.groupby(labels, sort=False).indices.items():
        statistics = _bind_agreement_statistics(scores[indices], marks[indices], rubric)
        for name, values in response_values.items():
            statistics[name] = partial(agreement.compute_mean, values[indices])
        metrics_by_label[str(label)] = _estimate_metrics(statistics, pairs.iloc[indices])
    return metrics_by_label


def compute_indicator_metrics(pairs: pd.DataFrame, name: str, rubric: Rubric) -> Metrics | None:
    """Return the agreement of the columns `name` and `<name>_mark`, or None if no row has both."""
    complete_pairs = pairs.dropna(subset=[name, f"{name}_mark"])
    if complete_pairs.empty:
        return None
    scores, marks = (complete_pairs[column].to_numpy(float) for column in (name, f"{name}_mark"))
    return _estimate_metrics(_bind_agreement_statistics(scores, marks, rubric), complete_pairs)


def _bind_agreement_statistics(
    scores: Float64Array, marks: Float64Array, rubric: Rubric
) -> dict[str, Statistic]:
    return {
        "r": partial(agreement.compute_pearson, scores, marks),
        "qwk": partial(agreement.compute_qwk, scores, marks),
        "consistency": partial(agreement.compute_consistency, scores, marks, rubric=rubric),
    }


def _estimate_metrics(statistics: dict[str, Statistic], pairs: pd.DataFrame) -> Metrics:
    return Metrics(len(pairs), estimate_statistics(statistics, pairs["candidate"]))
