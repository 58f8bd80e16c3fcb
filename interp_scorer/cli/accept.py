"""The `accept` command."""

from pathlib import Path

import click

import interp_scorer
from interp_scorer.cli import display
from interp_scorer.cli.options import PATH, items_option, message_language_option


@click.command("accept")
@click.argument("wordings", type=PATH)
@items_option
@click.option("--out", type=PATH, default="items-new.csv", show_default=True)
@message_language_option
def accept_wordings(wordings: Path, items: Path | None, out: Path) -> None:
    """Write a new item sheet with the suggested wordings that you accepted."""
    added_count = interp_scorer.accept(wordings, items, out)
    display.print_text(t'Added {added_count} wording(s). Score with --items "{out}"')
