"""Deciding which of a directory's files are recordings, whatever their suffixes."""

import os
import re
from collections.abc import Container, Iterator
from pathlib import Path, PurePosixPath

from interp_scorer.data.items import normalize_id
from interp_scorer.data.responses import Recording
from interp_scorer.errors import InputError
from interp_scorer.io.recording_names import (
    AUDIO_SUFFIXES,
    NameMatch,
    RecordingFile,
    RecordingNameParser,
)
from interp_scorer.messages import describe_cause

# Documents, annotations, backups and system files. Their contents are not probed for audio.
NON_AUDIO_SUFFIXES = frozenset(
    ".txt .textgrid .lab .eaf .srt .vtt .lrc .cue .json .xml .yaml .toml .md .log .html .htm .pdf "
    ".doc .docx .rtf .wps .odt .ppt .pptx .csv .tsv .xls .xlsx .et .ods .jpg .jpeg .png .gif .bmp "
    ".zip .rar .7z .db .ini .lnk .url .bat .cmd .sh .py .exe .md5 .sha256 .m3u .pkf .sfk .reapeaks "
    ".bak .orig .safetensors .sqlite".split()
)
RUN_STORE_NAME = "run.sqlite"
_ICLOUD_PLACEHOLDER = re.compile(r"\.(.+)\.icloud")  # for a file that is not downloaded


def list_files(
    directory: Path, parser: RecordingNameParser
) -> tuple[list[RecordingFile], list[RecordingFile]]:
    """Return the audio files under `directory`, and the other files."""
    root_name = directory.resolve().name
    audio_files: list[RecordingFile] = []
    other_files: list[RecordingFile] = []
    for path in iter_files(directory):
        # Escape a name that is not valid Unicode, so that it can be written to a table.
        name = path.relative_to(directory).as_posix().encode(errors="backslashreplace").decode()
        recording = Recording(path, name)
        if path.suffix.lower() in AUDIO_SUFFIXES:
            audio_files.append(RecordingFile(recording, parser.parse_name(name, root_name)))
        else:
            matches = parser.parse_name_loosely(_resolve_placeholder(name), root_name)
            files = audio_files if _contains_audio(path) else other_files
            files.append(RecordingFile(recording, matches))
    return audio_files, other_files


def iter_files(directory: Path) -> Iterator[Path]:
    """Yield the files under `directory` in sorted order, except hidden ones and a run's results."""

    def raise_input_error(error: OSError) -> None:
        raise InputError(t"{error.filename}: cannot be listed: {describe_cause(error)}")

    run_directories: list[Path] = []
    walk = os.walk(directory, onerror=raise_input_error, followlinks=True)
    for parent_name, subdirectories, file_names in walk:
        parent = Path(parent_name)
        subdirectories[:] = sorted(
            name for name in subdirectories if not name.startswith((".", "__MACOSX"))
        )
        if RUN_STORE_NAME in file_names and parent != directory:
            run_directories.append(parent)
        is_in_run = any(map(parent.is_relative_to, run_directories))
        for name in sorted(file_names):
            if _resolve_placeholder(name).startswith((".", "~$", RUN_STORE_NAME)):
                continue
            if not is_in_run or Path(name).suffix.lower() in AUDIO_SUFFIXES:
                yield parent / name


def _resolve_placeholder(name: str) -> str:
    parent, separator, file_name = name.rpartition("/")
    placeholder = _ICLOUD_PLACEHOLDER.fullmatch(file_name)
    return parent + separator + placeholder[1] if placeholder else name


def _contains_audio(path: Path) -> bool:
    if path.suffix.lower() in NON_AUDIO_SUFFIXES or not path.is_file():
        return False
    from interp_scorer.io.audio_containers import has_audio_track  # FFmpeg is slow to import

    return has_audio_track(path)


def select_lone_files(
    other_files: list[RecordingFile], audio_files: list[RecordingFile], roster_ids: Container[str]
) -> Iterator[RecordingFile]:
    """Yield one of `other_files` for each response that none of `audio_files` holds.

    A sidecar, such as `007_Q1.txt` beside `007_Q1.wav`, is left out. `roster_ids` are normalized.
    """
    covered = {_get_key(match) for file in audio_files for match in file.matches}
    audio_stems = {file.recording.path.with_suffix("") for file in audio_files}
    id_shapes = {_get_id_shape(match.candidate) for file in audio_files for match in file.matches}

    def is_lone_response(path: Path, match: NameMatch) -> bool:
        candidate_id, _ = key = _get_key(match)
        if key in covered or (candidate_id, None) in covered:
            return False
        # Where a name needs only a candidate ID, `items.csv` and `Thumbs.db` fit too.
        is_bare_id = path.name.startswith(f"{match.candidate}.") or path.name == match.candidate
        if is_bare_id and path.suffix.lower() in NON_AUDIO_SUFFIXES | {""}:
            shape = _get_id_shape(match.candidate)
            return candidate_id in roster_ids or ("0" in shape and shape in id_shapes)
        return True

    for file in sorted(other_files, key=_has_non_audio_suffix):
        path = file.recording.path
        if path.with_suffix("") not in audio_stems and any(
            is_lone_response(path, match) for match in file.matches
        ):
            covered.update(map(_get_key, file.matches))
            yield file


def _has_non_audio_suffix(file: RecordingFile) -> bool:
    return PurePosixPath(file.recording.name).suffix.lower() in NON_AUDIO_SUFFIXES


def _get_key(match: NameMatch) -> tuple[str, object]:
    return normalize_id(match.candidate), match.item


def _get_id_shape(candidate_id: str) -> str:
    """Return `a0-0` for `RM12-007`: each run of letters or digits is reduced to one character."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d_]+", "a", candidate_id))
