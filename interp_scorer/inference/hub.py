"""Calls to the model hub's client, with settings that are safe for a mirror."""

import json
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import huggingface_hub  # It imports its submodules lazily.
from huggingface_hub import constants

from interp_scorer.inference.registry import DOWNLOAD_REVISIONS

OFFICIAL_ENDPOINT = "https://huggingface.co"
IGNORED_PATTERNS = ("onnx/*", "openvino/*")
MAX_TIMEOUT_SECONDS = 86_400  # The hub client overflows on a timeout that is set to years.

_SETTINGS_LOCK = threading.RLock()  # The client's settings are global.


def get_endpoint(mirror: str | None = None) -> str:
    """Return the URL to download from: `mirror`, or else `HF_ENDPOINT`, or else the hub's."""
    endpoint = mirror or os.environ.get("HF_ENDPOINT") or constants.ENDPOINT or OFFICIAL_ENDPOINT
    return endpoint.rstrip("/")


def can_send_token(mirror: str | None = None) -> bool:
    """Return whether requests go only to the hub itself, over TLS.

    `HF_ENDPOINT` counts even if `mirror` overrides it, as the client refreshes tokens there.
    """
    return get_endpoint(mirror) == get_endpoint() == OFFICIAL_ENDPOINT


@contextmanager
def _configure_client() -> Iterator[None]:
    """Override the settings for which the client has no parameter, and restore them on exit."""
    overrides = {
        # Xet needs API routes and storage hosts that mirrors and caching proxies do not serve.
        "HF_HUB_DISABLE_XET": True,
        # Telemetry makes a request to the hub itself, even when a mirror is used.
        "HF_HUB_DISABLE_TELEMETRY": True,
    }
    with _SETTINGS_LOCK:
        constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, MAX_TIMEOUT_SECONDS)
        previous = {name: getattr(constants, name) for name in overrides}
        vars(constants).update(overrides)
        try:
            yield
        finally:
            vars(constants).update(previous)


def find_snapshot(name: str, file_patterns: Sequence[str]) -> Path | None:
    """Return the cached snapshot, unless it lacks a file that matches. Opens no connection."""
    try:
        return _fetch_snapshot(
            name, file_patterns, None, DOWNLOAD_REVISIONS.get(name), is_offline=True
        )
    except FileNotFoundError, ValueError:
        return None


def download_snapshot(
    name: str, file_patterns: Sequence[str], mirror: str | None, revision: str | None = None
) -> Path:
    """Download the matching files that are not cached, and return the snapshot's directory.

    The directory is named after the commit. `revision` is by default the pinned or latest one.
    """
    revision = revision or DOWNLOAD_REVISIONS.get(name)
    return _fetch_snapshot(name, file_patterns, mirror, revision, is_offline=False)


def read_file_listing(snapshot: Path) -> dict[str, str | None]:
    """Return every filename in the snapshot's commit, with its SHA-256 if the hub published one.

    It is empty if the client cached no listing. `get_cached_repo_tree` omits the checksums.
    """
    try:
        tree = json.loads((snapshot.parents[1] / "trees" / f"{snapshot.name}.json").read_bytes())
        return {filename: entry.get("lfs_sha256") for filename, entry in tree["files"].items()}
    except OSError, ValueError, LookupError:
        return {}


def _fetch_snapshot(
    name: str,
    file_patterns: Sequence[str],
    mirror: str | None,
    revision: str | None,
    is_offline: bool,
) -> Path:
    with _configure_client():
        directory = huggingface_hub.snapshot_download(
            name,
            revision=revision,
            allow_patterns=list(file_patterns),
            ignore_patterns=list(IGNORED_PATTERNS),
            cache_dir=os.path.expandvars(os.environ.get("HF_HUB_CACHE", "")) or None,
            endpoint=get_endpoint(mirror),
            token=None if can_send_token(mirror) else False,
            local_files_only=is_offline,
        )
    return Path(directory)
