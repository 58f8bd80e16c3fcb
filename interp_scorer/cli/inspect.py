"""The `inspect` command."""

from pathlib import Path

import click

from interp_scorer.cli.options import message_language_option, run_argument


@click.command("inspect")
@run_argument
@click.argument("candidate")
@click.argument("item", required=False)
@message_language_option
def inspect_responses(run: Path, candidate: str, item: str | None) -> None:
    """Show the evidence behind a candidate's mark for ITEM, or for every item."""
    from interp_scorer.cli.response_view import print_responses  # imports pandas

    print_responses(run, candidate, item)
