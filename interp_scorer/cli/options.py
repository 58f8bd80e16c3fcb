"""The arguments, options and exit statuses that several commands use."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import interp_scorer
from interp_scorer.catalogs import LANGUAGES
from interp_scorer.cli.messages import LANGUAGE_KEY, LANGUAGE_VARIABLE
from interp_scorer.inference.registry import DEFAULT_WHISPER

EXIT_SOME_FAILED, EXIT_ERROR, EXIT_INTERRUPTED = 1, 2, 130

PATH = click.Path(path_type=Path)
responses_argument = click.argument("responses", type=PATH)
run_argument = click.argument("run", type=PATH)
items_option = click.option(
    "--items",
    type=PATH,
    help="Item sheet. Default: items.csv or .xlsx in the folder or its parent.",
)
pattern_option = click.option(
    "--pattern", help='How recordings are named, e.g. "{item}-{candidate}".'
)
roster_option = click.option(
    "--roster", type=PATH, help="Who was entered. Default: roster.csv or .xlsx, found like --items."
)
channel_option = click.option("--channel", type=int, help="The candidate's: 1 is left, 2 is right.")
default_whisper_option = click.option(
    "--whisper", default=DEFAULT_WHISPER, show_default=True, help="Hub name or folder."
)
tagger_option = click.option(
    "--tagger", help="A compact tagger's .safetensors file, or 'built-in'."
)
candidate_option = click.option("--candidate", help="Only this candidate.")
item_option = click.option("--item", help="Only this item.")
audio_option = click.option("--audio", type=PATH, help="The recordings' folder, if it has moved.")


def _store_language(context: click.Context, _: click.Parameter, language: str | None) -> str | None:
    context.meta[LANGUAGE_KEY] = language
    return language


_create_language_option = functools.partial(
    click.option,
    "--language",
    type=click.Choice(LANGUAGES),
    envvar=LANGUAGE_VARIABLE,
    show_envvar=True,
    callback=_store_language,
)
# The command receives `language`, which is None unless it is given.
language_option = _create_language_option(help="Of messages, and of the files written.")
message_language_option = _create_language_option(expose_value=False, help="Of messages.")


def add_rubric_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add three options, which `command` receives as one `rubric` argument if any is set."""

    @click.option("--scale", help="The marks' range, such as 0-100.")
    @click.option("--step", type=float, help="What scores are rounded to, such as 0.5.")
    @click.option("--levels", help="Where each level starts, such as A=85,B=70,C=60,D=0.")
    @functools.wraps(command)
    def wrapper(scale: str | None, step: float | None, levels: str | None, **options: Any) -> None:
        if (scale, step, levels) != (None, None, None):
            options["rubric"] = functools.partial(interp_scorer.Rubric.parse, scale, step, levels)
        command(**options)

    return wrapper
