"""The remedies that an error message may name."""

import re
from enum import Enum

FULL_DISK_PATTERN = r"make room|Free some disk space"


class Remedy(Enum):
    """Each value is the pattern of its messages. The first match applies."""

    RECOVER = r'run interp-score recover "'
    FREE_SPACE = FULL_DISK_PATTERN
    RESTORE_MODEL = r"Restore it from a copy"
    DELETE_LEASE = r"delete \S+writer\.lease"
    USE_NEW_DIRECTORY = r"Name a new folder|again with another --out"
    RENAME_QUEUE = r"For a new queue\.csv, rename this one"
    REPEAT = r"[Rr]un the same command again"
    NONE_NEEDED = r"already entered are saved"


def find_remedy(output: str) -> Remedy | None:
    return next((remedy for remedy in Remedy if re.search(remedy.value, output)), None)
