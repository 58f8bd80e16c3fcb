"""Write faults for tests: a full disk and a kill in a child process, and a locked file."""

import os
import sys
import warnings
from pathlib import Path

import pytest

from interp_scorer.errors import InterpScoreError

KILLED_STATUS = 9

requires_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and setrlimit")


def run_with_file_size_limit(function, max_bytes):
    """Call `function` in a child process, and return the message of the error that it raises."""
    import resource

    read_descriptor, write_descriptor = os.pipe()

    def call_with_limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, max_bytes))
        try:
            function()
        except InterpScoreError as error:
            os.write(write_descriptor, f"{type(error).__name__}: {error}".encode())

    status = _run_in_child(call_with_limit)
    os.close(write_descriptor)
    with os.fdopen(read_descriptor, "rb") as pipe:
        assert status == 0
        return pipe.read().decode()


def run_until_rename(function, rename_index):
    """Kill a child process that calls `function` before that rename. Return whether it died."""
    rename_count = 0

    def exit_before_rename(event, _):
        nonlocal rename_count
        if event == "os.rename":
            if rename_count == rename_index:
                os._exit(KILLED_STATUS)
            rename_count += 1

    def call_with_hook():
        sys.addaudithook(exit_before_rename)
        function()

    status = _run_in_child(call_with_hook)
    assert status in (0, KILLED_STATUS)
    return status == KILLED_STATUS


def lock_file(monkeypatch, name):
    """Make files called `name` irreplaceable, as on Windows while Excel has one open."""
    replace_path = Path.replace

    def replace_unless_locked(source, target):
        if target.name == name:
            raise PermissionError(13, "Access is denied")
        return replace_path(source, target)

    monkeypatch.setattr(Path, "replace", replace_unless_locked)


def read_visible_files(directory):
    """Return the contents of each file that is not hidden, by relative path."""
    paths = (path.relative_to(directory) for path in directory.rglob("*") if path.is_file())
    return {
        path.as_posix(): (directory / path).read_bytes()
        for path in paths
        if not any(part.startswith(".") for part in path.parts)
    }


def _run_in_child(function):
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # about threads
        process_id = os.fork()
    if process_id == 0:
        try:
            function()
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitstatus_to_exitcode(os.waitpid(process_id, 0)[1])
