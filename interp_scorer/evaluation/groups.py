"""Selecting the columns of a marked table that define subgroups, for the fairness checks."""

from collections.abc import Sequence

import pandas as pd

from interp_scorer.errors import InputError, format_truncated_list
from interp_scorer.evaluation.agreement import compute_pearson

MAX_GROUPS_PER_COLUMN = 40
MAX_MARK_SIMILARITY = 0.6  # a column's correlation with the marks, or agreement with their levels
_NON_GROUP_COLUMNS = frozenset(
    "status score level flags note notes comment comments reason name 姓名 备注 等级".split()
)


def select_group_columns(
    other_cells: pd.DataFrame, pairs: pd.DataFrame, requested_names: Sequence[str] | None
) -> dict[str, pd.Series]:
    """Return the group labels of each selected column of `other_cells`, with NaN for a blank.

    Without `requested_names`, every column with a few distinct values is selected, except names,
    notes and marks. `pairs` has the same index, and the columns `mark` and `marked_level`.
    """
    columns = {str(name): _normalize_labels(cells) for name, cells in other_cells.items()}
    if requested_names:
        folded_names = {name.casefold() for name in requested_names}
        if missing_names := sorted(folded_names - {name.casefold() for name in columns}):
            raise InputError(
                t"The marked table has no group column {format_truncated_list(missing_names)}"
            )
        return {name: labels for name, labels in columns.items() if name.casefold() in folded_names}
    return {
        name: labels
        for name, labels in columns.items()
        if name.casefold() not in _NON_GROUP_COLUMNS
        and 1 < labels.nunique() <= min(MAX_GROUPS_PER_COLUMN, labels.count() - 1)
        and not _is_derived_from_marks(labels, pairs)
    }


def _normalize_labels(cells: pd.Series) -> pd.Series:
    """Give labels that differ only in case their first spelling, and replace blanks with NaN."""
    labels = cells[cells != ""]
    return labels.groupby(labels.str.casefold()).transform("first").reindex(cells.index)


def _is_derived_from_marks(labels: pd.Series, pairs: pd.DataFrame) -> bool:
    """Detect a column of marks or levels: its groups regress to the mean, which looks like bias."""
    numbers = pd.to_numeric(labels, errors="coerce").dropna()
    is_correlated = (
        len(numbers) > 2
        and compute_pearson(numbers, pairs["mark"][numbers.index]) > MAX_MARK_SIMILARITY
    )
    return bool(is_correlated or (labels == pairs["marked_level"]).mean() > MAX_MARK_SIMILARITY)
