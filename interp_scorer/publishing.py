"""Bring a run directory's exported files up to date with its database.

`export` only reads the run. The bookkeeping that an export needs is written here: the score
history, and the checksums that reveal whether a user has edited a file.
"""

from interp_scorer.errors import ErrorCollector, InputError
from interp_scorer.export.results import Run, build_run_tables, render_result_files
from interp_scorer.io.checksums import hash_bytes
from interp_scorer.io.edited_files import write_preserving_edits
from interp_scorer.review.history import find_history_updates
from interp_scorer.review.snapshot import RunSnapshot
from interp_scorer.storage.store import RunStore
from interp_scorer.storage.verification import verify_run


def publish_results(store: RunStore, finalized_at: str = "") -> Run:
    """Write scores.csv and the other result files, and return their tables.

    `finalized_at` is the time for the mark sheet to state, if the run is about to be finalized.
    Raises `InputError` for each file that cannot be written, after writing all the others.
    """
    snapshot = RunSnapshot(store)
    snapshot.finalized_at = snapshot.finalized_at or finalized_at
    # Hours may have passed since the run was opened, and a corrupt mark must not be exported.
    verify_run(store.directory, max_age_seconds=0)
    store.add_history(find_history_updates(store, snapshot))
    run = build_run_tables(snapshot, store)
    collector = ErrorCollector()
    for name, contents in render_result_files(run, snapshot, store):
        with collector.collect_errors():
            _write_result_file(store, name, contents)
    collector.raise_errors()
    store.set_exported_state(snapshot.plan_number, snapshot.revision)
    return run


def _write_result_file(store: RunStore, name: str, contents: bytes) -> None:
    store.add_export_checksum(hash_bytes(contents))  # first, in case the process is killed
    try:
        write_preserving_edits(store.directory / name, contents, store.is_export_checksum)
    except InputError as error:
        raise InputError(t"{error}: the marks are saved") from error
