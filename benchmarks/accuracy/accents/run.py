"""Measure how accent affects marks, and what item-aware recognition wrongly credits."""

from pathlib import Path
from typing import TextIO

import click

from benchmarks.accuracy.accents.accent_archive import measure_accent_archive
from benchmarks.accuracy.accents.practice import measure_practice
from benchmarks.accuracy.accents.read_aloud import measure_read_aloud
from benchmarks.accuracy.accents.runner import AnswerRunner
from benchmarks.results import write_results
from corpora.speechocean762 import read_adult_clips
from recipes.common import EXISTING_DIRECTORY, work_option

QUICK_CLIP_COUNT = 120
QUICK_PRACTICE_COUNT = 60
FULL_PRACTICE_COUNT = 480


@click.command()
@click.argument("corpus_directory", metavar="SPEECHOCEAN", type=EXISTING_DIRECTORY)
@click.option(
    "--full",
    is_flag=True,
    help="Use the test speakers and items, and compare with recognition without the item.",
)
@click.option(
    "--archive",
    type=(EXISTING_DIRECTORY, click.File(encoding="utf-8")),
    metavar="DIRECTORY TEXT",
    help="The Speech Accent Archive's mandarin*.wav files, and a file of the paragraph read.",
)
@work_option
def main(
    corpus_directory: Path, full: bool, archive: tuple[Path, TextIO] | None, work_directory: Path
) -> None:
    """By default, run the quick tier on a sample of the train speakers and dev items."""
    tier = "full" if full else "quick"
    runner = AnswerRunner(work_directory / f"accents-{tier}")
    clips = read_adult_clips(corpus_directory, "test" if full else "train")
    practice_sample = ("test", FULL_PRACTICE_COUNT) if full else ("dev", QUICK_PRACTICE_COUNT)
    metrics = {
        "read_aloud": measure_read_aloud(clips if full else clips[:QUICK_CLIP_COUNT], runner, full),
        "practice": measure_practice(*practice_sample, runner, full),
    }
    if archive:
        paths, paragraph = sorted(archive[0].glob("mandarin*.wav")), archive[1].read().strip()
        metrics["accent_archive"] = measure_accent_archive(paths, paragraph, runner, full)
    click.echo(write_results(f"accents_{tier}", metrics).read_text(encoding="utf-8"))


if __name__ == "__main__":
    main()
