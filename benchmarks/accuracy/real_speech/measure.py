"""Score real learners' recordings through the command line, and count flags and errors."""

import subprocess
import sys
from pathlib import Path
from typing import Any

import click
import pandas as pd

from benchmarks.read_aloud import compute_word_error_rate, read_scores, write_exam
from benchmarks.results import write_results
from corpora.speechocean762 import read_clips
from recipes.common import EXISTING_DIRECTORY


@click.command()
@click.argument("corpus_directory", metavar="SPEECHOCEAN", type=EXISTING_DIRECTORY)
@click.option("--work", "work_directory", type=Path, default="work/real_speech", show_default=True)
@click.option("--limit", "max_clip_count", type=int, help="Use only this many clips.")
def main(corpus_directory: Path, work_directory: Path, max_clip_count: int | None) -> None:
    """Score the adults in the test split of SPEECHOCEAN (speechocean762)."""
    clips = read_clips(corpus_directory, "test").query("adult").reset_index(drop=True)
    clips = clips[:max_clip_count]
    audio_directory, run_directory = write_exam(clips, work_directory), work_directory / "run"
    exit_status = subprocess.call(
        [sys.executable, "-m", "interp_scorer", audio_directory, "--out", run_directory]
    )
    metrics = compute_metrics(clips, read_scores(clips, run_directory))

    click.echo(f"{len(clips)} clips, exit status {exit_status}")
    click.echo(f"Statuses: {metrics['status_counts']}")
    click.echo(
        f"Flagged as not English or no speech: {metrics['rejected_count']} "
        f"({metrics['rejected_fraction']:.2%}); of the least fluent tenth, "
        f"{metrics['lowest_decile_rejected_count']} "
        f"({metrics['lowest_decile_rejected_fraction']:.2%})"
    )
    click.echo(f"Flags: {metrics['flag_counts']}")
    click.echo(
        f"Below A: {metrics['below_a_count']}, of which {metrics['below_a_not_queued_count']} "
        "not queued"
    )
    click.echo(f"Word error rate: {metrics['word_error_rate']:.1%}")
    click.echo(f"Fluency against the raters' mean: r = {metrics['fluency_r']:.3f}")
    write_results("real_speech", {"exit_status": exit_status, **metrics})


def compute_metrics(clips: pd.DataFrame, scores: pd.DataFrame) -> dict[str, Any]:
    """Summarize `scores`, which has the row of scores.csv for each row of `clips`."""
    is_rejected = scores["flags"].str.contains("not_english|no_speech")
    lowest_decile = clips["fluency_mean"].nsmallest(max(len(clips) // 10, 1)).index
    is_below_a = scores["level"] != "A"
    return {
        "clip_count": len(clips),
        "status_counts": scores["status"].value_counts().to_dict(),
        "rejected_count": is_rejected.sum(),
        "rejected_fraction": is_rejected.mean(),
        "lowest_decile_rejected_count": is_rejected[lowest_decile].sum(),
        "lowest_decile_rejected_fraction": is_rejected[lowest_decile].mean(),
        "flag_counts": scores["flags"].str.get_dummies(";").sum().to_dict(),
        "below_a_count": is_below_a.sum(),
        "below_a_not_queued_count": (is_below_a & (scores["status"] == "scored")).sum(),
        "word_error_rate": compute_word_error_rate(clips["text"], scores["transcript"]),
        "fluency_r": scores["fluency"].corr(clips["fluency_mean"]),
    }


if __name__ == "__main__":
    main()
