"""Threats to an evaluation's validity: training overlap, non-blind marking and sampling bias."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import ks_2samp

from interp_scorer.errors import format_truncated_list
from interp_scorer.io.tables import FALSE_VALUES, TRUE_VALUES
from interp_scorer.messages import Message

RANDOM_SAMPLE_VALUES = frozenset(["random", "all", "随机", "全部"])
SIGNIFICANCE_LEVEL = 0.002
NEAR_TOTAL_FRACTION = 0.9
MAX_BLIND_KAPPA = 0.8  # blind marking does not reach a higher unweighted kappa
MIN_KAPPA_RESPONSES = 15
MIN_KAPPA_CATEGORIES = 4  # on a coarser scale, such as pass or fail, it can
MIN_EXPECTED_ITEM_MARKS = 6  # if fewer are expected, a random sample may miss the item
# Marking this fraction of each sampled candidate's responses implies that whole candidates were
# sampled. It is below 1 to allow for blanks and absences.
WHOLE_CANDIDATE_FRACTION = 0.7


@dataclass(frozen=True)
class Notice:
    """A caveat on an evaluation. docs/evaluating.md lists the kinds."""

    kind: str
    text: str  # a `Message`
    invalidates: bool = False  # whether it makes the verdict inconclusive


def check_training_overlap(overlap: pd.DataFrame, is_evaluated: pd.Series) -> Iterator[Notice]:
    """Yield notices about marked responses that overlap the training data.

    `overlap` has their rows of `find_training_overlap`. `is_evaluated` is true for those that the
    metrics include.
    """
    if trained_count := int(overlap["response"].sum()):
        summary = Message(
            t"The model was trained on {trained_count} of these {len(overlap)} responses"
        )
        if is_evaluated.all():
            text = Message(t"{summary}, so the figures overstate its accuracy. Mark others.")
            yield Notice("trained_on", text, invalidates=True)
            return
        yield Notice("trained_on", Message(t"{summary}. They are left out of every figure."))
    overlap = overlap[is_evaluated]
    if (candidate_fraction := overlap["candidate"].mean()) > 0.5:
        yield Notice(
            "same_candidates",
            Message(
                t"{overlap['candidate'].sum()} responses share a candidate id and item with one "
                t"that the model was trained on. If they are the same answers, the figures "
                t"overstate its accuracy. If seat numbers merely recur, add the exam session to "
                t"the ids."
            ),
            invalidates=bool(candidate_fraction > NEAR_TOTAL_FRACTION),
        )
    if overlap["item"].any():
        yield Notice(
            "same_items",
            Message(
                t"{overlap['item'].sum()} responses answer items that the model was trained on. "
                t"Agreement on new items may be lower."
            ),
        )


def check_blindness(pairs: pd.DataFrame, cells: pd.DataFrame) -> Iterator[Notice]:
    """Yield a notice if the examiners saw the machine's scores, or appear to have.

    `cells` has the marked table's text for each row of `pairs`.
    """
    declared = _get_folded_column(cells, "blind")
    warning = Message(t"Examiners who see the machine's mark tend to agree with it.")
    if non_blind_count := int(declared.isin(FALSE_VALUES).sum()):
        text = Message(t"{non_blind_count} marks were not given blind. {warning}")
        yield Notice("not_blind", text, invalidates=True)
        return
    if declared.isin(TRUE_VALUES).all():
        return
    advice = Message(t"If they did not see it, add a column headed 'blind' with yes in every row.")
    machine_columns = [
        str(name) for name, column in cells.items() if _is_machine_column(str(name), column, pairs)
    ]
    if machine_columns:
        names = format_truncated_list(machine_columns)
        text = Message(t"The marked table shows the machine's marks ({names}). {warning} {advice}")
        yield Notice("not_blind", text, invalidates=True)
    elif _has_implausible_agreement(pairs):
        equal_fraction = np.isclose(pairs["score"], pairs["mark"]).mean()
        text = Message(
            t"{equal_fraction:.0%} of the marks equal the machine's exactly. {warning} {advice}"
        )
        yield Notice("not_blind", text, invalidates=True)


def check_sampling(
    run: pd.DataFrame, is_marked: pd.Series, cells: pd.DataFrame
) -> Iterator[Notice]:
    """Yield notices if the marked responses are not a random sample of `run`.

    `run` has only scored responses, and `is_marked` has its index. `cells` has the marked table's
    text.
    """
    is_declared_random = _get_folded_column(cells, "sample").isin(
        RANDOM_SAMPLE_VALUES | TRUE_VALUES | {""}
    )
    if non_random_count := int((~is_declared_random).sum()):
        text = Message(t"The sample column says {non_random_count} were not drawn at random.")
        yield Notice("not_random", text, invalidates=True)
    if is_marked.mean() > NEAR_TOTAL_FRACTION or not is_marked.any():
        return
    is_queued, candidate_ids = run["status"] == "review", run["candidate"]
    if _is_sample_biased(is_queued.astype(float), is_marked, candidate_ids):
        text = Message(
            t"Of the marked responses, review was asked for {is_queued[is_marked].mean():.0%}, "
            t"against {is_queued[~is_marked].mean():.0%} of the rest. Mark a random sample."
        )
        yield Notice("not_random", text, invalidates=True)
    elif _is_sample_biased(run["raw_score"], is_marked, candidate_ids):
        text = Message(
            t"The marked responses' scores are distributed differently from the rest "
            t"(mean {run['score'][is_marked].mean():.2f} against "
            t"{run['score'][~is_marked].mean():.2f}). Mark a random sample."
        )
        yield Notice("not_random", text, invalidates=True)
    elif _is_sample_biased(candidate_ids.rank(method="dense"), is_marked, candidate_ids):
        text = Message(
            t"The marked candidates come from one part of the list, such as one room or school."
        )
        yield Notice("clustered_sample", text)
    marks_by_item = is_marked.groupby(run["label"])
    expected_counts = marks_by_item.size() * is_marked.mean()
    is_skipped = (marks_by_item.sum() == 0) & (expected_counts >= MIN_EXPECTED_ITEM_MARKS)
    if skipped_items := list(is_skipped.index[is_skipped]):
        text = Message(
            t"The figures say nothing of item(s) {format_truncated_list(skipped_items)}."
        )
        yield Notice("unmarked_items", text)


def _is_sample_biased(values: pd.Series, is_marked: pd.Series, candidate_ids: pd.Series) -> bool:
    """Compare the marked and unmarked `values` with a two-sample Kolmogorov-Smirnov test."""
    marked_fractions = is_marked.groupby(candidate_ids).mean()
    if marked_fractions[marked_fractions > 0].median() > WHOLE_CANDIDATE_FRACTION:
        # The sampling unit is the candidate, so compare the candidates' means.
        values, is_marked = values.groupby(candidate_ids).mean(), marked_fractions > 0
    if is_marked.all():
        return False
    p_value = ks_2samp(values[is_marked], values[~is_marked], method="asymp").pvalue
    return bool(p_value < SIGNIFICANCE_LEVEL)


def _is_machine_column(name: str, column: pd.Series, pairs: pd.DataFrame) -> bool:
    """Return whether a column of the marked table contains the machine's scores or levels."""
    if name == "raw_score":
        return True
    if name.startswith("mark"):
        return False
    numbers = pd.to_numeric(column, errors="coerce")
    equals_machine = (column == pairs["level"]) | np.isclose(numbers, pairs["score"])
    equals_examiners = (column == pairs["marked_level"]) | np.isclose(numbers, pairs["mark"])
    return equals_machine.mean() > max(NEAR_TOTAL_FRACTION, equals_examiners.mean())


def _has_implausible_agreement(pairs: pd.DataFrame) -> bool:
    """Return whether Cohen's unweighted kappa is too high for blind marking."""
    scores, marks = pairs["score"].round(6), pairs["mark"].round(6)
    if len(pairs) < MIN_KAPPA_RESPONSES or scores.nunique() < MIN_KAPPA_CATEGORIES:
        return False
    chance = (scores.value_counts(normalize=True) * marks.value_counts(normalize=True)).sum()
    kappa = ((scores == marks).mean() - chance) / (1 - chance)
    return bool(kappa > MAX_BLIND_KAPPA)


def _get_folded_column(cells: pd.DataFrame, name: str) -> pd.Series:
    """Return the column `name` in lower case, or empty strings if there is no such column."""
    return cells.get(name, pd.Series("", cells.index)).str.casefold()
