"""`recover`: restore a damaged run from its backup."""

from pathlib import Path

from interp_scorer.api.arguments import AnyPath
from interp_scorer.storage.recovery import restore_database


def recover(run: AnyPath) -> bool:
    """Verify the database in the directory `run`, and restore it from its backup if it is damaged.

    The damaged file is kept as `run.damaged-<time>.sqlite`.

    Returns:
        Whether the database was restored.

    Raises:
        InputError: If the backup is missing or damaged too, or the run is in use.
    """
    return restore_database(Path(run))
