"""The `textgrids` command."""

from pathlib import Path
from typing import Any

import click

import interp_scorer
from interp_scorer.cli import display, options


@click.command("textgrids")
@options.run_argument
@click.option("--out", type=options.PATH, help="Default: textgrids, in RUN.")
@options.candidate_option
@options.item_option
@options.audio_option
@options.message_language_option
def write_textgrids(run: Path, out: Path | None, **arguments: Any) -> None:
    """Align words with the recordings, and write a Praat TextGrid for each response."""
    directory = out or run / "textgrids"
    with display.show_progress(t"Aligning") as on_progress:
        words = interp_scorer.textgrids(run, directory, **arguments, on_progress=on_progress)
    display.print_text(
        t"Aligned {len(words):,} word(s). TextGrids and word_times.csv are in {directory}"
    )
