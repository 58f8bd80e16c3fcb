"""The `essay` commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import interp_scorer
from interp_scorer.cli import display
from interp_scorer.cli.options import EXIT_SOME_FAILED, PATH, message_language_option
from interp_scorer.essay.registry import DEFAULT_METHOD, METHODS

if TYPE_CHECKING:
    from interp_scorer import EssayRun, EssayTraining

RESOURCE_PATH = click.Path(exists=True, resolve_path=True)


@click.group()
def essay() -> None:
    """Train on marked essays, and score others."""


@essay.command("train")
@click.argument("table", type=PATH)
@click.option("--out", type=PATH, default="essay-model", show_default=True, help="A new folder.")
@click.option("--scale", help="The marks' range, such as 0-30. Default: lowest to highest given.")
@click.option("--step", type=float, help="What scores are rounded to. Default: as the marks are.")
@click.option("--seed", default=0, show_default=True)
@click.option(
    "--method",
    type=click.Choice(list(METHODS)),
    default=DEFAULT_METHOD,
    show_default=True,
    help="The options below are for the other two, which are the papers'.",
)
@click.option("--glove", type=RESOURCE_PATH, help="Word vectors, such as glove.6B.50d.txt.")
@click.option("--wordnet", type=RESOURCE_PATH, help="The folder of WordNet's database files.")
@click.option(
    "--norms", type=RESOURCE_PATH, multiple=True, help="A table of word norms. Repeatable."
)
@click.option("--encoder", help="A transformer's hub name or folder.")
@click.option("--long-encoder", help="One for prompts with long essays.")
@click.option("--fine-tune", is_flag=True, help="Train the encoder too.")
@click.option("--device", help="cpu or cuda.")
@message_language_option
def train_essays(table: Path, out: Path, step: float | None, **options: Any) -> None:
    """Fit a scorer to your marks.

    TABLE has the columns id, essay and mark (or mark_1, mark_2, ...). For several prompts, add a
    prompt column with each one's text.
    """
    # A method rejects a setting that it lacks, so only the options that were set are passed.
    arguments = {name: value for name, value in options.items() if value}
    with display.show_progress(t"Reading") as on_progress:
        training = interp_scorer.train_essays(
            table, out, step=step, **arguments, on_progress=on_progress
        )
    _print_training_summary(training)


@essay.command("score")
@click.argument("table", type=PATH)
@click.option("--model", type=PATH, required=True, help="A folder that `essay train` made.")
@click.option("--out", type=PATH, default="essay-results", show_default=True, help="Run folder.")
@message_language_option
def score_essays(table: Path, model: Path, out: Path) -> None:
    """Score a table of id and essay, and write scores.csv and features.csv.

    Exits with 0, with 1 if some essays got no score, or with 2 if it could not start.
    """
    with display.show_progress() as on_progress:
        run = interp_scorer.score_essays(table, model, out, on_progress=on_progress)
    _print_run_summary(run)
    click.get_current_context().exit(EXIT_SOME_FAILED if run.scores["score"].isna().any() else 0)


def _print_training_summary(training: EssayTraining) -> None:
    table = display.create_table([t"prompt"], [t"essays", t"scale", t"step", "r", "QWK"])
    for prompt in training.prompts.to_dict("records"):
        table.add_row(
            prompt["label"] or display.translate_text(t"(not given)"),
            str(prompt["essays"]),
            prompt["scale"],
            f"{prompt['step']:g}",
            f"{prompt['r']:.3f}",
            f"{prompt['qwk']:.3f}",
        )
    display.print_text(t"Agreement with your marks, on essays that were held out:")
    display.print_rich("", table, "")
    display.print_text(t'Score with: interp-score essay score TABLE --model "{training.folder}"')


def _print_run_summary(run: EssayRun) -> None:
    scores, flags = run.scores["score"], run.scores["flags"]
    display.print_text(
        t"Scored {scores.count()} of {len(scores)} essay(s): {run.folder / 'scores.csv'}"
    )
    flagged = flags[flags != ""]
    if not flagged.empty:
        flag_counts = flagged.str.split(";").explode().value_counts()
        reasons = ", ".join(f"{count} {flag}" for flag, count in flag_counts.items())
        display.print_text(t"A person should read the {len(flagged)} with flags: {reasons}")
