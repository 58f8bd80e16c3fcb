"""The `init` command."""

from pathlib import Path

import click

import interp_scorer
from interp_scorer.cli import display
from interp_scorer.cli.options import PATH, message_language_option


@click.command("init")
@click.argument("directory", type=PATH, metavar="FOLDER")
@message_language_option
def init_exam(directory: Path) -> None:
    """Make a starter exam folder to edit."""
    interp_scorer.init(directory)
    audio = directory / "audio"
    display.print_text(
        t"Made a sample exam. Put your items in {directory / 'items.csv'}, and replace the\n"
        t"recordings in {audio} with yours, named <candidate>_<item>. Then run:\n\n"
        t'  interp-score check "{audio}"\n  interp-score "{audio}"'
    )
