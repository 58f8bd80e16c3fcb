"""The `settle` command."""

from typing import Any

import click

import interp_scorer
from interp_scorer.cli import display
from interp_scorer.cli.options import PATH, message_language_option, run_argument


@click.command("settle")
@run_argument
@click.option("--marks", type=PATH, required=True, help="The run's queue.csv, filled in.")
@click.option("--examiner", help="Who gave them, where the table does not say.")
@click.option("--overrule", is_flag=True, help="Replace other examiners' marks.")
@click.option("--independent", is_flag=True, help="Combine them with other examiners' marks.")
@message_language_option
def import_marks(**arguments: Any) -> None:
    """Enter examiners' marks into a run. They replace the machine's in the totals."""
    display.print_run_summary(interp_scorer.settle(**arguments))
