"""The preview of how the recordings' names are matched, and the pattern and channel."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from flask import g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from interp_scorer.data.items import ItemSheet, normalize_id
from interp_scorer.data.session import Candidate
from interp_scorer.errors import InputError
from interp_scorer.io.input_warnings import collect_warnings
from interp_scorer.io.item_sheet import read_item_sheet
from interp_scorer.io.pattern_proposals import propose_patterns
from interp_scorer.io.recording_names import RecordingNameParser
from interp_scorer.io.recordings import match_files
from interp_scorer.io.roster import match_roster_forms, read_roster
from interp_scorer.io.roster_lookup import RosterIndex
from interp_scorer.office.pages import create_exam_blueprint, render_page
from interp_scorer.office.placeholders import parse_pattern, translate_placeholders
from interp_scorer.webapp.session import get_language

blueprint = create_exam_blueprint("matching")

MAX_LISTED_FILES = 100
MAX_PROPOSALS = 3
MAX_CHANNEL = 16


@blueprint.get("/matching")
def show_matching(problems: Sequence[str] = ()) -> str:
    options = g.exam.get_options()
    pattern = translate_placeholders(options.get("pattern") or "", get_language(request))
    return render_page(
        "matching.html",
        problems,
        pattern=request.form.get("pattern", pattern),
        channel=request.form.get("channel", options.get("channel"), type=int),
    )


@blueprint.post("/matching")
def save_matching() -> ResponseReturnValue:
    pattern = parse_pattern(request.form.get("proposal", request.form.get("pattern", "")))
    channel = request.form.get("channel", 0, type=int)
    try:
        with g.exam.lock, collect_warnings():
            options = {
                "pattern": pattern,
                "channel": min(channel, MAX_CHANNEL) if channel > 0 else None,
            }
            if any(g.exam.get_options().get(name) != value for name, value in options.items()):
                if pattern:
                    RecordingNameParser(_read_items(), pattern, RosterIndex())  # validates it
                g.office.begin_edit(g.exam)
                g.exam.update_options(**options)
    except InputError as error:
        return show_matching(error.problems), 400
    return redirect(
        url_for("rules.show_rules" if "next" in request.form else ".show_matching"), 303
    )


@blueprint.get("/matching/preview")
def show_preview() -> str:
    """The page loads this afterwards, as it lists every file."""
    try:
        if not (path := g.exam.get_recordings_path()):
            raise InputError(t"First choose the folder in `responses`")
        if path.is_file():
            raise InputError(t"The responses are listed in {path}, so no file name is matched")
        with collect_warnings():
            items = _read_items()
            return _render_preview(path, items, _read_candidates(items))
    except InputError as error:
        return render_page("problems.html", error.problems)


def _render_preview(directory: Path, items: ItemSheet, roster: Sequence[Candidate]) -> str:
    pattern = g.exam.get_options().get("pattern")
    matches = match_files(directory, items, pattern, roster)
    matched = [match for match in matches if not match.reason]
    unmatched = [match for match in matches if match.reason]
    proposals = propose_patterns([match.name for match in matches], items, roster)[:MAX_PROPOSALS]
    candidate_ids = {normalize_id(match.candidate): match.candidate for match in matched}
    names = {normalize_id(candidate.id): candidate.name for candidate in roster}
    return render_page(
        "matching_preview.html",
        matched=matched,
        unmatched=unmatched,
        candidate_count=len({match.candidate for match in matched}),
        whole_exam_count=sum(match.is_whole_exam for match in matched),
        proposals=[] if proposals and proposals[0].pattern == pattern else proposals,
        pattern=pattern,
        format_pattern=partial(translate_placeholders, language=get_language(request)),
        needs_pattern=not (matched and candidate_ids.keys() <= names.keys())
        or any(_may_name_candidate(match.name, roster) for match in unmatched),
        get_name=lambda candidate_id: names.get(normalize_id(candidate_id), ""),
        unlisted_ids=[text for key, text in candidate_ids.items() if roster and key not in names],
        unrecorded_ids=[
            candidate.id
            for candidate in roster
            if not candidate.absent and normalize_id(candidate.id) not in candidate_ids
        ],
        max_listed_files=MAX_LISTED_FILES,
    )


def _may_name_candidate(file_name: str, roster: Sequence[Candidate]) -> bool:
    """Return whether `file_name` has a digit, or the ID or name of a candidate in `roster`."""
    stem = file_name.rpartition(".")[0].casefold()
    texts = (text for candidate in roster for text in (candidate.id, candidate.name) if text)
    return any(map(str.isdecimal, stem)) or any(text.casefold() in stem for text in texts)


def _read_items() -> ItemSheet:
    if not (path := g.exam.get_table_path("items")):
        raise InputError(t"First enter the items in `items`")
    return read_item_sheet(path)


def _read_candidates(items: ItemSheet) -> list[Candidate]:
    path = g.exam.get_table_path("roster")
    return match_roster_forms(read_roster(path), {item.form for item in items}) if path else []
