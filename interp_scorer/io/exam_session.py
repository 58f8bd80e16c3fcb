"""Reading an exam session: its item sheet, its roster, and its recordings or responses table."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

from interp_scorer.data.items import (
    Item,
    ItemSheet,
    describe_similar_ids,
    find_similar_ids,
    normalize_id,
)
from interp_scorer.data.responses import Recording, Response
from interp_scorer.data.session import Candidate, ExamSession
from interp_scorer.errors import ErrorCollector, InputError, format_truncated_list
from interp_scorer.io.input_warnings import report_warning
from interp_scorer.io.item_sheet import read_item_sheet
from interp_scorer.io.recording_names import AUDIO_SUFFIXES
from interp_scorer.io.recordings import find_responses
from interp_scorer.io.responses import read_responses
from interp_scorer.io.roster import match_roster_forms, read_roster
from interp_scorer.messages import Message, join_messages

TABLE_SUFFIXES = (".csv", ".xlsx", ".tsv")
OTHER_TABLE_SUFFIXES = (".xls", ".xlsm", ".ods")  # searched only if none of the above is found
WHOLE_EXAM_ADVICE = Message(
    t"If each file holds a candidate's whole exam, name it like 007.wav, or give a `pattern` such "
    t"as {{candidate}}"
)


def read_exam_session(
    path: Path,
    item_sheet: Path | None = None,
    pattern: str | None = None,
    roster_file: Path | None = None,
    channel: int | None = None,
    stored_roster: Sequence[Candidate] = (),
) -> ExamSession:
    """Read the session at `path`, which is a directory of recordings or a responses table.

    `item_sheet` and `roster_file` default to the tables named items and roster in the directory of
    `path`, or in its parent. If there is no roster file, `stored_roster` is used. `channel` applies
    to each recording that specifies none. One `InputError` lists the problems of all the tables.
    """
    if not path.exists():
        raise InputError(t"{path}: no such folder or table")
    if path.is_file() and path.suffix.lower() in AUDIO_SUFFIXES:
        raise InputError(t"{path} is a recording. Name the folder that holds it")
    if channel is not None and channel < 1:
        raise InputError(t"`channel` must be 1 (left), 2 (right) or higher, got {channel}")
    directory = path if path.is_dir() else path.parent

    items: ItemSheet | None = None
    roster: list[Candidate] = []
    responses: list[Response] = []
    collector = ErrorCollector()
    with collector.collect_errors():
        items = read_item_sheet(item_sheet or find_item_sheet(directory))
    with collector.collect_errors():
        roster_file = roster_file or find_table(directory, "roster")
        candidates = read_roster(roster_file) if roster_file else stored_roster
        roster = match_roster_forms(candidates, {item.form for item in items or ()})
    roster_forms = {normalize_id(candidate.id): candidate.form for candidate in roster}
    if not path.is_dir():
        with collector.collect_errors():
            responses = read_responses(path, items, roster_forms)
    collector.raise_errors()
    assert items is not None

    unmatched: dict[Recording, str] = {}
    if path.is_dir():
        responses, unmatched = find_responses(path, items, pattern, roster)
    if not responses:
        item_ids = list(dict.fromkeys(item.id for item in items))
        example = pattern or f"007_{item_ids[0]}.wav"
        raise InputError(
            t"{path}: no recording named like {example}. "
            t"The items are {format_truncated_list(item_ids)}",
            *([WHOLE_EXAM_ADVICE] if len(item_ids) > 1 and not pattern else []),
            *(t"{recording.name}: {reason}" for recording, reason in unmatched.items()),
        )
    _check_similar_ids(responses, roster)
    responses = [_apply_default_channel(response, channel) for response in responses]
    return ExamSession(items, responses, unmatched, roster)


def find_item_sheet(directory: Path) -> Path:
    """Return the path of the table named items in `directory`, or else in its parent."""
    if path := find_table(directory, "items"):
        return path
    raise InputError(
        t"No items.csv or items.xlsx in {directory} or its parent. Name one with `items`"
    )


def find_table(directory: Path, stem: str) -> Path | None:
    """Search `directory` and then its parent. `stem` is also the name of the API parameter."""
    for suffixes, search_directory in product(
        (TABLE_SUFFIXES, OTHER_TABLE_SUFFIXES), (directory, directory.resolve().parent)
    ):
        file_names = [stem + suffix for suffix in suffixes]
        paths = sorted(
            path for path in search_directory.glob("*") if path.name.lower() in file_names
        )
        if len(paths) > 1:
            names = join_messages(Message(t" and "), (path.name for path in paths))
            raise InputError(
                t"{search_directory} holds both {names}. Name the right one with `{stem}`"
            )
        if paths:
            return paths[0]
    return None


def _check_similar_ids(responses: Sequence[Response], roster: Sequence[Candidate]) -> None:
    """Raise `InputError` if one candidate's responses seem to be split between 007 and 7.

    They are different candidates if the roster lists each spelling, or if they answer the same
    item or sit different forms.
    """
    answered_items: dict[str, set[Item]] = defaultdict(set)
    for response in responses:
        answered_items[response.candidate].add(response.item)
    roster_ids = {candidate.id for candidate in roster}
    problems = []
    for ids in find_similar_ids(answered_items):
        if roster_ids.issuperset(ids):
            continue
        item_sets = [answered_items[candidate_id] for candidate_id in ids]
        form_sets = [{item.form for item in items} for items in item_sets]
        if set.intersection(*item_sets) or not set.intersection(*form_sets):
            report_warning(describe_similar_ids(ids))
        else:
            problems.append(t"{describe_similar_ids(ids)}. If not, list each in the roster")
    if problems:
        raise InputError(*problems)


def _apply_default_channel(response: Response, channel: int | None) -> Response:
    if not channel or not response.recording or response.recording.channel:
        return response
    return replace(response, recording=replace(response.recording, channel=channel))
