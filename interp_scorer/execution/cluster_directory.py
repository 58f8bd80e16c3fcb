"""A cluster directory: the scheduler's address, TLS credentials and the Dask configuration."""

import ipaddress
import re
import socket
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from distributed.comm.addressing import unparse_host_port

from interp_scorer.errors import InputError
from interp_scorer.execution.cluster_tls import ClusterSecurity
from interp_scorer.io.new_directory import stage_new_directory

ROLES = ("scheduler", "worker", "client")
AUTHORITY_FILE = "ca.pem"
CONFIG_FILE = "dask.yaml"
PRIVATE_DIRECTORY_MODE = 0o700  # on Windows, `mkdir` turns this mode into an inherited ACL
PRIVATE_FILE_MODE = 0o600


class ClusterConnection(NamedTuple):
    address: str  # of the scheduler
    security: ClusterSecurity


def create_cluster_directory(directory: Path, host: str | None, port: int) -> str:
    """Write a new cluster's files, and return the scheduler's address. Raises `InputError`.

    `host` is by default this machine's name.
    """
    address = f"tls://{unparse_host_port(_validate_host(host or socket.gethostname()), port)}"
    try:
        from interp_scorer.execution.cluster_certificates import issue_certificates
    except ImportError as error:
        raise InputError(
            t'Cannot make certificates: {error}. In the clone, run: pip install ".[cluster]"'
        ) from error
    authority_pem, credentials = issue_certificates(ROLES)
    config = _build_dask_config(directory.resolve(), address)
    files = {AUTHORITY_FILE: authority_pem, CONFIG_FILE: yaml.safe_dump(config).encode()}
    for role in ROLES:
        files[f"{role}.pem"], files[f"{role}.key"] = credentials[role]
    with stage_new_directory(directory, PRIVATE_DIRECTORY_MODE) as staging_directory:
        for name, contents in files.items():
            (staging_directory / name).touch(PRIVATE_FILE_MODE)
            (staging_directory / name).write_bytes(contents)
    return address


def load_cluster_directory(directory: Path, role: str) -> ClusterConnection:
    """Return the settings of `role`, wherever `directory` was copied to. Raises `InputError`."""
    paths = {
        "tls_ca_file": directory / AUTHORITY_FILE,
        f"tls_{role}_cert": directory / f"{role}.pem",
        f"tls_{role}_key": directory / f"{role}.key",
    }
    try:
        address = str(yaml.safe_load((directory / CONFIG_FILE).read_bytes())["scheduler-address"])
        for path in paths.values():
            path.read_bytes()  # the ssl module's errors do not name the file
        options = {name: str(path.resolve()) for name, path in paths.items()}
        security = ClusterSecurity(require_encryption=True, **options)
        security.get_connection_args(role)  # parses the certificates and the key
    except (OSError, yaml.YAMLError, LookupError, TypeError, ValueError) as error:
        raise InputError(
            t"{directory} is not a usable cluster folder: {error}. Copy the whole folder that "
            t"`interp-score cluster init` made"
        ) from error
    return ClusterConnection(address, security)


def _validate_host(host: str) -> str:
    try:
        is_valid = not ipaddress.ip_address(host.strip("[]")).is_unspecified
    except ValueError:
        is_valid = bool(re.fullmatch(r"[\w.-]+", host))
    if not is_valid:
        raise InputError(
            t"`host` must be the name or IP address at which other machines reach the scheduler, "
            t"with no scheme or port, got '{host}'"
        )
    return host


def _build_dask_config(directory: Path, address: str) -> dict[str, Any]:
    """Return the settings that Dask's own commands read if DASK_CONFIG names `directory`."""
    tls: dict[str, object] = {"ca-file": str(directory / AUTHORITY_FILE)}
    for role in ROLES:
        tls[role] = {"cert": str(directory / f"{role}.pem"), "key": str(directory / f"{role}.key")}
    return {
        "scheduler-address": address,
        "distributed": {
            "comm": {"require-encryption": True, "default-scheme": "tls", "tls": tls},
            "scheduler": {"http": {"routes": []}},
            "worker": {"http": {"routes": []}},
        },
    }
