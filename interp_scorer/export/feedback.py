"""Printable feedback sheets for candidates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from interp_scorer.export.pages import render_template
from interp_scorer.io.checksums import hash_values
from interp_scorer.review.details import ResponseDetails, load_response_details
from interp_scorer.review.snapshot import RunSnapshot
from interp_scorer.storage.reader import RunReader


@dataclass(frozen=True)
class CandidateFeedback:
    """The contents of one feedback sheet: a candidate's results on one form."""

    total_row: dict[str, Any]  # its row of candidates.csv
    responses: list[ResponseDetails]  # in the order of the item sheet


def iter_candidate_feedback(
    snapshot: RunSnapshot, reader: RunReader, candidate_ids: Sequence[str]
) -> Iterator[CandidateFeedback]:
    """Yield a record for each row of candidates.csv that belongs to one of `candidate_ids`."""
    totals = snapshot.candidates
    item_indices = {item_key: index for index, item_key in enumerate(snapshot.items)}
    for total_row in totals[totals["candidate"].isin(candidate_ids)].to_dict("records"):
        ordered_rows = sorted(
            (item_indices[key.form, key.item], row_index)
            for row_index in snapshot.rows_by_candidate[total_row["candidate"]]
            if (key := snapshot.final_scores[row_index].record.key).form == total_row["form"]
        )
        responses = [load_response_details(snapshot, reader, index) for _, index in ordered_rows]
        yield CandidateFeedback(total_row, responses)


def compute_feedback_fingerprints(snapshot: RunSnapshot) -> dict[str, str]:
    """Return, by candidate ID, a hash of the results that the candidate's sheets show."""
    parts: dict[str, list[object]] = {}
    has_point_rules = snapshot.pass_rule.has_point_rules
    rules = [snapshot.pass_mark, *([repr(snapshot.pass_rule)] if has_point_rules else [])]
    for table in (snapshot.candidates, snapshot.scores):
        row_hashes = pd.util.hash_pandas_object(table, index=False)
        for candidate_id, row_hash in zip(table["candidate"], row_hashes, strict=True):
            parts.setdefault(candidate_id, [*rules]).append(row_hash)
    for final_score in snapshot.final_scores:
        record, comments = final_score.record, "\n".join(final_score.comments)
        parts[record.key.candidate] += [record.fingerprint, final_score.rating and comments]
    return {candidate_id: hash_values(*values) for candidate_id, values in parts.items()}


def render_feedback(
    snapshot: RunSnapshot, records: Sequence[CandidateFeedback], language: str
) -> str:
    """Return one HTML document, in which each of `records` starts a new printed page."""
    return render_template("feedback.html", language, snapshot=snapshot, records=records)
