"""`score`: score an exam into a run directory."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from interp_scorer.api.arguments import AnyPath, to_optional_path
from interp_scorer.api.check import describe_notes
from interp_scorer.api.score_options import (
    check_options,
    check_options_for_exam,
    warn_about_short_totals,
)
from interp_scorer.data.rubric import RubricOverride, resolve_rubric
from interp_scorer.data.session import Candidate
from interp_scorer.errors import InputError
from interp_scorer.execution.options import inherit_options
from interp_scorer.io.exam_session import read_exam_session
from interp_scorer.messages import Message
from interp_scorer.parallel import ProgressCallback, ignore_progress
from interp_scorer.storage.layout import is_run_directory
from interp_scorer.storage.reader import open_reader
from interp_scorer.storage.records import RunOptions

if TYPE_CHECKING:
    from interp_scorer.asr.answer_finding.base import AnswerFinder
    from interp_scorer.execution.base import Executor
    from interp_scorer.export.results import Run

logger = logging.getLogger(__name__)

MAX_WORKERS = 256
ITEM_AWARE_NOTICE = Message(
    t"This run recognises speech without the item, which marks accented speakers down. "
    t"`item_aware=True` marks the whole run again"
)


def score(
    responses: AnyPath,
    items: AnyPath | None = None,
    out: AnyPath = "results",
    model: AnyPath | None = None,
    *,
    roster: AnyPath | None = None,
    rubric: RubricOverride = None,
    pass_mark: float | None = None,
    pass_total: float | str | None = None,
    section_minimums: Mapping[str, float | str] | None = None,
    pass_count: int | str | None = None,
    item_pass_mark: float | str | None = None,
    review_share: float | None = None,
    examiners: int | None = None,
    mark_tolerance: float | None = None,
    language: str | None = None,
    exam_name: str | None = None,
    pattern: str | None = None,
    channel: int | None = None,
    whisper: str | None = None,
    tagger: str | None = None,
    item_aware: bool | None = None,
    linear_scale: bool = False,
    same_exam: bool = False,
    reset: bool = False,
    workers: int | None = None,
    device: str | None = None,
    cluster: str | None = None,
    executor: Executor | None = None,
    answer_finder: AnswerFinder | None = None,
    on_progress: ProgressCallback | None = None,
    on_finding_progress: ProgressCallback | None = None,
) -> Run:
    """Score a directory of recordings or a responses table, and write the results to `out`.

    A later call scores only what is new or changed. An argument that is None keeps the run's
    stored value.

    Args:
        responses: The directory of recordings, or the responses table.
        items: The item sheet. By default it is found beside `responses`.
        out: The run directory.
        model: A model directory, or "default" for the built-in model.
        roster: The table of candidates. By default it is found beside `responses`.
        rubric: The scale, step and levels, if they are not the model's.
        pass_mark: The lowest overall score that passes.
        pass_total: The lowest total that passes, in points, such as 6 of 10.
        section_minimums: The lowest total that passes in each section, in points.
        pass_count: The number of items that a candidate must pass.
        item_pass_mark: The lowest score that passes an item, for `pass_count`. Each of these four
            may also be a share, such as "60%" or "2/3".
        review_share: The fraction of responses that examiners can review, from 0 to 1.
        examiners: How many examiners must mark a queued response: 1 or 2.
        mark_tolerance: The largest difference between two examiners' marks that is averaged.
        language: The language of the exported files: "en" or "zh".
        exam_name: The title of the mark sheet and the report. By default, the input's name.
        pattern: How recordings are named, such as "{item}-{candidate}".
        channel: The candidate's audio channel, counted from 1.
        whisper: The hub name or directory of a Whisper model.
        tagger: A compact tagger's `.safetensors` file.
        item_aware: Whether the item's words may replace misrecognized ones. A new run has True.
        linear_scale: Whether to move a run from before 0.7.0 to the linear scale of a new run.
        same_exam: Whether to continue even if responses are gone, or most have changed.
        reset: Whether to forget the stored roster and options, but not the models and rubric.
        workers: The number of responses to score at once.
        device: "cpu" or "cuda". By default, a CUDA GPU if there is one.
        cluster: A directory from `interp-score cluster init`, or a Dask scheduler's address.
        executor: Replaces the executor that `workers`, `device` and `cluster` select.
        answer_finder: Replaces the finder of answers in a recording of a whole exam.
        on_progress: Called with the number of responses completed and the total.
        on_finding_progress: Called earlier, with the number of whole-exam recordings searched and
            the total, if there are any to search.

    Raises:
        InputError: If the input is invalid, or the results cannot be written.
        ModelError: If a model cannot be loaded.
    """
    input_path, run_directory = Path(responses), Path(out)
    _check_arguments(workers, cluster)
    options = new_options = RunOptions(
        items=to_optional_path(items),
        pattern=pattern,
        channel=channel,
        pass_mark=pass_mark,
        review_share=review_share,
        pass_total=pass_total,
        section_minimums=section_minimums,
        pass_count=pass_count,
        item_pass_mark=item_pass_mark,
        examiners=examiners,
        mark_tolerance=mark_tolerance,
        language=language,
        exam_name=exam_name,
    )
    check_options(new_options)
    stored_roster: list[Candidate] = []
    if model is None and not is_run_directory(run_directory):
        resolve_rubric(rubric)  # refuses an invalid one without loading the built-in model
    if is_run_directory(run_directory) and not reset:
        with open_reader(run_directory) as reader:
            options = inherit_options(options, reader.get_metadata(), input_path)
            stored_roster = reader.get_roster()
    session = read_exam_session(
        input_path,
        options.items,
        options.pattern,
        to_optional_path(roster),
        options.channel,
        stored_roster,
    )
    _check_output_directory(run_directory)

    # These take seconds to import, and an invalid table should be refused at once.
    from interp_scorer.execution.config import resolve_config
    from interp_scorer.execution.continuity import check_same_exam, restore_deleted_responses
    from interp_scorer.execution.cut_search import create_answer_finder, find_missing_cuts
    from interp_scorer.execution.planning import ChecksumCache
    from interp_scorer.execution.runner import create_executor, score_session
    from interp_scorer.execution.scale_upgrade import resolve_scale
    from interp_scorer.execution.stored_cuts import apply_stored_cuts
    from interp_scorer.publishing import publish_results
    from interp_scorer.review.history import find_history_updates
    from interp_scorer.review.snapshot import RunSnapshot
    from interp_scorer.storage.migrations.format_1 import has_format_1_records
    from interp_scorer.storage.store import PlanChangedError, open_store

    with open_store(run_directory) as store:
        config = resolve_config(store, to_optional_path(model), rubric, whisper, tagger, item_aware)
        config = resolve_scale(config, linear_scale)
        session = session.convert_points(config.signature.rubric.maximum)
        check_options_for_exam(options, new_options, store, config.signature.rubric, session.items)

        plan_number = store.get_metadata().plan_number
        checksums, stored_records = ChecksumCache(), store.get_records()
        if not same_exam:
            check_same_exam(store, stored_records, input_path, session, checksums)
        session = restore_deleted_responses(session, stored_records, input_path, checksums)
        warn_about_short_totals(options, session)
        for note in describe_notes(session):
            logger.info(note)
        needs_recognition = any(response.needs_recognition for response in session.responses)
        if needs_recognition and item_aware is None and not config.signature.item_aware:
            logger.info(ITEM_AWARE_NOTICE)
        if has_format_1_records(store) and store.is_finished():
            # That format has no history, so its levels are recorded before they can change.
            store.add_history(find_history_updates(store, RunSnapshot(store)))

        failures = find_missing_cuts(
            store,
            session,
            checksums,
            finder_factory=lambda: answer_finder or create_answer_finder(device),
            worker_count=workers,
            on_progress=on_finding_progress or ignore_progress,
        )
        while True:
            try:
                score_session(
                    store,
                    apply_stored_cuts(store, session, checksums, failures),
                    stored_records=stored_records,
                    stored_plan_number=plan_number,
                    input_path=input_path,
                    options=options,
                    config=config,
                    checksums=checksums,
                    executor_factory=lambda: executor or create_executor(workers, device, cluster),
                    on_progress=on_progress or ignore_progress,
                )
                break
            except PlanChangedError:
                plan_number, stored_records = store.get_metadata().plan_number, store.get_records()
        del session, checksums, stored_records  # frees memory for the exports
        return publish_results(store)


def _check_arguments(workers: int | None, cluster: str | None) -> None:
    if workers is not None and cluster:
        raise InputError(t"`workers` cannot be combined with `cluster`, which has its own workers")
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise InputError(t"`workers` must be between 1 and {MAX_WORKERS}, got {workers}")


def _check_output_directory(directory: Path) -> None:
    from interp_scorer.export.results import RESULT_FILES  # pandas is slow to import

    if directory.is_file():
        raise InputError(t"{directory} is a file. Name a folder with `out`")
    if not is_run_directory(directory):
        for name in RESULT_FILES:
            if (directory / name).exists():
                raise InputError(t"{directory / name} would be overwritten. Choose another `out`")
