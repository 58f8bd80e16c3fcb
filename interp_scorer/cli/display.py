"""Terminal output that several commands use: logs, errors, progress, tables and summaries."""

import io
import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from string.templatelib import Template
from typing import TYPE_CHECKING

import click
from rich.console import Console, RenderableType
from rich.table import Column, Table
from tqdm import tqdm

from interp_scorer.catalogs import DEFAULT_LANGUAGE
from interp_scorer.cli.messages import create_translator, get_language
from interp_scorer.data.flags import Status
from interp_scorer.errors import InputError, InterpScoreError
from interp_scorer.messages import (
    Message,
    get_error_message,
    get_record_message,
    join_messages,
    to_message,
    translate_message,
)

if TYPE_CHECKING:
    from interp_scorer import Run

MAX_PRINTED_ERRORS = 50
MAX_PRINTED_FAILURES = 10
PROGRESS_FORMAT = "{desc} {percentage:3.0f}%|{bar}| {n_fmt}/{total_fmt}, "


class _EchoHandler(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._translate = create_translator()

    def emit(self, record: logging.LogRecord) -> None:
        click.echo(self._translate(get_record_message(record)), err=True)


def configure_output() -> None:
    """Send the library's log to stderr, naming options instead of parameters."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows code page cannot encode every ID
        sys.stdout.reconfigure(errors="backslashreplace")
    logger = logging.getLogger("interp_scorer")
    logger.handlers, logger.propagate = [_EchoHandler()], False
    logger.setLevel(logging.INFO)


def translate_text(text: str | Template) -> str:
    """Return `text` in the language of the running command."""
    return translate_message(to_message(text), get_language())


def get_label(group: str, code: object) -> str:
    """Return `code` itself in English, or else its label in the field `group` of `Labels`."""
    if (language := get_language()) == DEFAULT_LANGUAGE:
        return str(code)
    from interp_scorer.export.translation import get_labels

    return getattr(get_labels(language), group).get(code, str(code))


def print_text(text: str | Template, *, to_stderr: bool = False) -> None:
    """Print the CLI's own text, in the language of the running command."""
    click.echo(translate_text(text), err=to_stderr)


def print_message(message: str | Template, *, to_stderr: bool = False) -> None:
    """Like `print_text`, for a message from the library: it names options instead of parameters."""
    click.echo(create_translator()(to_message(message)), err=to_stderr)


def print_error(error: InterpScoreError) -> None:
    problems = error.problems if isinstance(error, InputError) else (get_error_message(error),)
    lines = [Message(t"Error: {problem}") for problem in problems]
    for line in _truncate_lines(lines, MAX_PRINTED_ERRORS):
        print_message(line, to_stderr=True)


@contextmanager
def show_progress(label: str | Template = t"Scoring") -> Iterator[Callable[[int, int], None]]:
    """Yield a progress callback. The bar appears at its first call, after any downloads."""
    description = translate_text(label)
    times = translate_text(t"{'{elapsed}'} gone, {'{remaining}'} left")
    with ExitStack() as stack:
        bar: tqdm | None = None

        def update_bar(completed_count: int, total_count: int) -> None:
            nonlocal bar
            if not total_count:
                return
            if bar is None:
                bar = stack.enter_context(
                    tqdm(
                        desc=description,
                        total=total_count,
                        bar_format=PROGRESS_FORMAT + times,
                        mininterval=0.2 if sys.stderr.isatty() else 30,
                        smoothing=0.02,
                    )
                )
            bar.update(completed_count - bar.n)
            if completed_count == total_count:
                bar.close()

        yield update_bar


def create_table(
    text_headers: Sequence[str | Template], number_headers: Sequence[str | Template]
) -> Table:
    number_columns = (Column(translate_text(header), justify="right") for header in number_headers)
    return Table(*map(translate_text, text_headers), *number_columns, box=None)


def print_rich(*renderables: RenderableType) -> None:
    """Print tables and text without interpreting markup, since they hold users' text."""
    Console(markup=False, highlight=False, emoji=False).print(*renderables)


def print_run_summary(run: Run) -> None:
    scores = run.scores
    status_counts, level_counts = scores["status"].value_counts(), scores["level"].value_counts()
    present_count = (run.candidates["status"] != "absent").sum()
    statuses = _format_status_counts(
        (status, status_counts[status]) for status in Status if status in status_counts
    )
    print_text(t"{len(scores)} responses from {present_count} candidate(s): {statuses}")
    levels = (f"{name} {level_counts.get(name, 0)}" for name, _ in run.rubric.levels)
    print_text(t"Levels: {join_messages(', ', levels)}")

    queued_flags = scores.loc[scores["status"] == Status.REVIEW, "flags"].str.split(";").explode()
    if len(flag_counts := queued_flags.value_counts()):
        flags = (f"{get_label('flags', flag)} {count}" for flag, count in flag_counts.items())
        print_text(t"Flags on those to review: {join_messages(', ', flags)}")
    failures = [
        Message(
            t"Failed: {' '.join(filter(None, [row.candidate, row.item, row.file]))}: {row.note}"
        )
        for row in scores[scores["status"] == Status.FAILED].itertuples()
    ]
    for line in _truncate_lines(failures, MAX_PRINTED_FAILURES):
        print_text(line)

    print_text(t"Totals: {_format_status_counts(run.candidates['status'].value_counts().items())}")
    if change_count := (run.changes["item"] != "").sum():
        print_text(t"{change_count} change(s) of level so far: {run.folder / 'changes.csv'}")
    if len(run.queue):
        print_text(t'{len(run.queue)} await an examiner. Run: interp-score review "{run.folder}"')
    print_text(t"Results in {run.folder}: scores.xlsx, scores.csv, candidates.csv and report.html")


def _format_status_counts(counts: Iterable[tuple[object, int]]) -> Message:
    return join_messages(", ", (f"{count} {_get_status_label(code)}" for code, count in counts))


def _get_status_label(code: object) -> str:
    total_labels = {"complete": t"complete", "provisional": t"provisional"}
    return translate_text(total_labels.get(str(code)) or get_label("statuses", code))


def _truncate_lines(lines: Sequence[str], limit: int) -> Sequence[str]:
    if len(lines) <= limit:
        return lines
    return [*lines[:limit], Message(t"... and {len(lines) - limit} more")]
