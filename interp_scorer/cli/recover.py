"""The `recover` command."""

from pathlib import Path

import click

import interp_scorer
from interp_scorer.cli import display
from interp_scorer.cli.options import message_language_option, run_argument


@click.command("recover")
@run_argument
@message_language_option
def recover_run(run: Path) -> None:
    """Restore a damaged run from its backup."""
    if interp_scorer.recover(run):
        display.print_text(
            t"{run} is restored from its backup, with every saved mark. Any damaged file is kept "
            t"there as run.damaged-<time>.sqlite. Run the command that failed again."
        )
    else:
        display.print_text(t"The database in {run} is intact. Nothing was changed.")
