"""The `review` command."""

import signal
from contextlib import suppress
from typing import Any

import click

import interp_scorer
from interp_scorer.cli import display
from interp_scorer.cli.messages import create_translator
from interp_scorer.cli.options import audio_option, message_language_option, run_argument


@click.command("review")
@run_argument
@click.option("--examiner", help="Your name. Default: the app asks for it.")
@click.option("--blind", is_flag=True, help="Never show the machine's marks.")
@audio_option
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any free one.")
@click.option("--browser/--no-browser", default=True, help="Whether to open the link.")
@message_language_option
def serve_review_app(**arguments: Any) -> None:
    """Hear, inspect and mark a run's responses in your browser."""

    def print_url(url: str) -> None:
        display.print_text(t"Open {url}\nMarks are saved as they are given. Press Ctrl-C to stop.")

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the exports are flushed
    with suppress(KeyboardInterrupt):
        interp_scorer.review(**arguments, on_ready=print_url, format_error=create_translator())
