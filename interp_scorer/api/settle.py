"""`settle`: enter examiners' marks into a run."""

import logging
from pathlib import Path

from interp_scorer.api.arguments import AnyPath
from interp_scorer.errors import InputError
from interp_scorer.export.results import Run
from interp_scorer.io.checksums import hash_file
from interp_scorer.messages import Message
from interp_scorer.publishing import publish_results
from interp_scorer.review.rating_import import import_ratings
from interp_scorer.review.rating_roles import ImportPolicy
from interp_scorer.review.rating_table import read_rating_rows
from interp_scorer.storage.layout import check_run_directory
from interp_scorer.storage.reader import open_reader
from interp_scorer.storage.store import open_store

logger = logging.getLogger(__name__)

QUEUE_FILE = "queue.csv"


def settle(
    run: AnyPath,
    marks: AnyPath,
    *,
    examiner: str | None = None,
    overrule: bool = False,
    independent: bool = False,
) -> Run:
    """Enter the marks in a table, such as a completed `queue.csv`, and rewrite the results.

    Args:
        run: The run directory.
        marks: The table, with the columns candidate, item and mark, or else mark_1, mark_2 and
            so on for several examiners.
        examiner: The examiner of rows that name none. By default, the login name, which double
            marking does not accept.
        overrule: Whether to replace other examiners' marks.
        independent: Whether to keep other examiners' marks too, and combine them by the rule of
            double marking. That is always done for a response that needs a second or third mark.

    Raises:
        InputError: If any row is invalid. No mark is entered then.
    """
    if overrule and independent:
        raise InputError(t"Choose either `overrule=True` or `independent=True`, not both")
    run_directory, marks_path = Path(run), Path(marks)
    is_run_queue = marks_path.resolve() == (run_directory / QUEUE_FILE).resolve()
    if is_run_queue and _is_unfilled_queue(marks_path, run_directory):
        return _finish_export(run_directory, marks_path)
    try:
        rows = read_rating_rows(marks_path)
    except InputError as error:
        if is_run_queue:
            remedy = t"For a new {QUEUE_FILE}, rename this one and run the same command again"
            raise InputError(*error.problems, remedy) from error
        raise
    check_run_directory(run_directory)
    with open_store(run_directory) as store:
        policy = ImportPolicy(overrule, independent)
        rating_count = import_ratings(store, rows, examiner or "", policy)
        logger.info(Message(t"Entered {rating_count} new mark(s)"))
        return publish_results(store)


def _is_unfilled_queue(marks_path: Path, run_directory: Path) -> bool:
    """An export renames a filled-in `QUEUE_FILE`, and then writes an empty one at its path."""
    with open_reader(run_directory) as reader:
        return not marks_path.exists() or reader.is_export_checksum(hash_file(marks_path))


def _finish_export(run_directory: Path, queue_path: Path) -> Run:
    """Export again. Raises `InputError` afterwards, unless the last export was interrupted."""
    with open_store(run_directory) as store:
        was_interrupted = not store.are_exports_current()
        results = publish_results(store)
    if not was_interrupted:
        raise InputError(
            t"{queue_path}: no row has a mark. Any marks that were already entered are saved. To "
            t"enter more, fill it in and save it. If an export has renamed your copy to "
            t"queue.saved-*.csv, name that with `marks`"
        )
    logger.warning(
        Message(t"{queue_path} has no new marks. An interrupted export has been finished")
    )
    return results
