"""The `score` and `demo` commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import interp_scorer
from interp_scorer.api.init import SAMPLE_EXAM
from interp_scorer.cli import display, options
from interp_scorer.cli.options import EXIT_SOME_FAILED, PATH
from interp_scorer.data.thresholds import Threshold, parse_section_minimums
from interp_scorer.inference.registry import DEFAULT_WHISPER

if TYPE_CHECKING:
    from interp_scorer import Run

DEMO_NUMBER_COLUMNS = ("score", "keywords", "content", "grammar", "fluency")


def parse_fraction(text: str) -> float:
    """Parse 0.2 or 20%."""
    return float(text[:-1]) / 100 if text.endswith(("%", "％")) else float(text)


def _parse_minimums(
    _context: click.Context, _parameter: click.Parameter, lists: tuple[str, ...]
) -> dict[str, Threshold] | None:
    return parse_section_minimums("\n".join(lists)) if lists else None


@click.command("score")
@options.responses_argument
@options.items_option
@click.option("--out", type=PATH, default="results", show_default=True, help="Run folder.")
@click.option("--model", type=PATH, help="Model folder, or 'default' for the built-in model.")
@options.roster_option
@click.option(
    "--review-share",
    type=parse_fraction,
    metavar="SHARE",
    help="How much examiners can hear, such as 20%.",
)
@click.option("--pass-mark", type=float, help="The lowest mean score that passes, on the scale.")
@click.option("--pass-total", metavar="POINTS", help="The lowest total that passes: 6, or 60%.")
@click.option(
    "--section-minimums",
    multiple=True,
    callback=_parse_minimums,
    metavar="LIST",
    help='The points needed in each section, such as "A=12,B=60%".',
)
@click.option("--pass-count", metavar="COUNT", help="How many items must pass, such as 11.")
@click.option("--item-pass-mark", metavar="SCORE", help="What passes an item: 1.5, or 2/3.")
@click.option("--examiners", type=int, help="How many mark a queued response: 1 or 2.")
@click.option(
    "--mark-tolerance", type=float, help="How far two marks may differ before a third decides."
)
@click.option("--exam-name", help="The title of the mark sheet. Default: the input's name.")
@options.language_option
@options.pattern_option
@options.channel_option
@click.option("--whisper", help=f"Hub name or folder. A new run has {DEFAULT_WHISPER}.")
@options.tagger_option
@click.option(
    "--item-aware/--no-item-aware",
    default=None,
    help="Let the item's words replace misheard ones. A new run does.",
)
@options.add_rubric_options
@click.option(
    "--linear-scale", is_flag=True, help="Move a run from before 0.7.0 to the linear scale."
)
@click.option("--same-exam", is_flag=True, help="Go on, though responses are gone or changed.")
@click.option("--reset", is_flag=True, help="Forget the run's earlier options, but not its model.")
@click.option(
    "--workers", type=int, help="Responses at a time. Default: one for each core, up to 16."
)
@click.option("--device", help="cpu or cuda. Default: a CUDA GPU if there is one.")
@click.option("--cluster", metavar="FOLDER", help="From `cluster init`; or tls://HOST:8786.")
def score_exam(**arguments: Any) -> None:
    """Score a folder of recordings or a responses table.

    Run again, it scores only what is new or changed, with the run's own model and options unless
    you give others. Exits with 0, with 1 if some rows failed, or with 2 if it could not start.
    """
    with (
        display.show_progress(t"Finding answers") as on_finding_progress,
        display.show_progress() as on_progress,
    ):
        run = interp_scorer.score(
            **arguments, on_finding_progress=on_finding_progress, on_progress=on_progress
        )
    _exit_with_summary(run)


@click.command("demo")
@click.option("--out", type=PATH, default="demo-results", show_default=True, help="Run folder.")
@options.message_language_option
def score_demo(out: Path) -> None:
    """Score the sample exam: synthetic voices at all four levels."""
    with display.show_progress() as on_progress:
        run = interp_scorer.score(SAMPLE_EXAM / "audio", out=out, on_progress=on_progress)
    table = display.create_table(
        (t"candidate", t"item", t"level"),
        [display.get_label("scores", column) for column in DEMO_NUMBER_COLUMNS],
    )
    for row in run.scores.to_dict("records"):
        numbers = (f"{row[column]:.2f}" for column in DEMO_NUMBER_COLUMNS)
        table.add_row(row["candidate"], row["item"], row["level"], *numbers)
    display.print_rich(table, "")
    _exit_with_summary(run)


def _exit_with_summary(run: Run) -> None:
    display.print_run_summary(run)
    has_failures = (run.scores["status"] == "failed").any()
    click.get_current_context().exit(EXIT_SOME_FAILED if has_failures else 0)
