"""Search, filter and sort a run's responses."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from interp_scorer.data.flags import Status
from interp_scorer.data.scores import INDICATOR_NAMES
from interp_scorer.export.key_point_statistics import KeyPointCounter
from interp_scorer.review.queue import sort_by_priority
from interp_scorer.review.random_sample import (
    MIN_MARKED_FRACTION,
    RANDOM_SAMPLE,
    compute_random_order,
)
from interp_scorer.review.snapshot import RunSnapshot
from interp_scorer.storage.reader import RunReader
from interp_scorer.webapp.blindness import Viewer
from interp_scorer.webapp.rating_index import Mask, RatingIndex
from interp_scorer.webapp.transcripts import get_visible_transcript

DEFAULT_VIEW = "queue"
QUEUE_VIEWS = (DEFAULT_VIEW, "second", "third")
VIEWS = (*QUEUE_VIEWS, "all", "marked", "random")
BLIND_SORT_COLUMNS = ("candidate", "item", "status")
SORT_COLUMNS = (*BLIND_SORT_COLUMNS, "score", *INDICATOR_NAMES, "doubt")


@dataclass(frozen=True)
class ListQuery:
    """A view with its search, filters and order. Each field is a URL parameter."""

    view: str = DEFAULT_VIEW
    search: str = ""
    candidate: str = ""
    item: str = ""
    level: str = ""
    flag: str = ""
    sort: str = ""  # a column, with a leading - for descending order
    scores: str = ""  # not empty if the examiner has asked for the machine's marks

    @classmethod
    def parse(cls, parameters: Mapping[str, str], is_blind: bool) -> Self:
        """Ignore an unknown view or sort column, and if `is_blind`, anything that uses scores."""
        values = {field.name: parameters.get(field.name, "").strip() for field in fields(cls)}
        if values["view"] not in VIEWS:
            values["view"] = DEFAULT_VIEW
        sort_columns = BLIND_SORT_COLUMNS if is_blind else SORT_COLUMNS
        if values["sort"].removeprefix("-") not in sort_columns:
            values["sort"] = ""
        if is_blind:
            values.update(level="", flag="", scores="")
        return cls(**values)

    @property
    def url_parameters(self) -> dict[str, str]:
        return {name: value for name, value in asdict(self).items() if value}

    @property
    def sample(self) -> str:
        """The `HumanRating.sample` of a response that is reached through this query."""
        if self.view in QUEUE_VIEWS:
            return "queue"
        return RANDOM_SAMPLE if replace(self, scores="") == ListQuery("random") else "chosen"

    @property
    def asks_for_scores(self) -> bool:
        """Whether the list shows marks. Those that examiners work through hide them by default."""
        is_sorted_by_score = self.sort.removeprefix("-") not in ("", *BLIND_SORT_COLUMNS)
        is_requested = bool(self.scores or self.level or self.flag or is_sorted_by_score)
        return is_requested or self.view in ("all", "marked")


class ResponseListing:
    """Indexes a snapshot for the app's lists. URLs identify a row by its record's `version`."""

    def __init__(self, snapshot: RunSnapshot) -> None:
        final_scores, scores = snapshot.final_scores, snapshot.scores
        self.snapshot = snapshot
        self.versions = [final_score.record.version for final_score in final_scores]
        self.row_indices = {version: index for index, version in enumerate(self.versions)}
        self.candidate_names = {candidate.id: candidate.name for candidate in snapshot.roster}
        self.flags = sorted({flag for final_score in final_scores for flag in final_score.flags})
        self.item_ids = list(dict.fromkeys(item_id for _, item_id in snapshot.items))
        self.key_point_counter = KeyPointCounter(snapshot)
        self.ratings = RatingIndex(final_scores)
        names = scores["candidate"].map(lambda key: self.candidate_names.get(key, ""))
        keys = names + "\n" + scores["candidate"] + "\n" + scores["item"] + "\n" + scores["file"]
        self._search_keys = keys.str.casefold().tolist()
        self._blind_transcripts = pd.Series(self._list_blind_transcripts(range(len(scores))))
        self._queue_order = sort_by_priority(final_scores, scores).index.to_numpy()
        moves = snapshot.initial_cut_moves
        self._random_order = compute_random_order(final_scores, self.versions, moves)
        # Compute the cached properties now, rather than during the first request.
        _ = snapshot.rows_by_candidate, snapshot.timings

    def refresh(self, reader: RunReader) -> None:
        """Apply the changes that examiners have made since the last call."""
        snapshot, old_revision = self.snapshot, self.snapshot.revision
        snapshot.refresh(reader)
        if snapshot.revision != old_revision:
            candidate_ids = reader.review_log.get_candidates_changed_since(old_revision)
            row_lists = (snapshot.rows_by_candidate.get(key, ()) for key in candidate_ids)
            self.update_rows([row for rows in row_lists for row in rows])

    def update_rows(self, rows: Sequence[int]) -> None:
        """Index those of `snapshot.final_scores` again, after they were changed or replaced."""
        final_scores = self.snapshot.final_scores
        changed_rows = [r for r in rows if final_scores[r].record.version != self.versions[r]]
        for row in changed_rows:
            self.row_indices.pop(self.versions[row], None)
            self.versions[row] = final_scores[row].record.version
            self.row_indices[self.versions[row]] = row
        self.flags = sorted(set(self.flags).union(*(final_scores[row].flags for row in rows)))
        self._blind_transcripts.iloc[list(rows)] = self._list_blind_transcripts(rows)
        self.ratings.update_rows(rows)

    def count_rows(self, view: str) -> int:
        return int(self._get_view_mask(view).sum())

    def select_rows(self, query: ListQuery, viewer: Viewer) -> NDArray[np.intp]:
        """Return the indices of the rows that match `query`, in display order.

        The result does not depend on any mark or transcript that is hidden from `viewer`.
        """
        mask = self._get_view_mask(query.view) & self._get_filter_mask(query, viewer)
        if query.sort:
            sort_keys = self._get_visible_column(query.sort.removeprefix("-"), viewer)[mask]
            is_ascending = not query.sort.startswith("-")
            return sort_keys.sort_values(ascending=is_ascending, kind="stable").index.to_numpy()
        if query.view in QUEUE_VIEWS:  # those that await other examiners come last
            rows = self._queue_order[mask[self._queue_order]]
            is_markable = self.ratings.get_markable_mask(viewer, is_random_sample=False)[rows]
            return np.concatenate([rows[is_markable], rows[~is_markable]])
        if query.view == "random":
            return self._random_order[mask[self._random_order]]
        return np.flatnonzero(mask)

    def find_markable_version(
        self, row_indices: NDArray[np.intp], query: ListQuery, viewer: Viewer, excluded: str = ""
    ) -> str:
        """Return the first version, other than `excluded`, for `viewer` to mark; else ""."""
        is_markable = self.ratings.get_markable_mask(viewer, query.view == "random")
        versions = (self.versions[index] for index in row_indices[is_markable[row_indices]])
        return next((version for version in versions if version != excluded), "")

    def find_next_markable_version(
        self, row_indices: NDArray[np.intp], position: int, query: ListQuery, viewer: Viewer
    ) -> str:
        """Return the version to mark after the one at `position`, which counts from 1.

        In the random sample, return to the top once skipped responses would invalidate it.
        """
        current_version = self.versions[row_indices[position - 1]] if position else ""
        if query.sample == RANDOM_SAMPLE and position:
            is_markable = self.ratings.get_markable_mask(viewer, is_random_sample=True)
            skipped_count = is_markable[row_indices[: position - 1]].sum()
            if skipped_count > max(1, (1 - MIN_MARKED_FRACTION) * position):
                position = 0
        return self.find_markable_version(row_indices[position:], query, viewer, current_version)

    def _get_filter_mask(self, query: ListQuery, viewer: Viewer) -> Mask:
        scores = self.snapshot.scores
        mask = pd.Series(True, scores.index)
        filters = {"candidate": query.candidate, "item": query.item, "level": query.level}
        for column, value in filters.items():
            if value:
                mask &= self._get_visible_column(column, viewer) == value
        if query.flag:
            mask &= scores["flags"].str.contains(rf"\b{re.escape(query.flag)}\b")
        if query.search:
            text = query.search.casefold()
            transcripts = self._blind_transcripts if viewer.is_blind else scores["transcript"]
            pairs = zip(self._search_keys, transcripts.tolist(), strict=True)
            mask &= np.array([text in key or text in words.casefold() for key, words in pairs])
        return mask.to_numpy()

    def _get_visible_column(self, name: str, viewer: Viewer) -> pd.Series:
        """Return a column of the scores, with the machine's values instead of hidden ones."""
        scores, rubric = self.snapshot.scores, self.snapshot.rubric
        if name not in ("score", "level"):
            return scores[name]
        is_hidden, raw_scores = self.ratings.get_hidden_mask(viewer), scores["raw_score"]
        if name == "score":
            steps = np.floor((raw_scores - rubric.minimum) / rubric.step + 0.5)
            return scores[name].mask(is_hidden, (rubric.minimum + steps * rubric.step).round(9))
        level_names = np.array([level for level, _ in reversed(rubric.levels)], object)
        levels = pd.Series(level_names[rubric.get_level_ranks(raw_scores)])
        return scores[name].mask(is_hidden, levels.where(raw_scores.notna(), ""))

    def _list_blind_transcripts(self, rows: Sequence[int]) -> list[str]:
        final_scores = self.snapshot.final_scores
        return [get_visible_transcript(final_scores[row].current_score, True) for row in rows]

    def _get_view_mask(self, view: str) -> Mask:
        scores = self.snapshot.scores
        match view:
            case "queue":
                return (scores["status"] != Status.SCORED).to_numpy()
            case "second":
                return self.ratings.needs_second
            case "third":
                return self.ratings.needs_third
            case "marked":
                return (scores["examiner"] != "").to_numpy()
            case "random":
                return scores["raw_score"].notna().to_numpy()
            case _:
                return np.ones(len(scores), bool)
