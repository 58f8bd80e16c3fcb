"""Tables that the browser uploads."""

from datetime import datetime
from pathlib import Path, PureWindowsPath

from flask import request

from interp_scorer.errors import InputError
from interp_scorer.io.atomic import translate_write_errors
from interp_scorer.io.files import FileNameAllocator

MAX_UPLOAD_MEGABYTES = 50
UPLOADS_DIRECTORY = "uploads"


def save_upload(directory: Path) -> Path:
    """Write the form's `file` into `directory`, under a safe form of its own name."""
    upload = request.files.get("file")
    if not upload or not upload.filename:
        raise InputError(t"First choose a file")
    name, allocator = PureWindowsPath(upload.filename), FileNameAllocator()
    path = (
        directory
        / f"{allocator.allocate_name(name.stem)}.{allocator.allocate_name(name.suffix[1:9])}"
    )
    with translate_write_errors(path):
        directory.mkdir(parents=True, exist_ok=True)
        upload.save(path)
    return path


def archive_upload(exam_directory: Path) -> Path:
    """Keep the form's `file` with the exam, as the record of the marks that were entered."""
    return save_upload(exam_directory / UPLOADS_DIRECTORY / f"{datetime.now():%Y%m%d-%H%M%S-%f}")
