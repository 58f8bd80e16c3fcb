"""The `tables` command."""

from pathlib import Path
from typing import Any

import click

import interp_scorer
from interp_scorer.cli import display
from interp_scorer.cli.options import (
    PATH,
    candidate_option,
    item_option,
    message_language_option,
    run_argument,
)


@click.command("tables")
@run_argument
@click.option("--out", type=PATH, help="Default: tables, in RUN.")
@candidate_option
@item_option
@message_language_option
def write_tables(run: Path, out: Path | None, **arguments: Any) -> None:
    """Write tidy tables of every measure, word, pause, key point and transcript edit."""
    directory = out or run / "tables"
    for name, table in vars(interp_scorer.tables(run, directory, **arguments)).items():
        display.print_text(t"{directory / name}.csv: {len(table):,} row(s)")
