"""Score an exam session into a run store, skipping every response that already has a score."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from interp_scorer.data.flags import Flag
from interp_scorer.data.session import ExamSession
from interp_scorer.data.transcription import Transcription
from interp_scorer.execution.base import Executor, ScoringTask
from interp_scorer.execution.config import ScoringConfig
from interp_scorer.execution.options import make_paths_relative
from interp_scorer.execution.planning import ChecksumCache, RunPlan, plan_corrections, plan_run
from interp_scorer.execution.renames import (
    RecordPair,
    find_outdated_rating_keys,
    find_renamed_records,
)
from interp_scorer.execution.run_models import copy_model_into_run, get_copy_directory
from interp_scorer.extras import require_extras
from interp_scorer.messages import Message
from interp_scorer.parallel import ProgressCallback
from interp_scorer.storage.cut_log import CutLog
from interp_scorer.storage.migrations.format_1 import adopt_format_1_scores
from interp_scorer.storage.records import ResponseRecord, RunOptions
from interp_scorer.storage.store import RunStore
from interp_scorer.text.key_points import ensure_key_points

logger = logging.getLogger(__name__)


def create_executor(worker_count: int | None, device: str | None, cluster: str | None) -> Executor:
    """Return an executor for the Dask scheduler at `cluster`, or else for this machine."""
    # Both modules are slow to import, and a finished run needs neither.
    if not cluster:
        from interp_scorer.execution.local import LocalExecutor

        return LocalExecutor(worker_count, device)
    require_extras("cluster", purpose=Message(t"Scoring on a cluster"))
    from interp_scorer.execution.cluster import ClusterExecutor

    return ClusterExecutor(cluster, device)


def score_session(
    store: RunStore,
    session: ExamSession,
    *,
    stored_records: Sequence[ResponseRecord],
    stored_plan_number: int,
    input_path: Path,
    options: RunOptions,
    config: ScoringConfig,
    checksums: ChecksumCache,
    executor_factory: Callable[[], Executor],
    on_progress: ProgressCallback,
) -> None:
    """Store the plan for `session`, then each new score as it finishes.

    `executor_factory` is called only if there is something to score. `stored_records` are those of
    plan `stored_plan_number`, and `PlanChangedError` is raised if it is no longer the current one.
    """
    plan = plan_run(session, checksums, config.signature)
    moved_records = [
        *adopt_format_1_scores(store, session, plan.records, config.signature),
        *find_renamed_records(stored_records, plan.records),
    ]
    tasks = _find_pending_tasks(store, plan)
    new_count = sum(task.corrected_transcript is None for task in tasks)
    if new_count < len(plan.tasks):
        logger.info(Message(t"Keeping {len(plan.tasks) - new_count} mark(s) from an earlier run"))

    start_executor = partial(_start_executor, executor_factory, store, config)
    with ExitStack() as stack:
        # The models are loaded first, so that a failure leaves the run as it was.
        executor = stack.enter_context(start_executor(tasks)) if tasks else None
        _store_model(store, config)
        if moved_records:
            _move_examiner_changes(store, moved_records, stored_records, plan.records)
        store.replace_plan(
            input_path=input_path.resolve(),
            options=make_paths_relative(options, input_path),
            signature=config.signature,
            training_hashes=config.training_hashes,
            items=map(ensure_key_points, session.items),
            roster=session.candidates.values(),
            records=plan.records,
            expected_plan_number=stored_plan_number,
        )
        store.add_scores(plan.unscorable)

        # Meanwhile the review app may have saved a correction, which adds a task.
        tasks = _find_pending_tasks(store, plan)
        on_progress(0, len(tasks))
        if not tasks:
            return
        executor = executor or stack.enter_context(start_executor(tasks))
        ready_tasks = (
            replace(task, transcription=_find_reusable_transcription(store, task, config))
            for task in tasks
        )
        for count, scored_response in enumerate(executor.run_tasks(ready_tasks), 1):
            store.add_scores([scored_response])
            on_progress(count, len(tasks))


def _move_examiner_changes(
    store: RunStore,
    pairs: Sequence[RecordPair],
    old_records: Sequence[ResponseRecord],
    new_records: Sequence[ResponseRecord],
) -> None:
    log = store.review_log
    log.move_ratings(find_outdated_rating_keys(log.get_ratings(), pairs, old_records, new_records))
    log.move_changes(pairs)
    CutLog(store.database).rename_moves(pairs)


def _store_model(store: RunStore, config: ScoringConfig) -> None:
    source, checksum = config.model_directory, config.signature.model_checksum
    copy_model_into_run(source, checksum, store.directory)
    if source and source != get_copy_directory(store.directory, checksum):
        store.set_model_source(source)


def _find_pending_tasks(store: RunStore, plan: RunPlan) -> list[ScoringTask]:
    scored = store.get_scored_fingerprints()
    tasks = (*plan.tasks, *plan_corrections(plan.tasks, store.review_log.get_corrections()))
    pending = [task for task in tasks if task.record.fingerprint not in scored]
    # In this order, the spans of one file share one pass of the decoder.
    return sorted(pending, key=lambda task: (task.record.file, task.record.start or 0))


def _find_reusable_transcription(
    store: RunStore, task: ScoringTask, config: ScoringConfig
) -> Transcription | None:
    """One made for another item will do if its words are not scored, or the audio is gone."""
    allow_other_item = (
        not task.response.needs_recognition
        or task.corrected_transcript is not None
        or Flag.FILE_GONE in task.record.flags
    )
    return store.get_transcription(task.record, config.signature, allow_other_item=allow_other_item)


@contextmanager
def _start_executor(
    executor_factory: Callable[[], Executor],
    store: RunStore,
    config: ScoringConfig,
    tasks: Sequence[ScoringTask],
) -> Iterator[Executor]:
    """Yield an executor with the models that `tasks` need, and close it afterwards."""
    needs_recognizer = any(
        task.response.recording and not _find_reusable_transcription(store, task, config)
        for task in tasks
    )
    with closing(executor_factory()) as executor:
        executor.load_models(config, len(tasks), needs_recognizer)
        yield executor
