import sqlite3
from contextlib import closing

import pytest

from interp_scorer import InputError
from interp_scorer.storage.reader import open_reader
from interp_scorer.storage.store import open_store


def test_reader_cannot_write(run_directory):
    with pytest.raises(InputError, match="readonly"), open_reader(run_directory) as reader:
        reader.database.execute("DELETE FROM outcomes")


def test_newer_format_is_rejected(run_directory):
    with closing(sqlite3.connect(run_directory / "run.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    for open_run in (open_reader, open_store):
        with pytest.raises(InputError, match="newer interp-score"), open_run(run_directory):
            pass


def test_run_without_a_plan_is_unfinished(tmp_path):
    with open_store(tmp_path) as store, pytest.raises(InputError, match="unfinished"):
        store.iter_scores()
