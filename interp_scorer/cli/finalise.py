"""The `finalise` command."""

from pathlib import Path

import click

import interp_scorer
from interp_scorer.cli import display
from interp_scorer.cli.options import message_language_option, run_argument
from interp_scorer.errors import format_truncated_list


@click.command("finalise")
@run_argument
@click.option("--undo", is_flag=True, help="Open it for changes again.")
@click.option("--allow-provisional", is_flag=True, help="Go on, though totals are provisional.")
@message_language_option
def finalize_run(run: Path, undo: bool, allow_provisional: bool) -> None:
    """Make a run read-only. Refuses while any total is provisional."""
    results = interp_scorer.finalise(run, undo=undo, allow_provisional=allow_provisional)
    display.print_text(t"{run} is open again." if undo else t"{run} is final and read-only.")
    candidates = results.candidates
    ids = list(candidates.loc[candidates["status"] == "provisional", "candidate"])
    if ids and not undo:
        display.print_text(
            t"{len(ids)} total(s) are still provisional: {format_truncated_list(ids)}. To settle "
            t"them, first run:"
        )
        click.echo(f'\n  interp-score finalise "{run}" --undo')
