"""Every candidate's total. The table is exported as `candidates.csv`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import pandas as pd

from interp_scorer.data.flags import Status
from interp_scorer.data.items import Item
from interp_scorer.data.rubric import DEFAULT_RUBRIC, Rubric
from interp_scorer.data.session import Candidate
from interp_scorer.messages import Message, join_messages
from interp_scorer.review.blockers import (
    ID_SEPARATOR,
    Blocker,
    BlockerKind,
    ScoreRow,
    index_unmatched_files,
    iter_response_blockers,
)
from interp_scorer.review.candidate_total import (
    ABSENT,
    PROVISIONAL,
    CandidateTotal,
    compute_total,
)
from interp_scorer.review.item_sets import ItemKey, ItemSetIndex, TotalKey
from interp_scorer.review.pass_rule import PassRule

STATUS_COLUMNS = list(map(str, Status))
COLUMNS = [
    "candidate", "form", "status", "total", "out_of", "score", "level", "items", *STATUS_COLUMNS,
    "name", "passed",
]  # fmt: skip


class CandidateTotals:
    """The totals of a score table, in order of candidate ID and form.

    Args:
        scores: The score table. After changing rows of it, call `update_rows`.
        items: The run's items, in sheet order.
        rubric: The rubric of the scores.
        roster: Gives the names, and a total to each candidate who has no row.
        rule: The pass rule, if there is one.
        finalized_scores: The `score` with which each total was finalized.
        id_separator: Splits the name of an unmatched file into the IDs whose totals it blocks.
    """

    def __init__(
        self,
        scores: pd.DataFrame,
        items: Mapping[ItemKey, Item],
        rubric: Rubric = DEFAULT_RUBRIC,
        roster: Sequence[Candidate] = (),
        rule: PassRule | None = None,
        finalized_scores: Mapping[TotalKey, float | None] | None = None,
        id_separator: re.Pattern[str] = ID_SEPARATOR,
    ) -> None:
        self._id_separator = id_separator
        self._scores, self._rubric, self._finalized_scores = scores, rubric, finalized_scores or {}
        self.names = {candidate.id: candidate.name for candidate in roster}
        groups = _group_rows(scores)
        self._row_indices = {key: [row.row_index for row in rows] for key, rows in groups.items()}
        self._set_unmatched_rows(groups.pop(("", ""), []))
        item_ids = {key: frozenset(row.item for row in rows) for key, rows in groups.items()}
        self.item_sets = ItemSetIndex(item_ids, items, rubric, rule or PassRule())
        totals = {key: self._compute_total(key, rows) for key, rows in groups.items()}
        totals |= _create_roster_totals(roster, {candidate_id for candidate_id, _ in groups})
        self._totals = {key: totals[key] for key in sorted(totals)}
        self._table_indices = {key: index for index, key in enumerate(self._totals)}
        self.table = self._build_table(self._totals.values())

    def __iter__(self) -> Iterator[CandidateTotal]:
        return iter(self._totals.values())

    def __contains__(self, key: TotalKey) -> bool:
        return key in self._totals

    def __getitem__(self, key: TotalKey) -> CandidateTotal:
        return self._totals[key]

    def get_rows(self, key: TotalKey) -> list[ScoreRow]:
        return _group_rows(self._scores.iloc[self._row_indices.get(key, [])]).get(key, [])

    def describe_rule(self, form: str) -> Message:
        """Return the pass rule of `form` in words. It is empty if there is no rule."""
        parts = [requirement.describe() for requirement in self.item_sets.get_requirements(form)]
        return join_messages("; ", parts)

    def update_rows(self, row_indices: Sequence[int]) -> None:
        """Recompute the totals that depend on those rows of the score table."""
        keys = set(_group_rows(self._scores.iloc[list(row_indices)]))
        if ("", "") in keys:
            old_blockers = {key: self._list_file_blockers(key) for key in self._row_indices}
            self._set_unmatched_rows(self.get_rows(("", "")))
            keys |= {k for k, old in old_blockers.items() if old != self._list_file_blockers(k)}
            keys.remove(("", ""))
        all_indices = [index for key in keys for index in self._row_indices[key]]
        groups = _group_rows(self._scores.iloc[all_indices])
        totals = {key: self._compute_total(key, rows) for key, rows in groups.items()}
        self._totals |= totals
        if indices := [self._table_indices[key] for key in totals]:
            self.table.loc[indices] = self._build_table(totals.values()).set_axis(indices)

    def _set_unmatched_rows(self, rows: Iterable[ScoreRow]) -> None:
        pending_rows = [row for row in rows if row.status != Status.SCORED]
        self._file_blockers = index_unmatched_files(pending_rows, self._id_separator)
        self._first_file_blockers = [
            Blocker(BlockerKind.UNMATCHED_FILE, row.file, row.row_index) for row in pending_rows[:1]
        ]

    def _list_file_blockers(self, key: TotalKey) -> list[Blocker]:
        """A file may be a second attempt by the candidate it names, or anyone's unused item."""
        others = self._first_file_blockers if self.item_sets.has_unused_items else []
        return self._file_blockers.get(key[0], others)

    def _compute_total(self, key: TotalKey, rows: Sequence[ScoreRow]) -> CandidateTotal:
        item_set = self.item_sets[key]
        blockers = (
            *iter_response_blockers(rows),
            *self._list_file_blockers(key),
            *self.item_sets.get_blockers(item_set),
        )
        finalized_score = self._finalized_scores.get(key)
        return compute_total(rows, item_set, blockers, self._rubric, finalized_score)

    def _build_table(self, totals: Iterable[CandidateTotal]) -> pd.DataFrame:
        rows = [
            (total.candidate, total.form, total.status, total.total, total.out_of, total.score,
             total.level, len(total.item_set.items) if total.item_set else 0,
             *(total.status_counts.get(status, 0) for status in STATUS_COLUMNS),
             self.names.get(total.candidate, ""), total.passed)
            for total in totals
        ]  # fmt: skip
        return pd.DataFrame(rows, columns=COLUMNS)


def _group_rows(scores: pd.DataFrame) -> dict[TotalKey, list[ScoreRow]]:
    """Unmatched files are under the key of empty strings."""
    columns = (scores[name].tolist() for name in ScoreRow._fields[1:])
    groups = defaultdict(list)
    for row in map(ScoreRow, scores.index.tolist(), *columns, strict=True):
        groups[row.candidate, row.form].append(row)
    return dict(groups)


def _create_roster_totals(
    roster: Iterable[Candidate], listed_ids: set[str]
) -> dict[TotalKey, CandidateTotal]:
    """Return an empty total for each candidate who is not among `listed_ids`."""
    blockers = (Blocker(BlockerKind.NO_RESPONSES),)
    return {
        (candidate.id, candidate.form): CandidateTotal(candidate.id, candidate.form, ABSENT)
        if candidate.absent
        else CandidateTotal(candidate.id, candidate.form, PROVISIONAL, blockers=blockers)
        for candidate in roster
        if candidate.id not in listed_ids
    }
