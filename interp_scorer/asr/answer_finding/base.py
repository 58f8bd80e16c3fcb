"""The interface of an answer finder."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol

from interp_scorer.data.cuts import Cut
from interp_scorer.data.items import Item, TimeSpan


class AnswerFinder(Protocol):
    """Finds the answers in a recording of a whole exam. It must be thread-safe."""

    def find_answers(
        self,
        path: Path,
        items: Sequence[Item],
        channel: int | None = None,
        given_spans: Mapping[Item, TimeSpan] | None = None,
    ) -> list[Cut]:
        """Return one non-empty `Cut` for each of `items`, which are in the order of the exam.

        An item in `given_spans` keeps its times, and the others are found around it. A skipped
        answer gets a silent span with one of `NO_ANSWER_DOUBTS`. The result depends only on the
        arguments. Raises `RecordingError` if the file is unreadable or exceeds a limit.
        """
