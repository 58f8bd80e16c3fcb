"""The exceptions that a user can act on, and helpers to report them.

A message names a parameter in backticks, as `out` or `same_exam=True`, and a public function as a
call, as `finalise(undo=True)`. The CLI translates both to its options and commands.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from string.templatelib import Template

from interp_scorer.messages import join_messages, to_message

MAX_LISTED_NAMES = 8


class InterpScoreError(Exception):
    """Base class of every exception that this package raises on purpose."""

    def __init__(self, message: str | Template = "") -> None:
        super().__init__(to_message(message))


class InputError(InterpScoreError):
    """The input files or arguments are invalid. `problems` lists every cause."""

    def __init__(self, *problems: str | Template) -> None:
        self.problems = tuple(map(to_message, problems))
        super().__init__(join_messages("\n", self.problems))


class ModelError(InterpScoreError):
    """A model cannot be downloaded, converted or loaded."""


class RecordingError(InterpScoreError):
    """One recording cannot be scored. `flag` is the flag that its row gets."""

    def __init__(self, message: str | Template, flag: str = "unreadable") -> None:
        super().__init__(message)
        self.flag = flag


class ErrorCollector:
    """Accumulates `InputError`s, so that a user sees every problem in one run."""

    def __init__(self) -> None:
        self._problems: list[str] = []

    @contextmanager
    def collect_errors(self) -> Iterator[None]:
        """Record and suppress an `InputError` that the block raises."""
        try:
            yield
        except InputError as error:
            self._problems += error.problems

    def raise_errors(self) -> None:
        """Raise one `InputError` with all recorded problems, if there are any."""
        if self._problems:
            raise InputError(*self._problems)


def map_collecting_errors[Input, Output](
    function: Callable[[Input], Output], inputs: Iterable[Input]
) -> list[Output]:
    """Apply `function` to every input, then raise one `InputError` for all that failed."""
    outputs, collector = [], ErrorCollector()
    for value in inputs:
        with collector.collect_errors():
            outputs.append(function(value))
    collector.raise_errors()
    return outputs


def format_truncated_list(names: Sequence[str]) -> str:
    """Join the first `MAX_LISTED_NAMES` of `names` with commas, for a message."""
    suffix = ["..."] if len(names) > MAX_LISTED_NAMES else []
    return join_messages(", ", [*names[:MAX_LISTED_NAMES], *suffix])
