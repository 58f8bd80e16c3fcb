"""The `app` command."""

import signal
from contextlib import suppress
from typing import Any

import click

import interp_scorer
from interp_scorer.cli import display
from interp_scorer.cli.options import PATH, message_language_option


@click.command("app")
@click.argument("directory", type=PATH, required=False)
@click.option("--examiner", help="Your name. Default: the app asks for it.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any free one.")
@click.option("--browser/--no-browser", default=True, help="Whether to open the link.")
@message_language_option
def serve_office_app(**arguments: Any) -> None:
    """Set up, score, review and export exams in your browser.

    New exams are created in DIRECTORY: by default, interp-score in your documents.
    """

    def print_url(url: str) -> None:
        display.print_text(
            t"Open {url}\nKeep this window open. To stop, press Quit on the page, or Ctrl-C here."
        )

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the exports are flushed
    with suppress(KeyboardInterrupt):
        interp_scorer.app(**arguments, on_ready=print_url)
