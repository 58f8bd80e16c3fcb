"""The `check` command."""

from typing import Any

import click

import interp_scorer
from interp_scorer.cli import display, options


@click.command("check")
@options.responses_argument
@options.items_option
@options.roster_option
@options.pattern_option
@options.channel_option
def check_exam(**arguments: Any) -> None:
    """Find problems in the tables and recordings; score nothing.

    Exits with 0, with 1 if there are problems, or with 2 if scoring could not start.
    """
    findings = interp_scorer.check(**arguments)
    display.print_text(
        t"{findings.responses} responses, {findings.candidates} candidate(s), "
        t"{findings.items} items."
    )
    for note in findings.notes:
        display.print_message(t"Note: {note}")
    for problem in findings.problems:
        display.print_message(t"Problem: {problem}")
    count = len(findings.problems)
    display.print_text(t"{count} problem(s)." if count else t"Ready to score.")
    click.get_current_context().exit(options.EXIT_SOME_FAILED if findings.problems else 0)
