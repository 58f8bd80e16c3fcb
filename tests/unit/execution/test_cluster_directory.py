import os
import shutil
import ssl
from contextlib import suppress

import pytest

from interp_scorer.errors import InputError
from interp_scorer.execution.cluster_directory import (
    create_cluster_directory,
    load_cluster_directory,
)


@pytest.fixture
def directory(tmp_path):
    create_cluster_directory(tmp_path / "集群", "2001:db8::1", 9000)
    return tmp_path / "集群"


def perform_handshake(directory, client_context):
    """Exchange a TLS handshake with the scheduler's context in memory, and return its peer."""
    security = load_cluster_directory(directory, "scheduler").security
    to_server, to_client = ssl.MemoryBIO(), ssl.MemoryBIO()
    server_context = security.get_listen_args("scheduler")["ssl_context"]
    server = server_context.wrap_bio(to_server, to_client, server_side=True)
    client = client_context.wrap_bio(to_client, to_server)
    for endpoint in [client, server] * 2:
        with suppress(ssl.SSLWantReadError):
            endpoint.do_handshake()
    return server.getpeercert()["subject"]


def load_client_context(directory):
    security = load_cluster_directory(directory, "client").security
    return security.get_connection_args("client")["ssl_context"]


def test_moved_directory_has_the_address_and_working_credentials(directory, tmp_path):
    moved_directory = shutil.move(directory, tmp_path / "moved")
    assert load_cluster_directory(moved_directory, "worker").address == "tls://[2001:db8::1]:9000"
    subject = perform_handshake(moved_directory, load_client_context(moved_directory))
    assert subject == ((("commonName", "client"),),)


def test_scheduler_rejects_a_client_with_no_certificate_or_one_of_another_cluster(
    directory, tmp_path
):
    create_cluster_directory(tmp_path / "other", "localhost", 9000)
    other_context = load_client_context(tmp_path / "other")
    anonymous_context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for context in (other_context, anonymous_context):
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        with pytest.raises(ssl.SSLError, match=r"(?i)certificate"):
            perform_handshake(directory, context)


@pytest.mark.skipif(os.name == "nt", reason="Windows uses ACLs")
def test_only_the_owner_can_read_the_files(directory):
    assert {path.stat().st_mode & 0o077 for path in (directory, *directory.iterdir())} == {0}


def test_existing_keys_are_not_overwritten(directory):
    with pytest.raises(InputError, match="not empty"):
        create_cluster_directory(directory, "localhost", 9000)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "host:8786", "tls://host", "a b"])
def test_invalid_host_is_rejected(tmp_path, host):
    with pytest.raises(InputError, match="`host` must be"):
        create_cluster_directory(tmp_path, host, 9000)


@pytest.mark.parametrize("name", ["ca.pem", "client.key", "dask.yaml"])
def test_damaged_or_missing_file_is_reported(directory, name):
    (directory / name).write_text("damaged")
    with pytest.raises(InputError, match="not a usable cluster folder"):
        load_cluster_directory(directory, "client")
    (directory / name).unlink()
    with pytest.raises(InputError, match=name):
        load_cluster_directory(directory, "client")
