"""Telling a recording of a whole exam from a stray or misnamed clip, without decoding either."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from statistics import median

from interp_scorer.data.items import ItemSheet, normalize_id
from interp_scorer.io.recording_names import NameMatch, RecordingFile, RecordingNameParser
from interp_scorer.io.roster_lookup import RosterIndex

MIN_SIZE_RATIO = 1.8  # of a whole recording to the median clip, where clips are the norm

_SEPARATOR = re.compile(r"[_\- .()（）\u3000]+")


def resolve_whole_recordings(
    files: Sequence[RecordingFile], items: ItemSheet, pattern: str | None, roster: RosterIndex
) -> list[RecordingFile]:
    """Return `files`, without the match of each that only seems to hold a whole exam.

    A `pattern`, or times on the item sheet, state that files hold whole exams, so any is accepted.
    """
    if not any(file.is_whole_exam for file in files):
        return list(files)
    parser = RecordingNameParser(items, None, roster)
    if pattern:
        return list(files) if "{item}" in pattern else _match_retakes(files, parser)
    if parser.timed_forms:
        return list(files)
    whole_filter = _WholeRecordingFilter(files, items, roster)
    return [
        file._replace(matches=[])
        if file.is_whole_exam and not whole_filter.is_whole_recording(file)
        else file
        for file in files
    ]


def _match_retakes(
    files: Sequence[RecordingFile], default_parser: RecordingNameParser
) -> list[RecordingFile]:
    """Match a name such as `007_Q1.wav` as a clip if another file holds that candidate's exam."""
    clip_matches = [
        [match for match in default_parser.parse_name(file.recording.name, "") if match.item]
        for file in files
    ]
    exam_keys = {
        (match.candidate, match.form)
        for file, matches in zip(files, clip_matches, strict=True)
        for match in file.matches
        if not matches
    }
    return [
        file._replace(
            matches=[match for match in matches if (match.candidate, match.form) in exam_keys]
            or file.matches
        )
        for file, matches in zip(files, clip_matches, strict=True)
    ]


class _WholeRecordingFilter:
    """Decides whether a file that names no item holds a whole exam, from the other `files`."""

    def __init__(
        self, files: Sequence[RecordingFile], items: ItemSheet, roster: RosterIndex
    ) -> None:
        self._roster = roster
        self._form_sizes = Counter(item.form for item in items)
        self._item_shapes = {
            _get_shape(item.id) for item in items if not normalize_id(item.id).isdecimal()
        }
        self._clip_paths: dict[str, list[Path]] = defaultdict(list)  # by normalized candidate ID
        self._clip_id_masks: set[str] = set()
        for recording, matches in files:
            for match in matches:
                if match.item:
                    self._clip_paths[normalize_id(match.candidate)].append(recording.path)
                    self._clip_id_masks.add(_mask_digits(match.candidate))

        whole_files = [file for file in files if file.is_whole_exam]
        self._stems = {normalize_id(file.recording.path.stem) for file in whole_files}
        splits = [pair for stem in self._stems for pair in _split_stem(stem)]
        self._prefix_counts = Counter(prefix for prefix, _ in splits)
        self._suffix_counts = Counter(suffix for _, suffix in splits)
        self._directory_counts = Counter(file.recording.path.parent for file in whole_files)
        ids = {
            normalize_id(file.matches[0].candidate)
            for file in whole_files
            if not self._is_named_like_clip(file.recording.path, file.matches[0])
        }
        self._are_ids_expected = 2 * sum(map(self._is_id, ids)) >= len(ids)
        # The clips that are not retakes, since their candidates have no whole recording.
        self._clip_count = sum(len(self._clip_paths[key]) for key in self._clip_paths.keys() - ids)
        self._are_clips_usual = self._clip_count >= len(ids)

    def is_whole_recording(self, file: RecordingFile) -> bool:
        path, match = file.recording.path, file.matches[0]
        if self._is_named_like_clip(path, match):
            return False
        clip_paths = self._clip_paths.get(normalize_id(match.candidate), [])
        is_candidate = match.candidate in self._roster or (
            _has_digit(match.candidate) and _mask_digits(match.candidate) in self._clip_id_masks
        )
        if self._are_clips_usual or 2 * len(clip_paths) > self._form_sizes[match.form]:
            return is_candidate and self._is_large(path)
        if self._clip_count and not is_candidate and not self._is_large(path):
            return False
        if any(
            _get_size(clip_path) > _get_size(path)
            for clip_path in clip_paths
            if clip_path.suffix == path.suffix
        ):
            return False
        return self._is_id(match.candidate) or not self._are_ids_expected

    def _is_named_like_clip(self, path: Path, match: NameMatch) -> bool:
        """Return whether `path` is like `007_Q9`, `Q9/007`, `007/notes` or `007 (2)`."""
        stem, directory_name = normalize_id(path.stem), normalize_id(path.parent.name)
        if match.is_from_directory:
            return self._directory_counts[path.parent] > 1 or self._has_item_shape(stem)
        if self._has_item_shape(directory_name) or directory_name in self._clip_paths:
            return True
        if stem in self._roster.forms:
            return False
        return self._has_item_shape(stem) or any(
            prefix in self._stems
            or (prefix in self._clip_paths and match.candidate not in self._roster)
            or (self._prefix_counts[prefix] > 1 and self._suffix_counts[suffix] > 1)
            for prefix, suffix in _split_stem(stem)
        )

    def _has_item_shape(self, name: str) -> bool:
        return any(_get_shape(token) in self._item_shapes for token in _SEPARATOR.split(name))

    def _is_id(self, candidate_id: str) -> bool:
        return candidate_id in self._roster or _has_digit(candidate_id)

    def _is_large(self, path: Path) -> bool:
        return _get_size(path) > MIN_SIZE_RATIO * self._median_clip_size

    @cached_property
    def _median_clip_size(self) -> float:
        sizes = [_get_size(path) for paths in self._clip_paths.values() for path in paths]
        return median(sizes or [0])


def _split_stem(stem: str) -> Iterator[tuple[str, str]]:
    """Yield the normalized text before and after each separator in `stem`."""
    for separator in _SEPARATOR.finditer(stem):
        if separator.start() and separator.end() < len(stem):
            yield normalize_id(stem[: separator.start()]), stem[separator.end() :]


def _get_shape(text: str) -> str:
    """Return `q0` for both `Q1` and `q12`, but not for `Q001`, which is more likely a candidate."""
    return re.sub(r"\d\d?", "0", normalize_id(text))


def _mask_digits(text: str) -> str:
    return re.sub(r"\d", "0", text.casefold())


def _has_digit(text: str) -> bool:
    return any(map(str.isdecimal, text))


def _get_size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0
