"""Warnings about an input that can be read, which are logged unless a caller collects them."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from string.templatelib import Template

from interp_scorer.messages import to_message

logger = logging.getLogger(__name__)

_collected_warnings: ContextVar[list[str]] = ContextVar("collected_warnings")


def report_warning(message: str | Template) -> None:
    """Add `message` to the list of the enclosing `collect_warnings`, or else log it."""
    message = to_message(message)
    if (messages := _collected_warnings.get(None)) is None:
        logger.warning("%s", message)
    else:
        messages.append(message)


@contextmanager
def collect_warnings() -> Iterator[list[str]]:
    """Yield a list that receives the block's warnings. If the block raises, they are logged."""
    messages: list[str] = []
    try:
        with _collected_warnings.set(messages):
            yield messages
    except Exception:
        for message in messages:
            report_warning(message)
        raise
