"""The `suggest` command."""

from pathlib import Path
from typing import Any

import click

import interp_scorer
from interp_scorer.cli import display
from interp_scorer.cli.options import PATH, add_rubric_options, message_language_option


@click.command("suggest")
@click.argument("items", type=PATH)
@click.option("--marks", type=PATH, help="A marked table. Its best answers are searched too.")
@click.option("--out", type=PATH, default="wordings.csv", show_default=True)
@add_rubric_options
@message_language_option
def suggest_wordings(items: Path, out: Path, **arguments: Any) -> None:
    """Suggest more wordings for the key points of an item sheet."""
    with display.show_progress(t"Searching") as on_progress:
        count = len(interp_scorer.suggest(items, out=out, **arguments, on_progress=on_progress))
    if not count:
        display.print_text(t"No new wordings found.")
        return
    display.print_text(
        t"{count} suggestion(s) in {out}. Type yes under 'accept' beside the right ones, then:\n\n"
        t'  interp-score accept "{out}" --items "{items}"'
    )
