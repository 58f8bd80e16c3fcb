"""The faults: a kill, a full disk and corrupt bytes."""

import os
import random
import resource
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

TMPFS_SIZE = "128m"
FILLER_FILE = "filler"
FREE_BYTE_COUNTS = (0, 0, 4096, 16_384, 65_536)  # what a full disk has left; sampled uniformly
BLOCK_BYTES = 4096


class FaultKind(StrEnum):
    KILL = "kill"
    FULL_DISK = "full disk"
    CORRUPTION = "corruption"  # the command goes on running
    CORRUPTION_AND_KILL = "corruption and kill"


@dataclass(frozen=True)
class Fault:
    kind: FaultKind
    write_index: int
    seed: int
    file_name: str = ""  # the file to corrupt, relative to the workspace
    use_exec: bool = False  # whether each command starts a new interpreter and loads the models


@dataclass(frozen=True)
class Disk:
    """A temporary directory. Unless it `is_tmpfs`, RLIMIT_FSIZE stands in for a full disk."""

    directory: Path
    is_tmpfs: bool

    def exhaust_space(self, process_id: int, rng: random.Random) -> None:
        free_bytes = rng.choice(FREE_BYTE_COUNTS)
        if not self.is_tmpfs:
            _set_file_size_limit(process_id, free_bytes)
            return
        status = os.statvfs(self.directory)
        with (self.directory / FILLER_FILE).open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, status.f_bavail * status.f_frsize - free_bytes)

    def free_space(self, process_id: int | None = None) -> None:
        (self.directory / FILLER_FILE).unlink(missing_ok=True)
        if process_id and not self.is_tmpfs:
            with suppress(ProcessLookupError):
                _set_file_size_limit(process_id, None)


@contextmanager
def create_disk(use_tmpfs: bool) -> Iterator[Disk]:
    with tempfile.TemporaryDirectory() as name:
        if use_tmpfs:
            options = ["-t", "tmpfs", "-o", f"size={TMPFS_SIZE}"]
            subprocess.run(["mount", *options, "tmpfs", name], check=True)
        try:
            yield Disk(Path(name), use_tmpfs)
        finally:
            if use_tmpfs:
                subprocess.run(["umount", name], check=True)


def corrupt_file(path: Path, rng: random.Random) -> str:
    """Damage `path` in place at a nonzero byte, and return a description of the damage."""
    contents = path.read_bytes()
    offsets = (rng.randrange(len(contents)) for _ in range(1000))
    offset = next((offset for offset in offsets if contents[offset]), 0)
    length = min(BLOCK_BYTES, len(contents) - offset)
    replacements = {
        "bit flip": bytes([contents[offset] ^ 1 << rng.randrange(8)]),
        "zeros": bytes(length),
        "random bytes": rng.randbytes(min(length, 64)),
        "truncation": b"",
    }
    name = rng.choice(list(replacements))
    with path.open("r+b") as file:
        file.seek(offset)
        if not file.write(replacements[name]):
            file.truncate()
    return f"{name} at byte {offset}"


def _set_file_size_limit(process_id: int, max_bytes: int | None) -> None:
    _, hard_limit = resource.getrlimit(resource.RLIMIT_FSIZE)
    soft_limit = hard_limit if max_bytes is None else max_bytes
    resource.prlimit(process_id, resource.RLIMIT_FSIZE, (soft_limit, hard_limit))
