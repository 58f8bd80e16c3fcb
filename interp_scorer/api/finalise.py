"""`finalise`: make a run read-only."""

import logging
import stat
from contextlib import suppress
from pathlib import Path

import pandas as pd

from interp_scorer.api.arguments import AnyPath
from interp_scorer.data.ratings import get_timestamp
from interp_scorer.errors import MAX_LISTED_NAMES, InputError, format_truncated_list
from interp_scorer.export.results import RESULT_FILES, Run, build_run_tables, list_result_files
from interp_scorer.io.checksums import hash_file
from interp_scorer.messages import Message, describe_cause, join_messages
from interp_scorer.publishing import publish_results
from interp_scorer.review.candidate_total import PROVISIONAL
from interp_scorer.review.snapshot import RunSnapshot
from interp_scorer.review.totals import CandidateTotals
from interp_scorer.storage.layout import DATABASE_FILE
from interp_scorer.storage.reader import RunReader, open_reader
from interp_scorer.storage.store import RunStore, open_store

logger = logging.getLogger(__name__)

_WRITE_PERMISSIONS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def finalise(run: AnyPath, *, undo: bool = False, allow_provisional: bool = False) -> Run:
    """Export a run and make it read-only. A run that is already final keeps its results.

    Args:
        run: The run directory.
        undo: Whether to make the run writable again instead.
        allow_provisional: Whether to finalise the run even if some totals are provisional.

    Raises:
        InputError: If a total is provisional, in which case nothing is written, or if the run
            cannot be read or written.
    """
    run_directory = Path(run)
    with open_reader(run_directory) as reader:
        snapshot, is_finalized = RunSnapshot(reader), bool(reader.get_metadata().finalized_at)
        if is_finalized and not undo:
            results = build_run_tables(snapshot, reader)
            if _are_exports_intact(reader, results):
                _set_writable(run_directory, False)
                return results
    if not (undo or is_finalized or allow_provisional):
        _check_totals_complete(snapshot.totals, run_directory)

    _set_writable(run_directory, True)
    if undo:
        with open_store(run_directory, allow_finalized=True) as store:
            return _reopen_run(store, snapshot.candidates)
    results = _publish_final_results(run_directory, snapshot)
    _set_writable(run_directory, False)
    return results


def _check_totals_complete(totals: CandidateTotals, run_directory: Path) -> None:
    if not (provisional := [total for total in totals if total.status == PROVISIONAL]):
        return
    ids = [total.candidate for total in provisional]
    raise InputError(
        t"{len(ids)} total(s) are still provisional, so the run was not finalised: "
        t'{format_truncated_list(ids)}. Mark their responses with `review("{run_directory}")`, '
        t"or add `allow_provisional=True` to finalise them with no pass or fail",
        *(
            t"{total.candidate}: {join_messages('; ', total.describe_blockers())}"
            for total in provisional[:MAX_LISTED_NAMES]
        ),
    )


def _publish_final_results(run_directory: Path, snapshot: RunSnapshot) -> Run:
    """Export the run with its time of finalization, and then record that time."""
    finalized_at = ""
    try:
        with open_store(run_directory, allow_finalized=True) as store:
            finalized_at = store.get_metadata().finalized_at or get_timestamp()
            results = publish_results(store, finalized_at)
            _mark_finalized(store, snapshot, finalized_at)
            return results
    except InputError:
        if finalized_at:  # a workbook that was written must not claim that an open run is final
            with suppress(InputError), open_store(run_directory) as store:
                publish_results(store)
        raise


def _are_exports_intact(reader: RunReader, results: Run) -> bool:
    return reader.are_exports_current() and all(
        reader.is_export_checksum(hash_file(reader.directory / name))
        for name in list_result_files(results)
    )


def _mark_finalized(store: RunStore, snapshot: RunSnapshot, finalized_at: str) -> None:
    """Record that the run is final, unless it has changed since `snapshot` was taken."""
    store.review_log.begin_write()  # the app can save a mark until the run is final
    metadata, revision = store.get_metadata(), store.review_log.get_revision()
    if (metadata.plan_number, revision) != (snapshot.plan_number, snapshot.revision):
        raise InputError(
            t"{store.directory} changed while it was being finalised. Run the same command again"
        )
    store.set_finalized_at(finalized_at)


def _reopen_run(store: RunStore, old_candidates: pd.DataFrame) -> Run:
    """Make the run writable and export it, with a warning if that withdraws a pass."""
    store.reopen(store.get_metadata().finalized_at)
    candidates = RunSnapshot(store).candidates.merge(
        old_candidates, on=["candidate", "form"], suffixes=("", "_old")
    )
    if ids := list(candidates.query("passed_old == 'yes' and passed == 'no'")["candidate"]):
        logger.warning(
            Message(
                t"{len(ids)} candidate(s) were finalised as passed on a rounded total. Unrounded, "
                t"it is below the pass mark, so they now fail: {join_messages(', ', ids)}"
            )
        )
    return publish_results(store)


def _set_writable(run_directory: Path, is_writable: bool) -> None:
    """Set the permissions of the database and the result files."""
    paths = (run_directory / name for name in (DATABASE_FILE, *RESULT_FILES))
    try:
        for path in filter(Path.exists, paths):
            mode = path.stat().st_mode
            path.chmod(mode | stat.S_IWUSR if is_writable else mode & ~_WRITE_PERMISSIONS)
    except OSError as error:
        raise InputError(t"Cannot change {error.filename}: {describe_cause(error)}") from error
