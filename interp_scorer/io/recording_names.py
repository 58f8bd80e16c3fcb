"""Parsing a recording's path into a candidate ID, a form and an item."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from interp_scorer.data.cuts import ExamLayout
from interp_scorer.data.items import FULL_SPAN, Item, ItemSheet, normalize_id
from interp_scorer.data.notes import Note, NoteCode
from interp_scorer.data.responses import Recording
from interp_scorer.errors import InputError
from interp_scorer.io.roster_lookup import RosterIndex

AUDIO_SUFFIXES = frozenset(
    ".wav .mp3 .m4a .aac .flac .ogg .oga .opus .spx .webm .weba .wma .asf .amr .aif .aiff .au .caf "
    ".mp2 .mp4 .mov .mka .3gp .w64 .3gpp .3g2 .mkv .wmv .avi .flv .m4b .mpga .ape .wv .aifc .ac3 "
    ".awb .gsm .pcm .vox .silk .dss .ds2 .msv .dvf .act .qta .3ga .slk .m4r .m4v .mpg .mpeg "
    ".wave .bwf .rf64 .eac3 .adts".split()
)
_ID_SEPARATOR = re.compile(r"[_\- ]")
_PLACEHOLDER = re.compile(r"(\{(?:candidate|item|form|name)\}|\*)")
# Beside a wildcard, an ID is never a part of a run of ASCII letters and digits.
_ID_BOUNDARY = "(?:(?<![0-9a-z])|(?![0-9a-z]))"


class NameMatch(NamedTuple):
    """One interpretation of a recording's name."""

    candidate: str
    form: str
    item: Item | None = None  # None for a recording of the whole exam
    is_from_directory: bool = False  # the roster has the directory's name, but not the file's

    def describe(self) -> Note:
        if self.item:
            return Note(NoteCode.CANDIDATE_ITEM, self.candidate, self.item.name)
        return Note(NoteCode.CANDIDATE_FORM, self.candidate, self.form)


class RecordingFile(NamedTuple):
    recording: Recording
    matches: list[NameMatch]

    @property
    def is_whole_exam(self) -> bool:
        """Whether it has a match, and none of them names an item."""
        return bool(self.matches) and not any(match.item for match in self.matches)


class RecordingNameParser:
    """Matches names against the user's `pattern`, or the default layouts if there is none."""

    def __init__(self, items: ItemSheet, pattern: str | None, roster: RosterIndex) -> None:
        self._items, self._roster = items, roster
        # By form. A form with one item has a layout only if that item has a time span.
        self.layouts = _build_layouts(items)
        self.timed_forms = {item.form for item in items if items.get_span(item) != FULL_SPAN}
        self._regex = _compile_pattern(pattern, items, bool(self.layouts)) if pattern else None
        pattern_suffix = PurePosixPath(pattern or "").suffix.lower()
        self._expected_suffix = pattern_suffix if pattern_suffix in AUDIO_SUFFIXES else ".wav"

    def parse_name(self, name: str, root_name: str) -> list[NameMatch]:
        """Return the most likely matches: none if `name` is unknown, several if it is ambiguous.

        `name` is a POSIX path, relative to a directory whose base name is `root_name`.
        """
        stem = PurePosixPath(name).with_suffix("")
        if self._regex:
            matches = set(self._match_pattern(name, self._regex))
        else:
            matches = set(self._match_layouts(stem))
            if not matches or self._is_roster_id(stem, matches):
                matches = set(self._match_whole_exam(stem))
            elif stem.parent.name.isdecimal() and any(
                match.candidate == stem.name for match in matches
            ):  # a numbered directory may be a room as well as an item
                matches |= {NameMatch(stem.name, form) for form in self.timed_forms}
        directory_names = {part.casefold() for part in (root_name, *stem.parent.parts)}
        return self._select_by_form(list(matches), directory_names)

    def parse_name_loosely(self, name: str, root_name: str) -> list[NameMatch]:
        """Like `parse_name`, for a `name` with any suffix or none, such as `007_Q1.wav.part`."""
        stems = [PurePosixPath(name)]
        while (suffix := stems[0].suffix) and not suffix[1:].isdecimal():  # an ID may be 1.2
            stems.insert(0, stems[0].with_suffix(""))
            if stems[0].suffix.lower() not in AUDIO_SUFFIXES:
                break
        for stem in stems:
            if matches := self.parse_name(f"{stem}{self._expected_suffix}", root_name):
                return matches
        return []

    def _match_layouts(self, stem: PurePosixPath) -> Iterator[NameMatch]:
        """Match `<candidate>_<item>`, `<candidate>/<item>` and `<item>/<candidate>`."""
        name, parent = stem.name, stem.parent.name
        id_pairs = [
            (name[: separator.start()], name[separator.end() :])
            for separator in _ID_SEPARATOR.finditer(name)
        ]
        # `Q1/007_Q1.wav` belongs to candidate 007, not to a candidate named 007_Q1.
        if not any(normalize_id(item_id) == normalize_id(parent) for _, item_id in id_pairs):
            id_pairs.append((name, parent))
        id_pairs.append((parent, name))
        valid_pairs = [
            (candidate_id.strip(), item_id)
            for candidate_id, item_id in id_pairs
            if candidate_id.strip() and self._items.find_items(item_id)
        ]
        # In `001/1.wav`, the item is the part that is spelled exactly as in the item sheet.
        exact_pairs = [
            (candidate_id, item_id)
            for candidate_id, item_id in valid_pairs
            if self._items.find_items(item_id)[0].id == item_id
        ]
        for candidate_id, item_id in exact_pairs or valid_pairs:
            for item in self._items.find_items(item_id):
                yield NameMatch(candidate_id, item.form, item)

    def _is_roster_id(self, stem: PurePosixPath, matches: set[NameMatch]) -> bool:
        """Return whether the roster shows that `A-07` or `room1/007` is a candidate, not item 7."""
        if not self.layouts or stem.name not in self._roster:
            return False
        directory_name = stem.parent.name
        if not any(m.candidate == directory_name or m.candidate in self._roster for m in matches):
            return True
        return (
            not directory_name.isdecimal()
            and not self._roster.find_candidate_id(directory_name)
            and all(match.candidate == directory_name for match in matches)
            and not any(match.item and match.item.id == stem.name for match in matches)
        )

    def _match_whole_exam(self, stem: PurePosixPath) -> Iterator[NameMatch]:
        """Match `<candidate>`, or `<candidate>/<text without digits>` if the roster has the ID."""
        file_id, directory_id = self._roster.find_candidate_id(stem.name), None
        if not file_id and not any(map(str.isdecimal, stem.name)):
            directory_id = self._roster.find_candidate_id(stem.parent.name)
        for form in self.layouts:
            yield NameMatch(file_id or directory_id or stem.name, form, None, bool(directory_id))

    def _match_pattern(self, name: str, regex: re.Pattern[str]) -> Iterator[NameMatch]:
        if not (regex_match := regex.fullmatch(name)):
            return
        fields = regex_match.groupdict()
        candidate_id, named_form = fields["candidate"], fields.get("form", "")
        if "item" in fields:
            for item in self._items.find_items(fields["item"], named_form):
                yield NameMatch(candidate_id, item.form, item)
        else:
            candidate_id = self._roster.find_candidate_id(candidate_id) or candidate_id
            for form in self.layouts:
                if not named_form or normalize_id(form) in ("", normalize_id(named_form)):
                    yield NameMatch(candidate_id, form)

    def _select_by_form(
        self, matches: list[NameMatch], directory_names: set[str]
    ) -> list[NameMatch]:
        """Prefer the form that a directory is named after, and then the form on the roster."""
        directory_matches = [
            match
            for match in matches
            if match.form.casefold() in directory_names - {"", match.candidate.casefold()}
        ]
        matches = directory_matches or matches
        roster_matches = [
            match
            for match in matches
            if self._roster.forms.get(normalize_id(match.candidate)) in ("", match.form)
        ]
        return roster_matches or matches


def _build_layouts(items: ItemSheet) -> dict[str, ExamLayout]:
    items_by_form = defaultdict(list)
    for item in items:
        items_by_form[item.form].append(item)
    return {
        form: ExamLayout(tuple(form_items), tuple(map(items.get_span, form_items)))
        for form, form_items in items_by_form.items()
        if len(form_items) > 1 or items.get_span(form_items[0]) != FULL_SPAN
    }


def _compile_pattern(pattern: str, items: ItemSheet, is_item_optional: bool) -> re.Pattern[str]:
    """Translate a `pattern` such as `{item}-{candidate}-*` to a regex with named groups."""
    allowed_item_counts = (0, 1) if is_item_optional else (1,)
    if (
        pattern.count("{candidate}") != 1
        or pattern.count("{item}") not in allowed_item_counts
        or pattern.count("{form}") > 1
    ):
        raise InputError(
            t"`pattern` is '{pattern}', but needs {{candidate}} and {{item}} once each, as in "
            t"{{item}}-{{candidate}}. Leave out {{item}} only if each file holds several answers"
        )
    item_ids = dict.fromkeys(normalize_id(item.id) for item in items)
    any_item_id = "|".join(map(re.escape, sorted(item_ids, key=len, reverse=True)))
    id_start = _ID_BOUNDARY if re.search(r"(\*|\{name\})\{candidate\}", pattern) else ""
    id_end = _ID_BOUNDARY if re.search(r"\{candidate\}(\*|\{name\})", pattern) else ""
    if "{candidate}*" in pattern:  # so that the ID is not just the first character of a name
        id_end += r"(?:(?<=[0-9a-z])|(?![^\W_]))"
    if "*{candidate}" in pattern:
        id_start += r"(?:(?=[0-9a-z])|(?<![^\W_]))"
    placeholder_regexes = {
        "{candidate}": f"{id_start}(?P<candidate>[^/]+?){id_end}",
        "{name}": r"[^/\d]+",
        "{form}": "(?P<form>[^/]+?)",
        "{item}": f"(?P<item>0*(?:{any_item_id}))",
        "*": "[^/]*",
    }
    regex = "".join(
        placeholder_regexes.get(token, re.escape(token))
        for token in _PLACEHOLDER.split(pattern.replace("\\", "/"))
    )
    if PurePosixPath(pattern).suffix.lower() not in AUDIO_SUFFIXES | {".*"}:
        regex += r"\.\w+"
    return re.compile(f"(?:.*/)?{regex}", re.IGNORECASE)
