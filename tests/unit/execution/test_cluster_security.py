"""The transport policy. No test here opens a socket or resolves a name."""

from types import SimpleNamespace

import dask
import pytest

from interp_scorer.errors import InputError
from interp_scorer.execution.cluster_directory import create_cluster_directory
from interp_scorer.execution.cluster_security import check_listeners, resolve_connection

LOOPBACK = "tcp://127.0.0.1:8786"
REMOTE_HOSTS = [
    "scheduler.invalid", "192.0.2.1", "0.0.0.0", "", "[::]", "[2001:db8::1]", "[::ffff:192.0.2.1]",
    "localhost.invalid", "127.0.0.1.invalid", "127.0.0.1@scheduler.invalid",
]  # fmt: skip


def create_fake_client(scheduler_addresses, worker_address, worker_listener, http_host="127.0.0.1"):
    def create_server(addresses):
        listeners = [SimpleNamespace(listen_address=address) for address in addresses]
        http_server = SimpleNamespace(address=http_host, port=8787)
        return SimpleNamespace(listeners=listeners, http_server=http_server)

    return SimpleNamespace(
        run_on_scheduler=lambda function: function(create_server(scheduler_addresses)),
        run=lambda function, **_: {worker_address: function(create_server([worker_listener]))},
        nthreads=lambda: {worker_address: 1},
    )


@pytest.mark.parametrize("host", REMOTE_HOSTS)
def test_address_off_loopback_requires_tls(host):
    for prefix in ("", "tcp://", "ws://"):
        with pytest.raises(InputError, match="without TLS"):
            resolve_connection(f"{prefix}{host}:8786")


@pytest.mark.parametrize("address", [LOOPBACK, "LocalHost:1", "tcp://[::1]:1", "127.0.0.2:1"])
def test_loopback_address_needs_no_tls(address):
    assert resolve_connection(address).address == address


@pytest.mark.parametrize("cluster", ["scheduler.json", "C:\\keys", "tls://host", "::1", "x://"])
def test_value_that_is_no_directory_or_address_is_rejected(cluster):
    with pytest.raises(InputError, match="must be a cluster folder"):
        resolve_connection(cluster)


def test_tls_address_takes_its_certificate_from_dask_configuration():
    with pytest.raises(InputError, match="needs a client certificate"):
        resolve_connection("tls://scheduler.invalid:8786")
    tls = {"ca-file": "ca.pem", "client.cert": "client.pem", "client.key": "client.key"}
    config = {f"distributed.comm.tls.{key}": value for key, value in tls.items()}
    with dask.config.set(config | {"distributed.comm.default-scheme": "tls"}):
        for address in ("tls://scheduler.invalid:8786", "scheduler.invalid:8786"):
            assert resolve_connection(address).security.tls_client_key == "client.key"


def test_directory_edited_to_use_tcp_is_rejected(tmp_path):
    create_cluster_directory(tmp_path, "scheduler.invalid", 8786)
    (tmp_path / "dask.yaml").write_text("scheduler-address: tcp://scheduler.invalid:8786")
    with pytest.raises(InputError, match="without TLS"):
        resolve_connection(str(tmp_path))


@pytest.mark.parametrize(
    "addresses",
    [
        (["tcp://0.0.0.0:8786"], LOOPBACK, LOOPBACK),
        (["tls://0.0.0.0:8786", "tcp://[::]:8788"], LOOPBACK, LOOPBACK),
        ([LOOPBACK], "tcp://192.0.2.1:9000", LOOPBACK),
        ([LOOPBACK], LOOPBACK, "tcp://0.0.0.0:9000"),
    ],
    ids=["every interface", "second listener", "remote worker", "worker on every interface"],
)
def test_insecure_listener_is_rejected_whatever_address_the_client_used(addresses):
    with pytest.raises(InputError, match="without TLS"):
        check_listeners(create_fake_client(*addresses))


@pytest.mark.parametrize(("http_host", "has_warning"), [("127.0.0.1", False), ("0.0.0.0", True)])
def test_tls_cluster_is_accepted_and_a_public_http_port_is_logged(caplog, http_host, has_warning):
    worker_address = "tls://192.0.2.1:9000"
    client = create_fake_client(["tls://0.0.0.0:8786"], worker_address, worker_address, http_host)
    check_listeners(client)
    assert ("port 8787" in caplog.text) == has_warning
