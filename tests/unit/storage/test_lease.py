import os
import socket

import pytest

from interp_scorer import InputError
from interp_scorer.storage.lease import LEASE_DURATION_SECONDS, LEASE_FILE, WriterLease
from interp_scorer.storage.reader import open_reader
from interp_scorer.storage.store import open_store, open_store_for_review


def write_lease(run_directory, host, duration_seconds=LEASE_DURATION_SECONDS):
    """Write the marker that filelock leaves for a holder on `host`."""
    path = run_directory / LEASE_FILE
    path.unlink(missing_ok=True)
    path.write_bytes(
        f"filelock/2\npid=1\nhost={host}\nmode=lease\ntoken=abc\n"
        f"duration={float(duration_seconds)}\n".encode()
    )
    return path


def test_second_host_can_read_but_not_write(run_directory):
    path = write_lease(run_directory, "?e8?80?83-PC")
    with (
        pytest.raises(InputError, match=r"'考-PC' is writing.*writer\.lease"),
        open_store(run_directory),
    ):
        pass
    with pytest.raises(InputError, match="考-PC"), open_store_for_review(run_directory):
        pass
    with open_reader(run_directory) as reader:
        assert reader.is_finished()
    assert path.exists()


def test_expired_lease_of_another_host_is_taken_over(tmp_path):
    os.utime(write_lease(tmp_path, "other", duration_seconds=0.1), (0, 0))
    lease = WriterLease(tmp_path, duration_seconds=0.1)
    with lease.hold_for_command():
        assert lease.get_remote_host() is None


@pytest.mark.parametrize("is_empty", [False, True])
def test_lease_of_a_killed_local_process_is_taken_over(run_directory, is_empty):
    path = write_lease(run_directory, socket.gethostname())
    if is_empty:
        path.write_bytes(b"")
    with open_store(run_directory) as store:
        store.add_export_checksum("a")
    assert not path.exists()


def test_app_shares_the_lease_of_a_local_command(run_directory):
    with open_store(run_directory) as store:
        with open_store_for_review(run_directory) as review_store:
            review_store.add_export_checksum("a")
        store.add_export_checksum("b")
        assert store.is_export_checksum("a")


def test_writer_stops_when_it_has_lost_the_lease(run_directory):
    with open_store(run_directory) as store:
        path = write_lease(run_directory, "other")
        with pytest.raises(InputError, match="took over"):
            store.add_export_checksum("a")
        assert not store.is_export_checksum("a")
    assert path.exists()
