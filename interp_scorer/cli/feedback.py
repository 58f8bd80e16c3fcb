"""The `feedback` command."""

from typing import Any

import click

import interp_scorer
from interp_scorer.cli import display
from interp_scorer.cli.options import PATH, candidate_option, language_option, run_argument


@click.command("feedback")
@run_argument
@click.option("--out", type=PATH, help="Default: feedback, in RUN.")
@candidate_option
@language_option
@click.option("--together", is_flag=True, help="Many sheets to a file, for printing.")
def write_feedback(language: str | None, **arguments: Any) -> None:
    """Write a printable feedback sheet for each candidate."""
    if language:
        arguments["language"] = language
    paths = interp_scorer.feedback(**arguments)
    display.print_text(
        t"Wrote {len(paths):,} file(s) to {paths[0].parent}. Print them from a browser."
    )
