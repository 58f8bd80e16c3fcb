"""Memoize the pretrained models and their outputs, so that a forked child starts at once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

import click

from interp_scorer.cli import display
from interp_scorer.data.responses import Response
from interp_scorer.execution import loading
from interp_scorer.scoring.scorer import Scorer
from interp_scorer.storage import checkpoints


@contextmanager
def memoize_models(cache_directory: Path) -> Iterator[None]:
    """Also put checkpoints in `cache_directory`, and print progress after every response.

    The scoring model is still read and verified by each command, and its checksum keys the outputs.
    """
    extractors: list[Any] = []
    load_extractor = loading.load_feature_extractor

    def load_extractor_once(*arguments: Any) -> Any:  # `train` keeps the pretrained models
        if not extractors:
            extractors.append(load_extractor(*arguments))
        return extractors[0]

    load_whisper = cache(loading.Whisper)
    with (
        patch.object(loading, "load_feature_extractor", load_extractor_once),
        patch.object(loading, "Whisper", lambda name, _, device: load_whisper(name, 1, device)),
        patch.object(Scorer, "score_response", _memoize_method(Scorer.score_response)),
        patch.object(
            Scorer, "extract_training_features", _memoize_method(Scorer.extract_training_features)
        ),
        patch.object(checkpoints, "get_cache_directory", lambda: cache_directory),
        patch.object(display, "show_progress", _print_progress),
    ):
        yield


def _memoize_method(method: Callable[..., Any]) -> Callable[..., Any]:
    outputs = {}

    def get_output(scorer: Scorer, response: Response, *args: Any, **kwargs: Any) -> Any:
        key = scorer.model.checksum, repr(response), kwargs.get("corrected_transcript")
        if key not in outputs:
            outputs[key] = method(scorer, response, *args, **kwargs)
        return outputs[key]

    return get_output


@contextmanager
def _print_progress(label: str = "Scoring") -> Iterator[Callable[[int, int], None]]:
    yield lambda count, total_count: click.echo(f"{label} | {count}/{total_count},", err=True)
