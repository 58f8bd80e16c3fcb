"""Enter examiners' marks from a table, such as a completed `queue.csv`."""

import getpass
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from interp_scorer.data.ratings import HumanRating
from interp_scorer.errors import ErrorCollector, InputError, format_truncated_list
from interp_scorer.io.tables import TableRow
from interp_scorer.review.final_score import DOUBLE_MARKING_FLAGS, REOPENING_FLAGS, FinalScore
from interp_scorer.review.panel import get_tolerance, resolve_panel
from interp_scorer.review.rating_roles import ImportPolicy, assign_role
from interp_scorer.review.rating_table import ImportedRating, RatingParser
from interp_scorer.review.resolution import (
    apply_examiner_changes,
    load_final_scores,
    needs_two_marks,
)
from interp_scorer.storage.store import RunStore


def import_ratings(
    store: RunStore, rows: Sequence[TableRow], default_examiner: str, policy: ImportPolicy
) -> int:
    """Store the new ratings in `rows`, all or none, and return how many there were.

    If `default_examiner` is empty, a row that names no examiner gets the login name. Raises
    `InputError` for an invalid row, or a conflict that `policy` does not resolve.
    """
    final_scores = [score for score in load_final_scores(store) if score.record.key.candidate]
    rubric, options = store.get_signature().rubric, store.get_metadata().options
    login_name = "" if default_examiner else getpass.getuser()
    parser = RatingParser(final_scores, rubric, default_examiner, login_name)
    imported = parser.parse_rows(rows)
    store.review_log.begin_write()
    apply_examiner_changes(final_scores, store)  # again, since the app may have saved a mark
    tolerance = get_tolerance(options.mark_tolerance, rubric)
    new_ratings, unnamed_locations, collector = [], [], ErrorCollector()
    for version, entries in imported.items():
        final_score = parser.by_version[version]
        needs_two = (options.examiners or 1) > 1 and needs_two_marks(final_score)
        with collector.collect_errors():
            row_policy = _select_policy(entries, final_score, policy, needs_two)
            if row_policy.independent and not all(entry.is_examiner_named for entry in entries):
                unnamed_locations += [e.row.location for e in entries if not e.is_examiner_named]
            else:
                new_ratings += _assign_roles(entries, final_score, row_policy, tolerance)
    with collector.collect_errors():
        _check_examiners_named(unnamed_locations)
    collector.raise_errors()
    store.review_log.add_ratings(new_ratings)
    return len(new_ratings)


def _check_examiners_named(unnamed_locations: Sequence[str]) -> None:
    """Under the login name, two examiners would count as one, or one examiner as two."""
    if unnamed_locations:
        raise InputError(
            t"Double marking needs the name of the one examiner who gave each mark. Fill in the "
            t"examiner column, or give `examiner`: {format_truncated_list(unnamed_locations)}"
        )


def _select_policy(
    entries: Sequence[ImportedRating],
    final_score: FinalScore,
    policy: ImportPolicy,
    needs_two: bool,
) -> ImportPolicy:
    """Return the policy for one response. Each of `entries` is by another examiner."""
    first, *others = entries
    panel = final_score.panel
    is_awaited = final_score.flags & DOUBLE_MARKING_FLAGS or (needs_two and not panel.is_closed)
    is_repeated = others and all(panel.get_standing_rating(e.rating.examiner) for e in entries)
    is_implied = (is_awaited or is_repeated) and not policy.overrule
    if first.is_rater_column or is_implied or policy.independent:
        return replace(policy, independent=bool(others) or not policy.overrule)
    if conflict := next((e for e in others if e.rating.mark != first.rating.mark), None):
        raise InputError(
            t"{conflict.row.location}: another examiner's mark for this response is in "
            t"{first.row.location}. To keep both, add `independent=True`"
        )
    return policy


def _assign_roles(
    entries: Sequence[ImportedRating],
    final_score: FinalScore,
    policy: ImportPolicy,
    tolerance: float,
) -> list[HumanRating]:
    """Return the new ratings of one response."""
    ratings = []
    for entry in entries:
        if rating := assign_role(entry.rating, final_score, policy):
            if entry.is_reason_printed is not None:
                rating = replace(rating, is_reason_printed=entry.is_reason_printed)
            ratings.append(rating)
            convert_mark = partial(final_score.convert_mark, rubric=rating.rubric)
            history = (*final_score.panel.history, rating)
            panel = resolve_panel(history, convert_mark, rating.rubric, tolerance)
            flags = final_score.flags - REOPENING_FLAGS - DOUBLE_MARKING_FLAGS
            final_score = replace(final_score, panel=panel, flags=flags)
    return ratings
