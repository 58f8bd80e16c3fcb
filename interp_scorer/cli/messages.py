"""Put the library's messages in the user's language, and name options instead of parameters."""

import os
import re
from collections.abc import Callable, Iterator

import click

from interp_scorer.catalogs import DEFAULT_LANGUAGE, LANGUAGES
from interp_scorer.messages import translate_message

LANGUAGE_VARIABLE = "INTERP_SCORE_LANGUAGE"
LANGUAGE_KEY = "interp_scorer.language"  # in `Context.meta`, which nested contexts share

# The public functions whose command has another name.
COMMAND_NAMES = {
    "download_models": "models download",
    "install_models": "models install",
    "list_models": "models list",
    "pack_models": "models pack",
    "score_essays": "essay score",
    "train_essays": "essay train",
}
_CODE_SPAN = re.compile(r"`(?P<name>\w+)(?:=(?P<value>[^`]*)|\((?P<arguments>[^`]*)\))?`")
_ARGUMENT = re.compile(r'(?:(?P<name>\w+)=)?(?P<value>"[^"]*"|[^,\s]+)')


def get_language(context: click.Context | None = None) -> str:
    """Return the language of `--language`, or else of `LANGUAGE_VARIABLE`, or else English."""
    context = context or click.get_current_context(silent=True)
    language = (context and context.meta.get(LANGUAGE_KEY)) or os.environ.get(LANGUAGE_VARIABLE)
    return language if language in LANGUAGES else DEFAULT_LANGUAGE


def create_translator() -> Callable[[str], str]:
    """Return a function that prepares a message for the terminal. Other threads may call it."""
    context = click.get_current_context().find_root()
    root = context.command
    assert isinstance(root, click.Group)
    return lambda text: rewrite_code_spans(translate_message(text, get_language(context)), root)


def rewrite_code_spans(message: str, root: click.Group) -> str:
    """Rewrite each code span that names an option or a command of `root`; leave any other text.

    For example, `same_exam=True` becomes --same-exam, and `finalise("run", undo=True)` becomes
    interp-score finalise "run" --undo.
    """
    if "`" not in message:
        return message
    flags = {str(option.name): option.opts[0] for option in _iter_options(root)}

    def format_option(name: str, value: str | None) -> str:
        if value in (None, "True"):
            return flags[name]
        return f"{flags[name]} {value.strip('"') if ' ' not in value else value}"

    def translate_span(span: re.Match[str]) -> str:
        name = span["name"]
        if span["arguments"] is None:
            return format_option(name, span["value"]) if name in flags else span[0]
        if name not in COMMAND_NAMES and name not in root.commands:
            return span[0]
        arguments = [
            format_option(argument["name"], argument["value"])
            if argument["name"] in flags
            else argument["value"]
            for argument in _ARGUMENT.finditer(span["arguments"])
        ]
        return " ".join(["interp-score", COMMAND_NAMES.get(name, name), *arguments])

    return _CODE_SPAN.sub(translate_span, message)


def _iter_options(command: click.Command) -> Iterator[click.Option]:
    yield from (parameter for parameter in command.params if isinstance(parameter, click.Option))
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            yield from _iter_options(subcommand)
