"""The `models` commands."""

from collections.abc import Sequence
from pathlib import Path
from string.templatelib import Template
from typing import TYPE_CHECKING

import click

import interp_scorer
from interp_scorer.cli import display
from interp_scorer.cli.options import (
    EXIT_SOME_FAILED,
    PATH,
    default_whisper_option,
    message_language_option,
)
from interp_scorer.inference.registry import SHORT_REVISION_LENGTH
from interp_scorer.messages import Message

if TYPE_CHECKING:
    from interp_scorer import Pretrained

mirror_option = click.option("--mirror", help="A mirror of the model hub. Default: HF_ENDPOINT.")


@click.group()
def models() -> None:
    """Download, verify and pack the pretrained models."""


@models.command("list")
@default_whisper_option
@message_language_option
def list_models(whisper: str) -> None:
    """Show which are on this machine, and where."""
    _print_models(interp_scorer.list_models(whisper=whisper), t"present")


@models.command("verify")
@default_whisper_option
@message_language_option
def verify_models(whisper: str) -> None:
    """Check every file against its checksum. Exits with 1 if one is missing or damaged."""
    pretrained_models = interp_scorer.list_models(whisper=whisper, verify=True)
    _print_models(pretrained_models, t"whole")
    if any(model.damaged or not model.folder for model in pretrained_models):
        display.print_text(
            t"Run 'interp-score models download', or 'interp-score models install FILE'."
        )
        click.get_current_context().exit(EXIT_SOME_FAILED)


@models.command("download")
@default_whisper_option
@mirror_option
@message_language_option
def download_models(whisper: str, mirror: str | None) -> None:
    """Download whatever is missing or damaged."""
    _print_models(interp_scorer.download_models(whisper=whisper, mirror=mirror), t"whole")


@models.command("pack")
@click.argument("file", type=PATH, default=".")
@default_whisper_option
@mirror_option
@message_language_option
def pack_models(file: Path, whisper: str, mirror: str | None) -> None:
    """Write them all to one zip file, for a machine with no internet."""
    pack_path = interp_scorer.pack_models(file, whisper=whisper, mirror=mirror)
    size_gb = pack_path.stat().st_size / 1e9
    display.print_text(
        t"Wrote {pack_path} ({size_gb:.1f} GB). Copy it across, and there run:\n\n"
        t'  interp-score models install "{pack_path.name}"'
    )


@models.command("install")
@click.argument("file", type=PATH)
@message_language_option
def install_models(file: Path) -> None:
    """Install a pack. No network is needed, then or afterwards."""
    display.print_text(t"Installed {', '.join(interp_scorer.install_models(file))}")


def _print_models(pretrained_models: Sequence[Pretrained], undamaged_label: Template) -> None:
    for model in pretrained_models:
        status = t"damaged ({', '.join(model.damaged)})" if model.damaged else undamaged_label
        revision = model.revision[:SHORT_REVISION_LENGTH] or Message(t"(not pinned)")
        display.print_text(t"{model.name} {revision}")
        display.print_text(
            t"  {Message(status)} in {model.folder}" if model.folder else t"  missing"
        )
