import pickle
import sqlite3
from contextlib import closing

import pytest

from interp_scorer.storage.checkpoints import map_with_checkpoint
from tests.run_database import replace_bytes


def test_only_tasks_without_a_stored_output_are_computed(tmp_path):
    path = tmp_path / "checkpoint.sqlite"
    assert map_with_checkpoint(path, lambda: str.upper, {"a": "x"}) == {"a": "X"}
    outputs = map_with_checkpoint(path, lambda: str.title, {"b": "yy", "a": "ignored"})
    assert list(outputs.items()) == [("b", "Yy"), ("a", "X")]
    assert map_with_checkpoint(path, lambda: pytest.fail("loaded"), {"a": "x"}) == {"a": "X"}


def test_only_a_corrupted_output_is_computed_again(tmp_path):
    path, tasks = tmp_path / "checkpoint.sqlite", {"a": "first", "b": "second"}
    map_with_checkpoint(path, lambda: str.upper, tasks)
    replace_bytes(path, b"FIRST", b"WORST")
    assert map_with_checkpoint(path, lambda: str.title, tasks) == {"a": "First", "b": "SECOND"}


@pytest.mark.parametrize("size_bytes", [50, 5000])
def test_truncated_checkpoint_is_replaced(tmp_path, size_bytes):
    path = tmp_path / "checkpoint.sqlite"
    map_with_checkpoint(path, lambda: str.upper, {"a": "x"})
    path.write_bytes(path.read_bytes()[:size_bytes])
    assert map_with_checkpoint(path, lambda: str.upper, {"a": "x"}) == {"a": "X"}


def test_interrupted_call_stores_every_reported_output(tmp_path):
    path, tasks = tmp_path / "checkpoint.sqlite", {"a": "xx", "b": "yy"}

    def interrupt_at_end(completed_count, total_count):
        if completed_count == total_count:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        map_with_checkpoint(path, lambda: str.upper, tasks, interrupt_at_end)
    assert map_with_checkpoint(path, lambda: str.title, tasks) == {"a": "XX", "b": "YY"}


def test_checkpoint_without_checksums_is_read_and_leaves_wal_mode(tmp_path):
    path = tmp_path / "checkpoint.sqlite"
    with closing(sqlite3.connect(path, autocommit=True)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("CREATE TABLE results (key TEXT PRIMARY KEY, value BLOB)")
        database.execute("INSERT INTO results VALUES ('a', ?)", [pickle.dumps("stored")])
    assert map_with_checkpoint(path, lambda: str.upper, {"a": "x"}) == {"a": "stored"}
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA journal_mode").fetchone() == ("delete",)
