"""The `train` command."""

from typing import TYPE_CHECKING, Any

import click

import interp_scorer
from interp_scorer.cli import display, options
from interp_scorer.cli.options import PATH
from interp_scorer.messages import Message
from interp_scorer.training.methods import METHODS, describe_method

if TYPE_CHECKING:
    from interp_scorer import Training

GROUPING_NAMES = {
    "items": Message(t"items"),
    "candidates": Message(t"candidates"),
    "responses": Message(t"responses"),
}


@click.command("train")
@click.argument("marks", type=PATH)
@options.items_option
@click.option("--out", type=PATH, default="model", show_default=True, help="A new model folder.")
@click.option(
    "--max-method",
    type=click.Choice(METHODS),
    default=METHODS[-1],
    show_default=True,
    help="The most complex method to try. Only networks needs the train extra.",
)
@click.option("--seed", default=0, show_default=True)
@click.option("--device", default="cpu", show_default=True, help="cpu or cuda.")
@options.default_whisper_option
@options.tagger_option
@options.message_language_option
@options.add_rubric_options
def train_model(**arguments: Any) -> None:
    """Fit the scorer to your examiners, from a table of marked responses.

    MARKS has the columns candidate, item, transcript or file, and mark (or mark_1, mark_2, ...).
    Marks run from 0 to 2 unless --scale says otherwise.
    """
    with display.show_progress(t"Reading") as on_progress:
        training = interp_scorer.train(**arguments, on_progress=on_progress)
    _print_training(training)


def _print_training(training: Training) -> None:
    groups = GROUPING_NAMES[training.held_out]
    display.print_text(t"{training.responses} responses, validated on unseen {groups}:")
    table = display.create_table([t"method"], [t"error (RMSE)", "r", "QWK", t"same level"])
    results = {row["method"]: row for row in training.trials.to_dict("records")}
    for method, row in results.items():
        metrics = (f"{row[column]:.3f}" for column in ("rmse", "r", "qwk"))
        table.add_row(method, *metrics, f"{row['consistency']:.1%}")
    display.print_rich("", table, "")
    display.print_text(describe_method(training.method))
    if training.method != "default":
        before, after = results["default"], results[training.method]
        display.print_text(
            t"Against the default, the error fell by {1 - after['rmse'] / before['rmse']:.0%} and "
            t"the same level went from {before['consistency']:.0%} to {after['consistency']:.0%}."
        )
    if training.retrained:
        display.print_text(t"Retrained on their own marks: {', '.join(training.retrained)}.")
    display.print_text(t'Score with --model "{training.folder}"')
