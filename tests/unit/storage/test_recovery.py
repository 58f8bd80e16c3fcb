"""Damage to a run's database is reported, and `recover` restores every saved change."""

import errno
import random
import shutil
import sqlite3
import struct
from contextlib import closing
from pathlib import PureWindowsPath

import pytest

import interp_scorer
from interp_scorer import InputError
from interp_scorer.data.ratings import HumanRating, TranscriptCorrection
from interp_scorer.publishing import publish_results
from interp_scorer.storage.database import format_file_uri
from interp_scorer.storage.layout import BACKUP_FILE, DATABASE_FILE
from interp_scorer.storage.reader import open_reader
from interp_scorer.storage.store import open_store, open_store_for_review
from interp_scorer.storage.table_checksums import TABLES
from interp_scorer.storage.verification import MIN_CACHED_FILE_BYTES
from tests.helpers import SAMPLE_ITEMS, run_cli
from tests.run_database import replace_bytes, update_run
from tests.write_faults import requires_fork, run_with_file_size_limit

MARK = 1.2345


def save_mark(run_directory, reason="Clear", max_page_count=None):
    with open_store_for_review(run_directory) as store:
        if max_page_count:  # SQLite then fails as it does on a full disk
            store.database.execute(f"PRAGMA max_page_count = {max_page_count}")
        record, rubric = store.get_records()[0], store.get_signature().rubric
        rating = HumanRating(
            record.key,
            version=record.version,
            mark=MARK,
            rubric=rubric,
            examiner="Wu",
            reason=reason,
        )
        store.review_log.add_ratings([rating])


def dump_database(path):
    with closing(sqlite3.connect(path)) as database:
        return {
            name: database.execute(f"SELECT rowid, * FROM {name}").fetchall() for name in TABLES
        }


def dump_run(run_directory):
    with open_reader(run_directory):
        return dump_database(run_directory / DATABASE_FILE)


@pytest.fixture
def database_path(run_directory):
    save_mark(run_directory)
    return run_directory / DATABASE_FILE


DAMAGE_FUNCTIONS = {
    "is missing": lambda path: path.unlink(),
    "is empty": lambda path: path.write_bytes(b""),
    "truncated or corrupt": lambda path: path.write_bytes(path.read_bytes()[:20_000]),
    "'reviews' does not match": lambda path: replace_bytes(
        path, struct.pack(">d", MARK), struct.pack(">d", 2)
    ),
    "'history' does not match": lambda path: replace_bytes(path, b"relabeled", b"relabelez"),
}


@pytest.mark.parametrize(("message", "damage_file"), DAMAGE_FUNCTIONS.items(), ids=DAMAGE_FUNCTIONS)
def test_damage_is_reported_and_recovered(run_directory, database_path, message, damage_file):
    expected = dump_run(run_directory)
    damage_file(database_path)
    damaged_files = [path.read_bytes() for path in run_directory.glob(DATABASE_FILE)]

    for open_run in (open_reader, open_store, open_store_for_review):
        with (
            pytest.raises(InputError, match=f"{message}.*`recover") as error,
            open_run(run_directory),
        ):
            pass
        assert "is saved" not in str(error.value)

    assert interp_scorer.recover(run_directory)
    assert dump_run(run_directory) == expected
    assert [path.read_bytes() for path in run_directory.glob("run.damaged-*")] == damaged_files
    assert not interp_scorer.recover(run_directory)


def test_commands_name_the_recover_command(run_directory, database_path, fake_scored_run):
    database_path.write_bytes(b"")
    table = next(fake_scored_run.parent.glob("*.csv"))
    for arguments in (
        ["score", table, "--items", SAMPLE_ITEMS, "--out", run_directory, "--reset"],
        ["finalise", run_directory],
        ["tables", run_directory],
    ):
        result = run_cli(*arguments)
        assert result.exit_code == 2
        assert "interp-score recover" in " ".join(result.output.split())
    assert "restored" in run_cli("recover", run_directory).output


def test_no_corrupted_byte_changes_the_contents_unreported(run_directory, database_path):
    expected, contents = dump_run(run_directory), database_path.read_bytes()
    used_offsets = [offset for offset, byte in enumerate(contents) if byte]
    rng, reported_count = random.Random(0), 0
    for offset in [18, 19, 47, 59, 63, *rng.sample(used_offsets, 60)]:
        damaged = bytearray(contents)
        damaged[offset] ^= 1 << rng.randrange(8)
        database_path.write_bytes(damaged)
        try:
            assert dump_run(run_directory) == expected
        except InputError as error:
            assert "`recover" in str(error)
            reported_count += 1
    assert reported_count > 30


def test_backup_follows_corrections_and_finalization(run_directory, database_path):
    with open_store_for_review(run_directory) as store:
        record = store.get_records()[0]
        store.review_log.add_correction(
            TranscriptCorrection(
                record.key,
                response_hash=record.response_hash,
                transcript="更正",
                examiner="Wu",
                machine_score=1,
            )
        )
    with open_store(run_directory) as store:
        store.set_finalized_at("2027-01-01")
    assert dump_database(run_directory / BACKUP_FILE) == dump_run(run_directory)
    database_path.unlink()
    interp_scorer.recover(run_directory)
    with pytest.raises(InputError, match="finalised"):
        save_mark(run_directory)


def test_older_copy_of_the_database_does_not_replace_the_backup(run_directory, database_path):
    older_contents = database_path.read_bytes()
    save_mark(run_directory, "Later")
    database_path.write_bytes(older_contents)
    with pytest.raises(InputError, match="older than its backup"):
        save_mark(run_directory)
    interp_scorer.recover(run_directory)
    assert len(dump_run(run_directory)["reviews"]) == 2


@pytest.mark.parametrize("damage_file", DAMAGE_FUNCTIONS.values(), ids=DAMAGE_FUNCTIONS)
def test_damaged_backup_is_rebuilt(run_directory, database_path, damage_file):
    damage_file(run_directory / BACKUP_FILE)
    save_mark(run_directory)
    with open_store(run_directory):
        pass
    expected = dump_run(run_directory)
    database_path.unlink()
    interp_scorer.recover(run_directory)
    assert dump_run(run_directory) == expected


def test_backup_catches_up_after_a_crash_between_commits(run_directory, database_path):
    older_contents = (run_directory / BACKUP_FILE).read_bytes()
    save_mark(run_directory)
    (run_directory / BACKUP_FILE).write_bytes(older_contents)
    save_mark(run_directory)
    assert dump_database(run_directory / BACKUP_FILE) == dump_run(run_directory)


def test_deleted_database_without_a_backup_is_not_a_new_run(run_directory, database_path):
    shutil.rmtree(run_directory / BACKUP_FILE.parent)
    database_path.unlink()
    with pytest.raises(InputError, match="no usable backup"), open_store(run_directory):
        pass
    with pytest.raises(InputError, match="no usable backup"):
        interp_scorer.recover(run_directory)
    assert not database_path.exists()


def test_full_disk_loses_no_saved_mark(run_directory, database_path):
    expected = dump_run(run_directory)
    with pytest.raises(InputError, match="disk is full"):
        save_mark(run_directory, "x" * 100_000, max_page_count=1)
    assert dump_run(run_directory) == dump_database(run_directory / BACKUP_FILE) == expected
    save_mark(run_directory, "x" * 100_000)
    assert len(dump_run(run_directory)["reviews"]) == 2


@requires_fork
def test_change_whose_backup_fails_is_reported_as_saved(run_directory, database_path):
    max_bytes = database_path.stat().st_size + 200_000
    with closing(sqlite3.connect(run_directory / BACKUP_FILE)) as backup, backup:
        backup.execute("CREATE TABLE padding AS SELECT zeroblob(200000)")  # so only it fills up
    message = run_with_file_size_limit(lambda: save_mark(run_directory, "x" * 100_000), max_bytes)
    assert "The change is saved" in message
    assert len(dump_run(run_directory)["reviews"]) == 2
    save_mark(run_directory)
    assert dump_database(run_directory / BACKUP_FILE) == dump_run(run_directory)


def test_row_corrupted_before_it_is_replaced_leaves_the_backup_valid(run_directory, database_path):
    with open_store(run_directory) as store, store.database.open_transaction():
        replace_bytes(database_path, struct.pack(">d", MARK), struct.pack(">d", 2))
        store.database.execute("PRAGMA shrink_memory")  # drops the cached pages
        store.database.write_rows("UPDATE reviews SET mark = 1", [()])
    assert interp_scorer.recover(run_directory)
    with open_reader(run_directory) as reader:
        assert [rating.mark for rating in reader.review_log.get_ratings()] == [1]


def test_mark_corrupted_after_the_run_is_opened_is_not_exported(run_directory, database_path):
    expected = (run_directory / "scores.csv").read_bytes()
    with open_store(run_directory) as store:
        replace_bytes(database_path, struct.pack(">d", MARK), struct.pack(">d", 2))
        with pytest.raises(InputError, match="`recover"):
            publish_results(store)
    assert (run_directory / "scores.csv").read_bytes() == expected


def test_damage_during_a_command_is_not_reported_as_saved_work(run_directory, database_path):
    with pytest.raises(InputError, match=r"is empty.*`recover"), open_store(run_directory):
        database_path.write_bytes(b"")
        raise OSError(errno.EIO, "Input/output error")


def test_large_database_is_verified_again_after_a_foreign_write(run_directory, database_path):
    update_run(
        run_directory, f"INSERT INTO exports VALUES (hex(zeroblob({MIN_CACHED_FILE_BYTES})))"
    )
    save_mark(run_directory)
    DAMAGE_FUNCTIONS["'reviews' does not match"](database_path)
    with pytest.raises(InputError, match="checksum"):
        save_mark(run_directory)


def test_header_that_forbids_writing_is_recovered(run_directory, database_path):
    contents = bytearray(database_path.read_bytes())
    contents[18] = 9  # the write version
    database_path.write_bytes(contents)
    with pytest.raises(InputError, match="`recover"):
        save_mark(run_directory)
    assert interp_scorer.recover(run_directory)
    save_mark(run_directory)


def test_wal_mode_is_turned_off(run_directory, database_path):
    with closing(sqlite3.connect(database_path)) as database:
        database.execute("PRAGMA journal_mode = WAL")
    with open_store(run_directory) as store:
        assert store.database.fetch_value("PRAGMA journal_mode") == "delete"


@pytest.mark.parametrize(
    ("path", "expected"),
    [(r"\\nas\exams\a#b", "file:////nas/exams/a%23b"), (r"Z:\考\a", "file:///Z:/%E8%80%83/a")],
)
def test_windows_uri_has_no_authority(path, expected):
    assert format_file_uri(PureWindowsPath(path)) == expected
