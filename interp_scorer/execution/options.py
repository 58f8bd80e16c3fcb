"""Merge the options of a call with those that the run remembers."""

import logging
import os
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from interp_scorer.messages import Message
from interp_scorer.storage.records import RunMetadata, RunOptions

logger = logging.getLogger(__name__)


def inherit_options(options: RunOptions, metadata: RunMetadata, input_path: Path) -> RunOptions:
    """Fill each of `options` that is None with the run's stored value."""
    inherited = {
        name: value
        for name, value in asdict(metadata.options).items()
        if value is not None and getattr(options, name) is None
    }
    if relative_path := inherited.get("items"):
        # The item sheet may have moved with the input, or stayed where it was.
        bases = filter(None, (input_path.resolve(), metadata.input_path))
        paths = [Path(os.path.normpath(base / relative_path)) for base in bases]
        inherited["items"] = next(filter(Path.exists, paths), paths[0])
    if inherited:
        listing = " ".join(f"`{name}={value}`" for name, value in inherited.items())
        logger.info(Message(t"Keeping this run's options, unless you add `reset=True`: {listing}"))
    return replace(options, **inherited)


def make_paths_relative(options: RunOptions, input_path: Path) -> RunOptions:
    """Make the item sheet's path relative to `input_path`, so that an exam can be moved."""
    if not options.items:
        return options
    path = options.items.resolve()
    with suppress(ValueError):  # it is on another drive
        path = Path(os.path.relpath(path, input_path.resolve()))
    return replace(options, items=path)
