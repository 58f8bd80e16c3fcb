"""The `evaluate` command."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import interp_scorer
from interp_scorer.cli import display
from interp_scorer.cli.options import PATH, add_rubric_options, language_option, run_argument
from interp_scorer.messages import Message

if TYPE_CHECKING:
    from interp_scorer import Evaluation
    from interp_scorer.evaluation.bootstrap import Estimate

CHECK_LABELS = {True: Message(t"met"), False: Message(t"MISSED"), None: Message(t"unsure")}
VERDICT_LABELS = {
    "pass": Message(t"Verdict: pass"),
    "fail": Message(t"Verdict: fail"),
    "inconclusive": Message(t"Verdict: inconclusive"),
}


@click.command("evaluate")
@run_argument
@click.option(
    "--marks",
    type=PATH,
    help="Table of candidate, item and mark. Default: the blind marks of the random sample.",
)
@click.option("--out", type=PATH, help="Folder for the page and the JSON. Default: RUN.")
@click.option("--group", "groups", multiple=True, help="A column to compare groups by. Repeatable.")
@language_option
@add_rubric_options
def evaluate_run(**arguments: Any) -> None:
    """Compare the scores in a run folder with your examiners' marks.

    For an essay run, the table has id and mark. Marks are on the run's scale unless --scale says
    otherwise. Exits with 0 whatever the verdict.
    """
    _print_evaluation(interp_scorer.evaluate(**arguments), arguments["out"] or arguments["run"])


def _print_evaluation(evaluation: Evaluation, directory: Path) -> None:
    overall = evaluation.overall
    consistency = overall["consistency"].value
    display.print_text(t"{overall.responses} responses. Same level: {consistency:.1%}")
    if evaluation.has_combined_marks:
        display.print_text(t"The checks compare the machine with each response's first examiner.")
    table = display.create_table([t"check"], [t"found", t"95% interval", t"required", t"result"])
    for row in _iter_table_rows(evaluation):
        table.add_row(*map(display.translate_text, row))
    display.print_rich("", table, "")
    for notice in evaluation.notices:
        text = notice.text
        display.print_message(t"Warning: {text}" if notice.invalidates else t"Note: {text}")
    display.print_text(t"{VERDICT_LABELS[evaluation.verdict]}. {evaluation.reason}")
    html_path, json_path = directory / "evaluation.html", directory / "evaluation.json"
    display.print_text(t"Details: {html_path} and {json_path}")


def _iter_table_rows(evaluation: Evaluation) -> Iterator[tuple[str, ...]]:
    overall = evaluation.overall
    for check in evaluation.checks:
        yield check.name, *_format_estimate(check.estimate), check.required, CHECK_LABELS[check.met]
    if evaluation.has_combined_marks:
        yield Message(t"With mean or final mark (r)"), *_format_estimate(overall["r"])
        yield Message(t"With mean or final mark (QWK)"), *_format_estimate(overall["qwk"])
    if "prmse" in overall.measures:
        yield "PRMSE", *_format_estimate(overall["prmse"])
    if evaluation.examiners:
        yield Message(t"Between examiners (r)"), *_format_estimate(evaluation.examiners["r"])


def _format_estimate(estimate: Estimate) -> tuple[str, str]:
    """Return the value and its confidence interval."""
    return (
        Message(t"undefined") if estimate.value is None else f"{estimate.value:.3f}",
        "" if estimate.low is None else Message(t"{estimate.low:.2f} to {estimate.high:.2f}"),
    )
