"""The complete evaluation of a run's scores against examiners' marks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from interp_scorer.data.rubric import Rubric
from interp_scorer.data.scores import INDICATOR_NAMES
from interp_scorer.evaluation import metrics, validity
from interp_scorer.evaluation.agreement import compute_confusion_matrix
from interp_scorer.evaluation.examiners import check_examiner_order, list_ratings, select_examiner
from interp_scorer.evaluation.groups import select_group_columns
from interp_scorer.evaluation.metrics import Metrics
from interp_scorer.evaluation.pairing import pair_marks
from interp_scorer.evaluation.training_overlap import find_training_overlap
from interp_scorer.evaluation.validity import Notice
from interp_scorer.evaluation.verdict import MIN_RESPONSE_COUNT, Check, decide_verdict, run_checks
from interp_scorer.io.marked_table import MarkedResponse, MarkedTable
from interp_scorer.messages import Message

PAIR_COLUMNS = ["candidate", "form", "item", "status", "score", "raw_score", "mark", "ratings"]


@dataclass(frozen=True)
class Evaluation:
    """The result of an evaluation. Every field except `pairs` is a key of evaluation.json."""

    verdict: str  # pass, fail or inconclusive
    reason: str
    notices: list[Notice]  # those that invalidate the evaluation come first
    checks: list[Check]
    overall: Metrics  # against the mark, which may be several examiners' mean
    first_examiner: Metrics  # against one examiner's mark, as the checks and `groups` are
    examiners: Metrics | None  # None if no response is double-marked
    confusion: list[list[int]]  # the examiners' level by the machine's, highest first
    indicators: dict[str, Metrics]
    items: dict[str, Metrics]
    groups: dict[str, dict[str, Metrics]]  # by column, then by label
    rubric: Rubric
    pairs: pd.DataFrame = field(repr=False)  # the responses that were evaluated, in `PAIR_COLUMNS`

    @property
    def has_combined_marks(self) -> bool:
        """Whether `overall` differs from `first_examiner`, as it does for a mean of marks."""
        return self.overall != self.first_examiner


def evaluate_scores(
    run: pd.DataFrame,
    marked_table: MarkedTable,
    rubric: Rubric,
    training_hashes: frozenset[int],
    groups: Sequence[str] | None = None,
) -> Evaluation:
    """Compare the scores in `run` with the marks in `marked_table`, both on the scale of `rubric`.

    `run` has the columns of scores.csv, and each item's `source`. Responses that match the model's
    `training_hashes` are excluded, unless no others are marked. `groups` names the marked table's
    group columns; by default they are detected.
    """
    run = run.assign(label=(run["form"] + " " + run["item"]).str.strip())
    paired_marks, notices = pair_marks(run, marked_table.responses)

    overlap = find_training_overlap(run, training_hashes)
    is_excluded = overlap["response"]
    if is_excluded[list(paired_marks)].all():
        is_excluded = pd.Series(False, run.index)
    marks = {index: marked for index, marked in paired_marks.items() if not is_excluded[index]}
    is_evaluated = run.index.to_series().isin(marks)

    pairs = _join_marks(run, marks, rubric)
    cells = pd.DataFrame([dict(marked.row.cells) for marked in marks.values()], pairs.index)
    other_cells = pd.DataFrame([marked.other_cells for marked in marks.values()], pairs.index)
    overall = metrics.compute_overall_metrics(pairs, rubric)
    first_pairs = select_examiner(pairs, 0)
    first_examiner = overall
    if not first_pairs["mark"].equals(pairs["mark"]):
        first_examiner = metrics.compute_overall_metrics(first_pairs, rubric)
    examiners = metrics.compute_examiner_metrics(pairs, rubric)
    group_metrics = {
        name: metrics.compute_subgroup_metrics(first_pairs, labels, rubric)
        for name, labels in select_group_columns(other_cells, pairs, groups).items()
    }

    paired_indices, is_eligible = list(paired_marks), run["raw_score"].notna() & ~is_excluded
    notices += validity.check_training_overlap(
        overlap.loc[paired_indices], is_evaluated[paired_indices]
    )
    blindness_notices = list(validity.check_blindness(pairs, cells))
    notices += blindness_notices or validity.check_blindness(first_pairs, cells)
    notices += validity.check_sampling(run[is_eligible], is_evaluated[is_eligible], cells)
    notices += [Notice("marked_table", Message(t"{note}.")) for note in marked_table.notes]
    if not examiners or examiners.responses < MIN_RESPONSE_COUNT:
        text = Message(
            t"Under {MIN_RESPONSE_COUNT} responses have two marks, so degradation is not checked."
        )
        notices.append(Notice("single_marked", text))
    else:
        notices += check_examiner_order(pairs)

    checks = run_checks(first_examiner, examiners, group_metrics)
    verdict, reason = decide_verdict(len(pairs), checks, notices)
    return Evaluation(
        verdict=verdict,
        reason=reason,
        notices=sorted(notices, key=lambda notice: not notice.invalidates),
        checks=checks,
        overall=overall,
        first_examiner=first_examiner,
        examiners=examiners,
        confusion=compute_confusion_matrix(pairs["score"], pairs["mark"], rubric).tolist(),
        indicators={
            name: indicator_metrics
            for name in INDICATOR_NAMES
            if (indicator_metrics := metrics.compute_indicator_metrics(pairs, name, rubric))
        },
        items=metrics.compute_subgroup_metrics(pairs, pairs["label"], rubric),
        groups=group_metrics,
        rubric=rubric,
        pairs=pairs[PAIR_COLUMNS],
    )


def _join_marks(
    run: pd.DataFrame, marks: Mapping[int, MarkedResponse], rubric: Rubric
) -> pd.DataFrame:
    """Return the rows of `run` that are keys of `marks`, with columns for their marks."""
    indicator_marks = pd.DataFrame([marked.indicators for marked in marks.values()], list(marks))
    return (
        run.loc[list(marks)]
        .join(indicator_marks.reindex(columns=INDICATOR_NAMES).add_suffix("_mark"))
        .assign(
            mark=[marked.mark for marked in marks.values()],
            marked_level=[rubric.get_level(marked.mark) for marked in marks.values()],
            ratings=list_ratings(list(marks.values())),
        )
    )
