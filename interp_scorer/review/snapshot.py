"""The current state of a run, read once for all the tables and pages that show it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import pandas as pd

from interp_scorer.catalogs import DEFAULT_LANGUAGE
from interp_scorer.data.items import Item, normalize_id
from interp_scorer.data.responses import ResponseKey
from interp_scorer.errors import InputError
from interp_scorer.review.blockers import FORMAT_5_ID_SEPARATOR, ID_SEPARATOR
from interp_scorer.review.item_sets import TotalKey
from interp_scorer.review.pass_rule import PassRule
from interp_scorer.review.resolution import apply_examiner_changes, load_final_scores
from interp_scorer.review.score_table import build_score_table
from interp_scorer.review.timing import build_timing_table
from interp_scorer.review.totals import CandidateTotals
from interp_scorer.storage.reader import RunReader
from interp_scorer.storage.records import ResponseRecord


class RunSnapshot:
    """A row index refers alike to `final_scores`, `scores` and `timings`.

    `input_directory` overrides the directory that file names are relative to, if it has moved.
    """

    def __init__(self, reader: RunReader, input_directory: Path | None = None) -> None:
        metadata = reader.get_metadata()
        self.plan_number, self.revision = metadata.plan_number, reader.review_log.get_revision()
        self.options, self.finalized_at = metadata.options, metadata.finalized_at
        self.language = self.options.language or DEFAULT_LANGUAGE
        self.pass_mark, self.pass_rule = self.options.pass_mark, PassRule.from_options(self.options)
        self.final_scores = load_final_scores(reader)
        self.initial_cut_moves = reader.review_log.get_cut_moves()  # not updated by `refresh`
        self.signature = reader.get_signature()
        self.rubric = self.signature.rubric
        self.items, self.roster = reader.get_items(), reader.get_roster()
        self.scores = build_score_table(self.final_scores, self.rubric, self.language)
        path = metadata.input_path or Path()
        default_name = path.parent.name if path.name.lower() == "audio" else path.stem
        self.name = self.options.exam_name or default_name
        self.input_directory = input_directory or (path if path.is_dir() else path.parent)
        has_kept_scores = self.finalized_at and self.pass_mark is not None
        finalized_scores = _load_exported_totals(reader) if has_kept_scores else {}
        self.totals = CandidateTotals(
            self.scores,
            self.items,
            self.rubric,
            self.roster,
            self.pass_rule,
            finalized_scores,
            self._select_id_separator(),
        )

    @property
    def candidates(self) -> pd.DataFrame:
        return self.totals.table

    @cached_property
    def timings(self) -> pd.DataFrame:
        return build_timing_table(self.final_scores)

    @cached_property
    def key_columns(self) -> dict[str, pd.Series]:
        """The key's columns of `scores` as categoricals, which are faster to group."""
        return {name: self.scores[name].astype("category") for name in ResponseKey._fields}

    @cached_property
    def rows_by_candidate(self) -> dict[str, list[int]]:
        """The row indices of each candidate ID. Unmatched files are under the empty ID."""
        rows = defaultdict(list)
        for index, final_score in enumerate(self.final_scores):
            rows[final_score.record.key.candidate].append(index)
        return dict(rows)

    def get_item(self, record: ResponseRecord) -> Item | None:
        """Return None for an unmatched file."""
        return self.items.get((record.key.form, record.key.item))

    def get_audio_path(self, record: ResponseRecord) -> Path:
        return record.resolve_path(self.input_directory)

    def select_rows(self, candidate: str | None = None, item: str | None = None) -> list[int]:
        """Return the row indices that match IDs as a user types them, or a candidate's name.

        Raises `InputError` if there are none.
        """
        candidate_ids = list(filter(None, self.rows_by_candidate))
        if candidate is not None:
            candidate_ids = self._match_candidate(candidate, candidate_ids)
        rows = sorted(
            index
            for candidate_id in candidate_ids
            for index in self.rows_by_candidate[candidate_id]
        )
        if item is not None:
            rows = [
                index
                for index in rows
                if normalize_id(self.final_scores[index].record.key.item) == normalize_id(item)
            ]
            if not rows and candidate:
                raise InputError(
                    t"The run has no response to item {item} from candidate {candidate}"
                )
            if not rows:
                raise InputError(t"The run has no response to item {item}")
        return rows

    def refresh(self, reader: RunReader) -> None:
        """Apply the ratings and corrections that have been entered since the last read."""
        if (revision := reader.review_log.get_revision()) == self.revision:
            return
        changed_ids = reader.review_log.get_candidates_changed_since(self.revision)
        changed_ids &= self.rows_by_candidate.keys()
        rows = [row for candidate_id in changed_ids for row in self.rows_by_candidate[candidate_id]]
        changed_scores = [self.final_scores[row] for row in rows]
        old_corrections = [final_score.corrected_score for final_score in changed_scores]
        if rows:
            only_id = next(iter(changed_ids)) if len(changed_ids) == 1 else None
            apply_examiner_changes(changed_scores, reader, only_id)
            self._update_scores(rows)
        if old_corrections != [final_score.corrected_score for final_score in changed_scores]:
            vars(self).pop("timings", None)  # invalidates the cached property
        self.revision = revision

    def rebuild_rows(self, rows: Sequence[int]) -> None:
        """Update the tables after those of `final_scores` were replaced under the same keys."""
        self._update_scores(list(rows))
        vars(self).pop("timings", None)

    def _select_id_separator(self) -> re.Pattern[str]:
        """Finalized totals must not change. Before format 6, no unmatched file has a checksum."""
        records = (final_score.record for final_score in self.final_scores)
        if self.finalized_at and not any(r.checksum for r in records if not r.key.candidate):
            return FORMAT_5_ID_SEPARATOR
        return ID_SEPARATOR

    def _update_scores(self, rows: list[int]) -> None:
        if rows:
            final_scores = [self.final_scores[row] for row in rows]
            table = build_score_table(final_scores, self.rubric, self.language)
            self.scores.loc[rows] = table.set_axis(rows)
            self.totals.update_rows(rows)

    def _match_candidate(self, query: str, candidate_ids: list[str]) -> list[str]:
        if query in candidate_ids:
            return [query]
        matches = [
            candidate_id
            for candidate_id in candidate_ids
            if normalize_id(candidate_id) == normalize_id(query)
        ] or [
            candidate.id
            for candidate in self.roster
            if candidate.name == query and candidate.id in self.rows_by_candidate
        ]
        if not matches:
            raise InputError(t"The run has no response from candidate {query}")
        return matches


def _load_exported_totals(reader: RunReader) -> dict[TotalKey, float | None]:
    """Return the `score` that was last exported for each total."""
    return {
        (key.candidate, key.form): history_entry.score
        for _, key, history_entry in reader.iter_history()
        if not key.item
    }
