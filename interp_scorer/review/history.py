"""The history of exported scores. Its changes of level are exported as `changes.csv`."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from interp_scorer.data.responses import ResponseKey
from interp_scorer.data.rubric import Rubric
from interp_scorer.io.checksums import hash_values
from interp_scorer.review.final_score import FinalScore
from interp_scorer.review.snapshot import RunSnapshot
from interp_scorer.storage.reader import RunReader
from interp_scorer.storage.records import ScoreHistoryEntry

CHANGE_COLUMNS = "time candidate form item earlier_score earlier_level score level cause".split()
REMOVED_ENTRY = ScoreHistoryEntry()


def find_history_updates(
    reader: RunReader, snapshot: RunSnapshot
) -> dict[ResponseKey, ScoreHistoryEntry]:
    """Return each score and total that differs from its last entry. A total's key has no item."""
    previous = {key: history_entry for _, key, history_entry in reader.iter_history()}
    current = dict.fromkeys(previous, REMOVED_ENTRY)
    current.update(_create_response_entries(snapshot.final_scores, snapshot.rubric))
    totals = snapshot.candidates[["candidate", "form", "score", "level"]].to_numpy()
    for candidate_id, form, score, level in totals:
        key = ResponseKey(candidate_id, form, "")
        current[key] = ScoreHistoryEntry(None if math.isnan(score) else score, level)
    return {
        key: replace(new, is_relabeled=_is_relabeled(previous.get(key), new))
        for key, new in current.items()
        if new != previous.get(key)
    }


def build_change_table(reader: RunReader) -> pd.DataFrame:
    """Return a row for each change of level, with its cause. Relabeling alone gives no row."""
    latest: dict[ResponseKey, ScoreHistoryEntry] = {}
    rows = []
    for time, key, new in reader.iter_history():
        old, latest[key] = latest.get(key, new), new
        if old.level != new.level and not new.is_relabeled:
            cause = _describe_cause(old, new) if key.item else "total"
            rows.append((time, *key, old.score, old.level, new.score, new.level, cause))
    table = pd.DataFrame(rows, columns=CHANGE_COLUMNS)
    return table.astype({"earlier_score": float, "score": float})


def _create_response_entries(
    final_scores: Sequence[FinalScore], rubric: Rubric
) -> Iterator[tuple[ResponseKey, ScoreHistoryEntry]]:
    """Yield in ascending order of mark, so that the better of two duplicates comes last."""
    marks = [
        (score.get_mark(rubric), score) for score in final_scores if score.record.key.candidate
    ]
    for _, final_score in sorted(marks, key=lambda pair: -1 if pair[0] is None else pair[0]):
        record, corrected = final_score.record, final_score.corrected_score
        rated_marks: list[float | None] = [rating.mark for rating in final_score.panel.counted]
        # Stored histories have the hash of this tuple, so it must not change for a single mark.
        changes = (*(rated_marks or [None]), corrected.transcript if corrected else None)
        history_entry = ScoreHistoryEntry(
            score=final_score.get_score(rubric),
            level=final_score.get_level(rubric),
            response_hash=record.response_hash,
            item_hash=record.item_hash,
            config_hash=record.config_hash,
            review_hash=hash_values(changes) if rated_marks or corrected else "none",
        )
        yield record.key, history_entry


def _is_relabeled(old: ScoreHistoryEntry | None, new: ScoreHistoryEntry) -> bool:
    """Return whether only the level differs, which only a change of the rubric's levels causes."""
    if old is None or old.score != new.score or old.level == new.level:
        return False
    return not _list_causes(old, new)


def _describe_cause(old: ScoreHistoryEntry, new: ScoreHistoryEntry) -> str:
    if new == REMOVED_ENTRY:
        return "removed"
    return ";".join(_list_causes(old, new)) or "scored again"


def _list_causes(old: ScoreHistoryEntry, new: ScoreHistoryEntry) -> list[str]:
    hashes = {
        "response": (old.response_hash, new.response_hash),
        "item": (old.item_hash, new.item_hash),
        "marking": (old.config_hash, new.config_hash),
        "examiner": (old.review_hash, new.review_hash),
    }
    return [cause for cause, (before, after) in hashes.items() if before and before != after]
