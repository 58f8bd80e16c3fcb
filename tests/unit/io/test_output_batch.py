import itertools
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from interp_scorer.errors import InputError
from interp_scorer.io.output_batch import open_output_batch
from interp_scorer.io.output_manifest import MANIFEST_FILE
from tests.write_faults import (
    lock_file,
    read_visible_files,
    requires_fork,
    run_until_rename,
    run_with_file_size_limit,
)

OLD_FILES = {"a.csv": b"old a", "b.csv": b"old b"}
NEW_FILES = {"a.csv": b"new a", "b.csv": b"new b" * 1000}


@pytest.fixture
def directory(tmp_path):
    write_files(tmp_path / "run" / "out", OLD_FILES)
    return tmp_path / "run" / "out"


def write_files(directory, files, current_fingerprints=(), command="tables", run_directory=None):
    """Each file's fingerprint is its contents."""
    with open_output_batch(
        directory, command, run_directory or directory.parent, set(current_fingerprints), ".csv"
    ) as batch:
        for name, contents in files.items():
            with batch.stage_file(name, contents.decode()) as path:
                path.write_bytes(contents)


def test_unedited_files_are_replaced_silently_after_the_run_has_moved(directory, tmp_path, caplog):
    moved_directory = shutil.move(directory.parent, tmp_path / "moved") / "out"
    write_files(moved_directory, NEW_FILES)
    assert (read_visible_files(moved_directory), caplog.text) == (NEW_FILES, "")


def test_every_edit_is_backed_up_even_if_a_backup_was_edited(directory, caplog):
    (directory / "a.csv").write_bytes(b"edit")
    write_files(directory, OLD_FILES)
    [backup_path] = directory.glob("a.saved-*.csv")
    assert backup_path.name in caplog.text
    backup_path.write_bytes(b"second edit")
    (directory / "a.csv").write_bytes(b"edit")
    write_files(directory, OLD_FILES)
    expected = {b"edit", b"second edit", *OLD_FILES.values()}
    assert set(read_visible_files(directory).values()) == expected


@pytest.mark.parametrize("manifest", [None, b"", b"[]", b'{"files": [[1]]}', b"\xff\0\0"])
def test_file_without_a_recorded_checksum_is_backed_up_unless_identical(directory, manifest):
    (directory / MANIFEST_FILE).unlink()
    if manifest is not None:
        (directory / MANIFEST_FILE).write_bytes(manifest)
    write_files(directory, OLD_FILES | {"b.csv": b"changed"})
    write_files(directory, NEW_FILES)
    assert [path.read_bytes() for path in directory.glob("*.saved-*")] == [b"old b"]


def test_file_that_is_not_replaced_is_moved_only_if_its_fingerprint_is_outdated(directory, caplog):
    write_files(directory, {"c.csv": b"c"}, current_fingerprints=["old a"])
    assert sorted(path.name for path in directory.glob("*.csv")) == ["a.csv", "c.csv"]
    assert [path.read_bytes() for path in directory.glob("outdated/b.*")] == [b"old b"]
    assert "1 earlier file(s) no longer match" in caplog.text


def test_files_of_a_user_another_command_or_another_run_stay_and_are_named(tmp_path, caplog):
    directory = tmp_path / "shared"
    write_files(directory, {"a.csv": b"a"}, run_directory=tmp_path / "first")
    write_files(directory, {"b.csv": b"b"}, command="other", run_directory=tmp_path / "second")
    (directory / "notes.csv").touch()
    write_files(directory, {"c.csv": b"c"}, run_directory=tmp_path / "second")
    assert len(list(directory.glob("*.csv"))) == 4
    assert "may be outdated: a.csv, b.csv, notes.csv" in caplog.text


def test_locked_file_is_reported_after_the_others_are_written(directory, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(InputError, match=r"out.a\.csv.*Excel"):
        lock_file(patch, "a.csv")
        write_files(directory, NEW_FILES)
    assert read_visible_files(directory) == NEW_FILES | {"a.csv": b"old a"}
    write_files(directory, NEW_FILES)
    assert read_visible_files(directory) == NEW_FILES


def test_concurrent_batches_lose_no_file(tmp_path):
    files = {f"{index}.csv": b"text" for index in range(4)}
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: write_files(tmp_path, {name: b"text"}, ["text"]), files))
    assert read_visible_files(tmp_path) == files


@requires_fork
def test_full_disk_leaves_every_earlier_file(directory):
    message = run_with_file_size_limit(partial(write_files, directory, NEW_FILES), 1000)
    assert "b.csv: File too large. Free some disk space" in message
    assert read_visible_files(directory) == OLD_FILES
    assert not list(directory.glob("*.part"))


@requires_fork
def test_kill_before_any_rename_loses_no_edit_and_creates_no_other_backup(tmp_path):
    final_files = {"a.csv": b"final a", "b.csv": b"final b"}
    for rename_index in itertools.count():
        directory = tmp_path / str(rename_index)
        write_files(directory, OLD_FILES)
        (directory / "b.csv").write_bytes(b"edit")
        if not run_until_rename(partial(write_files, directory, NEW_FILES), rename_index):
            break
        write_files(directory, final_files)
        assert sorted(read_visible_files(directory).values()) == [b"edit", *final_files.values()]
    assert rename_index == 5
