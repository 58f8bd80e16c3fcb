"""`init`: copy the sample exam as a starting point."""

import shutil
from pathlib import Path

from interp_scorer.api.arguments import AnyPath
from interp_scorer.io.new_directory import stage_new_directory

SAMPLE_EXAM = Path(__file__).parents[1] / "sample_exam"


def init(folder: AnyPath) -> Path:
    """Write `items.csv` and recordings in `audio/` to the new or empty directory `folder`.

    Returns its path. Raises `InputError`.
    """
    directory = Path(folder)
    with stage_new_directory(directory) as staging_directory:
        (staging_directory / "audio").mkdir()
        for path in SAMPLE_EXAM.rglob("*.*"):
            # Permissions are not copied, because an installed package may be read-only.
            shutil.copyfile(path, staging_directory / path.relative_to(SAMPLE_EXAM))
    return directory
