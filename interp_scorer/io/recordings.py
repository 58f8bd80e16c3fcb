"""Finding the responses in a directory of recordings."""

import filecmp
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from interp_scorer.data.items import Item, ItemSheet
from interp_scorer.data.notes import Note, NoteCode
from interp_scorer.data.responses import Recording, Response
from interp_scorer.data.session import Candidate
from interp_scorer.io.recording_files import list_files, select_lone_files
from interp_scorer.io.recording_names import NameMatch, RecordingFile, RecordingNameParser
from interp_scorer.io.roster_lookup import RosterIndex
from interp_scorer.io.whole_recordings import resolve_whole_recordings


class FileMatch(NamedTuple):
    """What one file's name says. `reason` is empty unless it matches no response."""

    name: str
    candidate: str = ""
    items: tuple[Item, ...] = ()
    is_whole_exam: bool = False
    reason: str = ""


def match_files(
    directory: Path, items: ItemSheet, pattern: str | None = None, roster: Sequence[Candidate] = ()
) -> list[FileMatch]:
    """Return the match of each recording under `directory`, by name, without decoding any."""
    responses, unmatched = find_responses(directory, items, pattern, roster)
    matches = {
        recording.name: FileMatch(recording.name, reason=reason)
        for recording, reason in unmatched.items()
    }
    for response in responses:
        recording = _get_recording(response)
        earlier_items = matches.get(recording.name, FileMatch("")).items
        matches[recording.name] = FileMatch(
            recording.name,
            response.candidate,
            (*earlier_items, response.item),
            is_whole_exam=recording != Recording(recording.path, recording.name),
        )
    return [matches[name] for name in sorted(matches)]


def find_responses(
    directory: Path, items: ItemSheet, pattern: str | None = None, roster: Sequence[Candidate] = ()
) -> tuple[list[Response], dict[Recording, str]]:
    """Return the responses under `directory`, and why each other recording matches none."""
    roster_index = RosterIndex(roster)
    parser = RecordingNameParser(items, pattern, roster_index)
    files, other_files = list_files(directory, parser)
    resolved = resolve_whole_recordings(files, items, pattern, roster_index)
    if lone_files := list(select_lone_files(other_files, resolved, roster_index.forms)):
        with_lone = resolve_whole_recordings([*files, *lone_files], items, pattern, roster_index)
        resolved += [file for file in with_lone[len(files) :] if file.matches]
    return build_responses(resolved, parser)


def build_responses(
    files: Sequence[RecordingFile], parser: RecordingNameParser
) -> tuple[list[Response], dict[Recording, str]]:
    """Return the responses in `files`, and why each other file has none."""
    clip_keys = {
        (matches[0].candidate, matches[0].item) for _, matches in files if len(matches) == 1
    }
    responses: list[Response] = []
    unmatched: dict[Recording, str] = {}
    for recording, matches in files:
        if not matches:
            unmatched[recording] = Note(NoteCode.UNKNOWN_NAME)
        elif len(matches) > 1:
            options = Note(NoteCode.ONE_OF, *sorted(match.describe() for match in matches))
            unmatched[recording] = Note(NoteCode.AMBIGUOUS_NAME, options)
        elif (match := matches[0]).item:
            responses.append(Response(match.candidate, match.item, recording))
        else:
            responses += _split_recording(recording, match, parser, clip_keys)
    responses = _drop_copies(responses)
    # A clip in another directory than the candidate's whole recording is a retake.
    collisions = {
        response
        for needs_cut in (False, True)
        for response in _find_id_collisions(
            [other for other in responses if _get_recording(other).needs_cut == needs_cut]
        )
    }
    for response in responses:
        if response in collisions:
            recording = _get_recording(response)
            unmatched[Recording(recording.path, recording.name)] = Note(
                NoteCode.CANDIDATE_IN_SEVERAL_DIRECTORIES, response.candidate
            )
    return [response for response in responses if response not in collisions], unmatched


def _split_recording(
    recording: Recording,
    match: NameMatch,
    parser: RecordingNameParser,
    clip_keys: set[tuple[str, Item | None]],
) -> Iterator[Response]:
    """Where other items have times, one that has none and has its own clip is not searched for."""
    layout = parser.layouts[match.form]
    for index, item in enumerate(layout.items):
        answer = recording.select_answer(layout, index)
        has_clip = match.form in parser.timed_forms and (match.candidate, item) in clip_keys
        if not (answer.needs_cut and has_clip):
            yield Response(match.candidate, item, answer)


def _drop_copies(responses: list[Response]) -> list[Response]:
    """Drop a response if an earlier directory has an identical file for its candidate and item."""
    original_paths: dict[tuple[str, Item], list[Path]] = defaultdict(list)
    originals = []
    for response in responses:
        path = _get_recording(response).path
        earlier_paths = original_paths[response.candidate, response.item]
        if not _is_copy(path, earlier_paths):
            earlier_paths.append(path)
            originals.append(response)
    return originals


def _is_copy(path: Path, earlier_paths: list[Path]) -> bool:
    with suppress(OSError):
        return any(
            path.stat().st_size > 0 and filecmp.cmp(path, earlier_path, shallow=False)
            for earlier_path in earlier_paths
            if earlier_path.parent != path.parent
        )
    return False


def _find_id_collisions(responses: list[Response]) -> set[Response]:
    """Return the responses whose candidate ID may denote different people in different directories.

    Seat numbers recur from room to room, and two people's scores must not be added into one total.
    A directory counts as a room if at least half of its candidate and item pairs also occur in
    another.
    """
    directories_by_pair: dict[tuple[str, Item], set[Path]] = defaultdict(set)
    directories_by_candidate: dict[str, set[Path]] = defaultdict(set)
    for response in responses:
        directory = _get_recording(response).path.parent
        directories_by_pair[response.candidate, response.item].add(directory)
        directories_by_candidate[response.candidate].add(directory)
    pair_counts: Counter[Path] = Counter()
    collision_counts: Counter[Path] = Counter()
    for directories in directories_by_pair.values():
        pair_counts.update(directories)
        if len(directories) > 1:
            collision_counts.update(directories)
    rooms = {path for path, count in collision_counts.items() if 2 * count >= pair_counts[path]}
    return {
        response
        for response in responses
        if len(directories_by_pair[response.candidate, response.item]) > 1
        or len(directories_by_candidate[response.candidate] & rooms) > 1
    }


def _get_recording(response: Response) -> Recording:
    assert response.recording  # every response in this module was found as a file
    return response.recording
