"""Search each whole-exam recording that has no stored cuts, on all cores."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from interp_scorer.data.cuts import NO_ANSWER_DOUBTS, Cut, CutDoubt, ExamLayout, are_overlapping
from interp_scorer.data.flags import Flag
from interp_scorer.data.items import FULL_SPAN
from interp_scorer.data.notes import Note, NoteCode
from interp_scorer.data.scores import MachineScore
from interp_scorer.data.session import ExamSession
from interp_scorer.errors import ModelError, RecordingError
from interp_scorer.execution.planning import ChecksumCache
from interp_scorer.execution.stored_cuts import apply_stored_cuts
from interp_scorer.messages import Message, get_error_message
from interp_scorer.parallel import ProgressCallback, count_available_cores, map_unordered
from interp_scorer.storage.cut_log import CutLog, FoundCuts, ItemIdentity
from interp_scorer.storage.store import RunStore

if TYPE_CHECKING:
    from interp_scorer.asr.answer_finding.base import AnswerFinder

logger = logging.getLogger(__name__)


class SearchTask(NamedTuple):
    path: Path
    checksum: str
    channel: int | None
    layout: ExamLayout


def create_answer_finder(device: str | None) -> AnswerFinder:
    from interp_scorer.asr.answer_finding.finder import load_answer_finder  # slow to import

    return load_answer_finder(device)


def find_missing_cuts(
    store: RunStore,
    session: ExamSession,
    checksums: ChecksumCache,
    *,
    finder_factory: Callable[[], AnswerFinder],
    worker_count: int | None,
    on_progress: ProgressCallback,
) -> dict[Path, MachineScore]:
    """Store each recording's cuts as its search finishes, and return the failures by file.

    `finder_factory` is called only if there is a file to search.
    """
    if not (tasks := _list_tasks(apply_stored_cuts(store, session, checksums), checksums)):
        return {}
    logger.info(Message(t"Finding the answers in {len(tasks)} recording(s)"))
    worker_count = min(worker_count or count_available_cores(), len(tasks))
    search = partial(_run_search, finder_factory())
    failures = {}
    on_progress(0, len(tasks))
    for count, (task, result) in enumerate(map_unordered(search, tasks, worker_count), 1):
        if isinstance(result, FoundCuts):
            CutLog(store.database).add_found_cuts(result)
        else:
            failures[task.path] = result
        on_progress(count, len(tasks))
    return failures


def _list_tasks(session: ExamSession, checksums: ChecksumCache) -> list[SearchTask]:
    tasks = {}
    for response in session.responses:
        if (recording := response.recording) and recording.layout and recording.needs_cut:
            checksum = checksums.get_checksum(response)
            task = SearchTask(recording.path, checksum, recording.channel, recording.layout)
            tasks[response.candidate, response.item.form, task.path, task.channel] = task
    return list(tasks.values())


def _run_search(finder: AnswerFinder, task: SearchTask) -> FoundCuts | MachineScore:
    """Return a score with no mark if the search fails, so that the run can continue."""
    try:
        cuts = _find_answers(finder, task)
    except ModelError:
        raise
    except RecordingError as error:
        return MachineScore(flags=(Flag(error.flag),), note=get_error_message(error))
    except Exception as error:
        logger.debug("Could not search %s", task.path, exc_info=True)
        note = Note(NoteCode.INTERNAL_ERROR, type(error).__name__, get_error_message(error))
        return MachineScore(flags=(Flag.INTERNAL_ERROR,), note=note)
    if not task.checksum:  # the file was unreadable a moment ago, so its cuts would have no key
        return MachineScore(flags=(Flag.UNREADABLE,), note=Note(NoteCode.FILE_MISSING))
    return FoundCuts(
        task.checksum,
        task.channel,
        items=tuple(map(ItemIdentity.from_item, task.layout.items)),
        cuts=tuple(
            replace(cut, start=round(float(cut.start), 3), end=round(float(cut.end), 3))
            if span == FULL_SPAN
            else None
            for cut, span in zip(cuts, task.layout.given_spans, strict=True)
        ),
    )


def _find_answers(finder: AnswerFinder, task: SearchTask) -> list[Cut]:
    """An examiner-only item, such as a mark for manner, may have no speech in the recording.

    The search is repeated without it if it is absent and the order is in doubt, or if it has speech
    while another item has none.
    """
    items = task.layout.items

    def find_cuts(indices: Sequence[int]) -> dict[int, Cut]:
        given_spans = {
            items[index]: span
            for index in indices
            if (span := task.layout.given_spans[index]) != FULL_SPAN
        }
        selected_items = [items[index] for index in indices]
        selected_cuts = finder.find_answers(task.path, selected_items, task.channel, given_spans)
        return dict(zip(indices, selected_cuts, strict=True))

    cuts = find_cuts(range(len(items)))
    missing = {index for index, cut in cuts.items() if cut.doubt in NO_ANSWER_DOUBTS}
    optional = {index for index, item in enumerate(items) if item.is_examiner_only}
    indices = [index for index in cuts if index not in missing & optional]
    if len(indices) < len(items) and any(cuts[index].doubt == CutDoubt.ITEM for index in indices):
        cuts |= find_cuts(indices)
    if optional - missing and missing - optional:
        other_cuts = find_cuts([index for index in cuts if index not in optional])
        for index in _find_conflicts(cuts, other_cuts):
            cuts[index] = replace(cuts[index], doubt=CutDoubt.ITEM)
    return list(cuts.values())


def _find_conflicts(cuts: Mapping[int, Cut], other_cuts: Mapping[int, Cut]) -> set[int]:
    """Return both items wherever the two searches give one answer to different items."""
    return {
        conflicting_index
        for (index, cut), (other_index, other) in product(cuts.items(), other_cuts.items())
        if index != other_index
        and NO_ANSWER_DOUBTS.isdisjoint([cut.doubt, other.doubt])
        and are_overlapping((cut.start, cut.end), (other.start, other.end))
        for conflicting_index in (index, other_index)
    }
