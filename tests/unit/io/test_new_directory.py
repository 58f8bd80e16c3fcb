import itertools
from functools import partial

import pytest

import interp_scorer
from interp_scorer.api.init import SAMPLE_EXAM
from interp_scorer.errors import InputError
from tests.write_faults import (
    read_visible_files,
    requires_fork,
    run_until_rename,
    run_with_file_size_limit,
)


def test_working_directory_is_filled_and_nothing_else_is_left(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    interp_scorer.init(".")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["audio", "items.csv"]
    with pytest.raises(InputError, match="not empty"):
        interp_scorer.init(".")


@requires_fork
def test_full_disk_leaves_no_directory(tmp_path):
    message = run_with_file_size_limit(partial(interp_scorer.init, tmp_path / "exam"), 2000)
    assert "Free some disk space" in message
    assert not list(tmp_path.iterdir())


@requires_fork
def test_same_call_succeeds_after_a_kill_before_any_rename(tmp_path):
    for rename_index in itertools.count():
        init_exam = partial(interp_scorer.init, tmp_path / str(rename_index))
        if not run_until_rename(init_exam, rename_index):
            break
        assert read_visible_files(init_exam()) == read_visible_files(SAMPLE_EXAM)
    assert rename_index == 3


@requires_fork
def test_rollback_preserves_files_that_a_user_added_or_changed(tmp_path):
    assert run_until_rename(partial(interp_scorer.init, tmp_path), 2)
    user_files = {"audio/001_Q1.mp3": b"changed", "audio/009_Q1.mp3": b"added"}
    for name, contents in user_files.items():
        (tmp_path / name).write_bytes(contents)
    with pytest.raises(InputError, match="not empty"):
        interp_scorer.init(tmp_path)
    assert read_visible_files(tmp_path) == user_files
