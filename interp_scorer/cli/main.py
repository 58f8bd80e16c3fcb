"""The `interp-score` command group. Each subcommand is one call to the Python API."""

import difflib
from pathlib import Path
from typing import Any

import click

import interp_scorer
from interp_scorer.cli import display
from interp_scorer.cli.accept import accept_wordings
from interp_scorer.cli.app import serve_office_app
from interp_scorer.cli.check import check_exam
from interp_scorer.cli.cluster import cluster
from interp_scorer.cli.essay import essay
from interp_scorer.cli.evaluate import evaluate_run
from interp_scorer.cli.feedback import write_feedback
from interp_scorer.cli.finalise import finalize_run
from interp_scorer.cli.init import init_exam
from interp_scorer.cli.inspect import inspect_responses
from interp_scorer.cli.models import models
from interp_scorer.cli.options import EXIT_ERROR, EXIT_INTERRUPTED
from interp_scorer.cli.recover import recover_run
from interp_scorer.cli.review import serve_review_app
from interp_scorer.cli.score import score_demo, score_exam
from interp_scorer.cli.settle import import_marks
from interp_scorer.cli.suggest import suggest_wordings
from interp_scorer.cli.tables import write_tables
from interp_scorer.cli.textgrids import write_textgrids
from interp_scorer.cli.train import train_model
from interp_scorer.errors import InterpScoreError

COMMANDS = [
    accept_wordings, check_exam, cluster, essay, evaluate_run, finalize_run, import_marks,
    init_exam, inspect_responses, models, recover_run, score_demo, score_exam, serve_office_app,
    serve_review_app, suggest_wordings, train_model, write_feedback, write_tables, write_textgrids,
]  # fmt: skip


class MainGroup(click.Group):
    """Runs `score` if no command is named, and turns errors into exit statuses."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*self.commands, *ctx.help_option_names, "--version"):
            suggestions = difflib.get_close_matches(args[0], self.commands)
            if suggestions and not Path(args[0]).exists():
                ctx.fail(
                    f"No command, folder or table named '{args[0]}'. "
                    f"Did you mean '{suggestions[0]}'?"
                )
            args = ["score", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        display.configure_output()
        try:
            return super().invoke(ctx)
        except InterpScoreError as error:
            display.print_error(error)
            ctx.exit(EXIT_ERROR)
        except KeyboardInterrupt:
            display.print_text(
                t"Stopped. Finished work is saved; the same command carries on.", to_stderr=True
            )
            ctx.exit(EXIT_INTERRUPTED)


@click.group(
    cls=MainGroup, commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(interp_scorer.__version__)
def main() -> None:
    """Mark spoken Chinese-to-English interpretation.

    `interp-score audio/` is short for `interp-score score audio/`.
    """
