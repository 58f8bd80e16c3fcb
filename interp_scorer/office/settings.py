"""An exam's settings file. It is a stored format: a change needs a version and a migration."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from interp_scorer.errors import InputError
from interp_scorer.io.atomic import translate_write_errors, write_atomically

SETTINGS_FILE = "exam-settings.json"
FORMAT_VERSION = 1
DEFAULT_RUN_DIRECTORY = "results"
# A path is relative to the exam directory if it is inside it, so that an exam can be moved.
PATH_OPTIONS = ("recordings", "items", "roster")
# The parameters of `score` with the same names, which a run stores as `RunOptions`.
RUN_OPTIONS = (
    "pattern", "channel", "pass_mark", "pass_total", "section_minimums", "pass_count",
    "item_pass_mark", "review_share", "examiners", "mark_tolerance",
)  # fmt: skip
THRESHOLD_OPTIONS = ("pass_total", "pass_count", "item_pass_mark")  # a number, or a share as text
_OPTION_TYPES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(RUN_OPTIONS, (int, float)),
    **dict.fromkeys(THRESHOLD_OPTIONS, (int, float, str)),
    **dict.fromkeys((*PATH_OPTIONS, "pattern"), (str,)),
    **dict.fromkeys(("rubric", "section_minimums"), (dict,)),
}

type Options = Mapping[str, Any]  # JSON values; an option that is not set is None or absent


@dataclass(frozen=True)
class ExamSettings:
    run_directory: str = DEFAULT_RUN_DIRECTORY
    options: Options = field(default_factory=dict)
    # The run's own options when these were saved. A later `score` command may have changed some.
    run_options: Options = field(default_factory=dict)
    scored_inputs_hash: str = ""  # `Exam.hash_inputs` when the run was last scored


def read_settings(exam_directory: Path) -> ExamSettings | None:
    """Return None if there is no settings file. Raises `InputError` if it cannot be used."""
    path = exam_directory / SETTINGS_FILE
    if not path.is_file():
        return None
    try:
        document = json.loads(path.read_bytes())
        if document["format"] > FORMAT_VERSION:
            raise InputError(t"{path} is from a later release. Upgrade interp-score")
        return ExamSettings(
            run_directory=str(document["run"]),
            options=_check_options(document["options"]),
            run_options=_check_options(document["run_options"]),
            scored_inputs_hash=str(document["scored_inputs"]),
        )
    except OSError as error:
        raise InputError(t"Cannot read the exam's settings: {error}") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            t"{path} is damaged. Delete it, open the exam again and check its settings. No mark "
            t"is lost"
        ) from error


def write_settings(exam_directory: Path, settings: ExamSettings) -> None:
    document = {
        "format": FORMAT_VERSION,
        "run": settings.run_directory,
        "options": settings.options,
        "run_options": settings.run_options,
        "scored_inputs": settings.scored_inputs_hash,
    }
    path = exam_directory / SETTINGS_FILE
    text = json.dumps(document, ensure_ascii=False, indent=2) + "\n"
    with translate_write_errors(path):
        write_atomically(path, text.encode(errors="backslashreplace"))


def _check_options(options: Options) -> Options:
    for name, value in options.items():
        if value is not None and not isinstance(value, _OPTION_TYPES[name]):
            raise TypeError(f"option {name} has type {type(value).__name__}")
    return options
