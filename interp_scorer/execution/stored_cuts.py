"""Give a session's responses the cuts that its run has stored, and examiners' moves of them."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from interp_scorer.data.cuts import NO_ANSWER_DOUBTS, Cut, CutDoubt, are_overlapping
from interp_scorer.data.items import TimeSpan
from interp_scorer.data.responses import Recording, Response
from interp_scorer.data.scores import MachineScore
from interp_scorer.data.session import ExamSession
from interp_scorer.execution.planning import ChecksumCache
from interp_scorer.storage.cut_log import CutLog, CutMove, FoundCuts, ItemIdentity
from interp_scorer.storage.reader import RunReader


def apply_stored_cuts(
    reader: RunReader,
    session: ExamSession,
    checksums: ChecksumCache,
    failures: Mapping[Path, MachineScore] | None = None,
) -> ExamSession:
    """Return `session` with the stored spans. A recording that has none still `needs_cut`.

    `failures` has the result for each file that could not be searched.
    """
    log = CutLog(reader.database)
    moves_by_checksum = defaultdict(list)
    for move in log.get_moves():
        moves_by_checksum[move.checksum].append(move)
    groups = group_by_file(session.responses, checksums, moves_by_checksum)
    if not groups:
        return session
    found_by_checksum = log.get_found_cuts()
    owners = defaultdict(set)
    for group in groups:
        owners[checksums.get_checksum(group[0])].add(group[0].candidate)

    replacements: dict[int, Response] = {}  # by the identity of the original
    for group in groups:
        checksum, path = checksums.get_checksum(group[0]), get_recording(group[0]).path
        other_ids = owners[checksum] - {group[0].candidate}
        moves = [
            move for move in moves_by_checksum[checksum] if move.key.candidate not in other_ids
        ]
        searches = found_by_checksum.get(checksum, [])
        cuts = select_found_cuts(
            group, searches, allow_other_layout=path in checksums.deleted_files
        )
        recordings = _cut_recordings(group, cuts, moves, searches, (failures or {}).get(path))
        for response, recording in zip(group, recordings, strict=True):
            replacements[id(response)] = replace(response, recording=recording)
    responses = [replacements.get(id(response), response) for response in session.responses]
    return replace(session, responses=_drop_replaced_answers(responses))


def group_by_file(
    responses: Sequence[Response], checksums: ChecksumCache, moved_checksums: Collection[str] = ()
) -> list[list[Response]]:
    """Group a candidate's responses by file, if it has an answer to find or a moved cut."""
    if not moved_checksums and not any(map(_needs_cut, responses)):
        return []
    groups = defaultdict(list)
    for response in responses:
        if recording := response.recording:
            groups[response.candidate, recording.path, recording.channel].append(response)
    return [
        group
        for group in groups.values()
        if any(map(_needs_cut, group)) or checksums.get_checksum(group[0]) in moved_checksums
    ]


def select_found_cuts(
    group: Sequence[Response], searches: Sequence[FoundCuts], allow_other_layout: bool = False
) -> dict[int, Cut]:
    """Return the earliest stored cut for each index into the layout of `group`.

    Only a search with the same items in the same order counts, unless `allow_other_layout`.
    """
    recording = next((get_recording(response) for response in group if _needs_cut(response)), None)
    if not recording or not recording.layout:
        return {}
    items = list(map(ItemIdentity.from_item, recording.layout.items))
    cuts: dict[int, Cut] = {}
    other_cuts: dict[int, Cut] = {}
    for search in searches:
        if search.channel != recording.channel and not allow_other_layout:
            continue
        indices = [_find_item(item, items, search.items) for item in search.items]
        is_same = indices == list(range(len(items))) and search.channel == recording.channel
        for index, cut in zip(indices, search.cuts, strict=True):
            if cut and index is not None:
                if is_same:
                    cuts.setdefault(index, cut)
                else:
                    other_cuts[index] = cut
    return other_cuts | cuts if allow_other_layout else cuts


def get_recording(response: Response) -> Recording:
    assert response.recording  # `group_by_file` leaves out the others
    return response.recording


def _needs_cut(response: Response) -> bool:
    return bool(response.recording and response.recording.needs_cut)


def _find_item(
    stored_item: ItemIdentity, items: Sequence[ItemIdentity], stored_items: Sequence[ItemIdentity]
) -> int | None:
    """Return the index of `stored_item` in `items`: by its source, or else by its ID.

    The ID does not count if it has passed to another of `stored_items`.
    """
    source_hashes = [item.source_hash for item in items]
    if source_hashes.count(stored_item.source_hash) == 1:
        return source_hashes.index(stored_item.source_hash)
    other_hashes = {item.source_hash for item in stored_items} - {stored_item.source_hash}
    for index, item in enumerate(items):
        has_same_id = (item.form, item.item_id) == (stored_item.form, stored_item.item_id)
        if has_same_id and item.source_hash not in other_hashes:
            return index
    return None


def _cut_recordings(
    group: Sequence[Response],
    cuts: Mapping[int, Cut],
    moves: Sequence[CutMove],
    searches: Sequence[FoundCuts],
    failure: MachineScore | None,
) -> Iterator[Recording]:
    """Yield the recording of each of `group`, with its span and doubts."""
    originals = list(map(get_recording, group))
    recordings = [_apply_cut(recording, cuts, failure) for recording in originals]
    moved_indices = set()
    items = [ItemIdentity.from_item(response.item) for response in group] if moves else []
    for move in moves:
        stored_items = next((search.items for search in searches if move.item in search.items), ())
        if (index := _find_item(move.item, items, stored_items)) is None:
            continue
        # Times in the input win over a move from other times.
        if originals[index].needs_cut or _get_span(recordings[index]) == move.earlier_span:
            start, end = move.span
            recordings[index] = replace(
                recordings[index], start=start, end=end, cut_doubts=(), cut_failure=None
            )
            moved_indices.add(index)
    given_indices = {index for index, original in enumerate(originals) if not original.needs_cut}
    overlapping_indices = {
        index
        for pair in itertools.combinations(range(len(group)), 2)
        if group[pair[0]].item != group[pair[1]].item
        and (moved_indices.intersection(pair) or not given_indices.issuperset(pair))
        and _share_speech([recordings[i] for i in pair], not moved_indices.isdisjoint(pair))
        for index in pair
    }
    for index, recording in enumerate(recordings):
        if index in overlapping_indices and CutDoubt.OVERLAP not in recording.cut_doubts:
            recording = replace(recording, cut_doubts=(*recording.cut_doubts, CutDoubt.OVERLAP))
        yield recording


def _share_speech(pair: Sequence[Recording], is_either_moved: bool) -> bool:
    """The span of a skipped answer is queued anyway, so it casts no doubt on another found one."""
    is_skipped = any(NO_ANSWER_DOUBTS & {*recording.cut_doubts} for recording in pair)
    if any(recording.needs_cut for recording in pair) or (is_skipped and not is_either_moved):
        return False
    return are_overlapping(*map(_get_span, pair))


def _apply_cut(
    recording: Recording, cuts: Mapping[int, Cut], failure: MachineScore | None
) -> Recording:
    if recording.answer_index is None:
        return recording
    if cut := cuts.get(recording.answer_index):
        doubts = (cut.doubt,) if cut.doubt else ()
        return replace(recording, start=cut.start, end=cut.end, cut_doubts=doubts)
    return replace(recording, cut_failure=failure)


def _get_span(recording: Recording) -> TimeSpan:
    return recording.start, recording.end


def _drop_replaced_answers(responses: Sequence[Response]) -> list[Response]:
    """Drop an answer that a whole recording lacks, if the candidate has a clip for that item."""
    clip_keys = {
        (response.candidate, response.item)
        for response in responses
        if response.recording and not response.recording.layout
    }
    return [
        response
        for response in responses
        if not response.recording
        or not response.recording.layout
        or not (
            NO_ANSWER_DOUBTS & {*response.recording.cut_doubts} or response.recording.cut_failure
        )
        or (response.candidate, response.item) not in clip_keys
    ]
