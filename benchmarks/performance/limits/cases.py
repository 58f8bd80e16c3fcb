"""A command and an input past each limit that the docs state."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

from benchmarks.performance.limits import inputs
from benchmarks.performance.limits.inputs import ITEM_HEADER, REFERENCE, RESPONSE_HEADER, SOURCE
from interp_scorer.api.score import MAX_WORKERS
from interp_scorer.api.train import MAX_RESPONSES as MAX_TRAINING_RESPONSES
from interp_scorer.data.responses import MAX_RESPONSE_SECONDS
from interp_scorer.data.rubric import MAX_LEVELS, MAX_SCALE
from interp_scorer.essay.marked_prompts import MAX_PROMPTS
from interp_scorer.essay.table import MAX_ESSAY_CHARACTERS, MAX_ESSAYS
from interp_scorer.io.audio_blocks import MAX_FILE_CHANNELS, MAX_SAMPLE_RATE, MAX_TRACK_CHANNELS
from interp_scorer.io.item_sheet import MAX_CELL_CHARACTERS, MAX_REFERENCES
from interp_scorer.io.responses import MAX_TRANSCRIPT_CHARACTERS
from interp_scorer.io.workbooks.base import MAX_CELLS, MAX_ROWS, MAX_TABLE_BYTES
from interp_scorer.io.worksheets import HEADER_SEARCH_ROWS

ESSAY = "Schools should open later, because pupils who sleep well learn more. " * 10


Arguments = list[str | Path]


@dataclass(frozen=True)
class LimitCase:
    name: str
    expected_message: str  # a part of the output
    prepare: Callable[[Path], Arguments]  # writes the input into a directory


def write_base_exam(directory: Path) -> None:
    """Write a valid item sheet and responses table, which a case may replace."""
    inputs.write_csv(directory / "items.csv", ITEM_HEADER, [f"Q1,{SOURCE},{REFERENCE},shop"])
    inputs.write_csv(directory / "responses.csv", RESPONSE_HEADER, [f"1,Q1,{REFERENCE}"])


def _prepare_responses(lines: Callable[[], Iterable[str]], directory: Path) -> Arguments:
    return ["score", inputs.write_csv(directory / "responses.csv", RESPONSE_HEADER, lines())]


def _prepare_items(lines: list[str], directory: Path) -> Arguments:
    inputs.write_csv(directory / "items.csv", ITEM_HEADER, lines)
    return ["score", directory / "responses.csv"]


def _prepare_options(options: list[str], directory: Path) -> Arguments:
    return ["score", directory / "responses.csv", *options]


def _prepare_recording(suffix: str, write: Callable[[Path], None], directory: Path) -> Arguments:
    (directory / "audio").mkdir()
    write(directory / "audio" / f"1_Q1.{suffix}")
    return ["check", directory / "audio"]


def _prepare_essays(suffix: str, rows: Callable[[], inputs.Rows], directory: Path) -> Arguments:
    path, header = directory / f"essays.{suffix}", ("id", "prompt", "essay", "mark")
    if suffix == "tsv":
        inputs.write_csv(path, "\t".join(header), map("\t".join, rows()))
    else:
        inputs.write_xlsx(path, chain([header], rows()))
    return ["essay", "train", path]


def _prepare_training(directory: Path) -> Arguments:
    lines = (f"{n},Q1,{REFERENCE},{n % 3}" for n in range(MAX_TRAINING_RESPONSES + 1))
    return ["train", inputs.write_csv(directory / "marks.csv", f"{RESPONSE_HEADER},mark", lines)]


def _generate_responses(count: int, transcript: str = REFERENCE) -> Iterator[tuple[str, ...]]:
    yield tuple(RESPONSE_HEADER.split(","))
    yield from ((str(number), "Q1", transcript) for number in range(count))


def _generate_lines(count: int, transcript: str = REFERENCE) -> Iterator[str]:
    return (f"{number},Q1,{transcript}" for number in range(count))


def _generate_essays(count: int, text: str = ESSAY, prompt_count: int = 1) -> inputs.Rows:
    return ((str(n), f"Topic {n % prompt_count}", text, str(n % 6)) for n in range(count))


def _list_table_cases() -> list[LimitCase]:
    passage = REFERENCE * 100
    passage_count = MAX_TABLE_BYTES // len(passage) + 1
    wide_row_count = MAX_CELLS // 100 + 1
    size_message, dimension_message = "limit of 200 MB", f"limit of {MAX_ROWS:,} rows"

    def create_csv_case(name: str, message: str, lines: Callable[[], Iterable[str]]) -> LimitCase:
        return LimitCase(name, message, partial(_prepare_responses, lines))

    def create_workbook_case(name: str, message: str, write: Callable[[Path], Path]) -> LimitCase:
        suffix = name.rpartition(" ")[2].lower()
        return LimitCase(name, message, lambda path: ["score", write(path / f"table.{suffix}")])

    return [
        create_csv_case(
            "Table bytes, CSV", size_message, lambda: _generate_lines(passage_count, passage)
        ),
        create_workbook_case(
            "Table bytes, XLSX",
            size_message,
            lambda path: inputs.write_xlsx(path, _generate_responses(passage_count, passage)),
        ),
        create_workbook_case(
            "Table bytes, ODS",
            size_message,
            lambda path: inputs.write_ods(path, _generate_responses(1, passage), passage_count),
        ),
        create_csv_case("Table rows, CSV", dimension_message, lambda: _generate_lines(MAX_ROWS)),
        create_workbook_case(
            "Table rows, ODS",
            dimension_message,
            lambda path: inputs.write_ods(path, _generate_responses(1), MAX_ROWS),
        ),
        create_csv_case(
            "Table cells, CSV",
            dimension_message,
            lambda: _generate_lines(wide_row_count, REFERENCE + "," * 98),
        ),
        create_workbook_case(
            "Table cells, XLSX",
            dimension_message,
            lambda path: inputs.write_xlsx(path, _generate_responses(4000), ("XFD", 5000)),
        ),
        LimitCase(
            "Header row",
            f"first {HEADER_SEARCH_ROWS} rows",
            lambda path: [
                "score",
                inputs.write_csv(
                    path / "responses.csv",
                    "Title",
                    [*["Title"] * (HEADER_SEARCH_ROWS - 1), RESPONSE_HEADER, *_generate_lines(1)],
                ),
            ],
        ),
        create_csv_case(
            "Transcript characters",
            f"limit of {MAX_TRANSCRIPT_CHARACTERS:,}",
            lambda: [*_generate_lines(10_000), f"x,Q1,{'a' * (MAX_TRANSCRIPT_CHARACTERS + 1)}"],
        ),
        LimitCase(
            "Cell characters",
            f"limit of {MAX_CELL_CHARACTERS:,}",
            partial(_prepare_items, [f"Q1,{SOURCE},{'a' * (MAX_CELL_CHARACTERS + 1)},shop"]),
        ),
        LimitCase(
            "References",
            f"1 to {MAX_REFERENCES} references",
            partial(
                _prepare_items,
                [f"Q1,{SOURCE},It opens at {n}.,shop" for n in range(MAX_REFERENCES + 1)],
            ),
        ),
        LimitCase("Training responses", f"to {MAX_TRAINING_RESPONSES:,}", _prepare_training),
    ]


def _list_recording_cases() -> list[LimitCase]:
    too_long, seconds = "longer than the limit", MAX_RESPONSE_SECONDS + 5
    write_wav, write_compressed = inputs.write_wav, inputs.write_compressed_audio
    recordings: list[tuple[str, str, str, Callable[[Path], None]]] = [
        ("Audio length, WAV", too_long, "wav", partial(write_wav, seconds=seconds)),
        *(
            (name, too_long, suffix, partial(write_compressed, codec=codec, seconds=length))
            for name, suffix, codec, length in [
                ("Audio length, MP3", "mp3", "libmp3lame", seconds),
                ("Audio length, MP3 of an hour", "mp3", "libmp3lame", 3600),
                ("Audio length, M4A", "m4a", "aac", seconds),
            ]
        ),
        (
            "Audio length with a gap, MKA",
            too_long,
            "mka",
            partial(write_compressed, codec="aac", seconds=10, gap_seconds=seconds),
        ),
        (
            "Channels in a track",
            f"limit is {MAX_TRACK_CHANNELS}",
            "wav",
            partial(write_wav, seconds=10, channel_count=MAX_TRACK_CHANNELS + 1),
        ),
        (
            "Channels in a file",
            f"limit is {MAX_FILE_CHANNELS}",
            "mp4",
            partial(write_compressed, codec="aac", seconds=10, track_count=MAX_FILE_CHANNELS + 1),
        ),
        (
            "Sample rate",
            f"limit is {MAX_SAMPLE_RATE}",
            "wav",
            partial(write_wav, seconds=10, sample_rate=MAX_SAMPLE_RATE + 1),
        ),
    ]
    return [
        LimitCase(name, message, partial(_prepare_recording, suffix, write))
        for name, message, suffix, write in recordings
    ]


def _list_essay_cases() -> list[LimitCase]:
    too_many = f"limit of {MAX_ESSAYS:,} rows"
    prompt_count = MAX_PROMPTS + 1
    tables: list[tuple[str, str, str, Callable[[], inputs.Rows]]] = [
        ("Essays, TSV", too_many, "tsv", lambda: _generate_essays(MAX_ESSAYS + 1)),
        ("Essays, XLSX", too_many, "xlsx", lambda: _generate_essays(MAX_ESSAYS + 1)),
        (
            "Essay characters",
            f"limit of {MAX_ESSAY_CHARACTERS:,}",
            "tsv",
            lambda: _generate_essays(1, "a" * (MAX_ESSAY_CHARACTERS + 1)),
        ),
        (
            "Essay prompts",
            f"limit of {MAX_PROMPTS}",
            "tsv",
            lambda: _generate_essays(12 * prompt_count, prompt_count=prompt_count),
        ),
    ]
    return [
        LimitCase(name, message, partial(_prepare_essays, suffix, rows))
        for name, message, suffix, rows in tables
    ]


def _list_option_cases() -> list[LimitCase]:
    levels = ",".join(f"L{number}={number}" for number in range(MAX_LEVELS, -1, -1))
    return [
        LimitCase(name, message, partial(_prepare_options, options))
        for name, message, options in [
            ("Scale", f"0 and {MAX_SCALE:,}", ["--scale", f"0-{MAX_SCALE + 1}"]),
            ("Levels", f"2 to {MAX_LEVELS} levels", ["--scale", "0-100", "--levels", levels]),
            ("Workers", f"1 and {MAX_WORKERS}", ["--workers", str(MAX_WORKERS + 1)]),
        ]
    ]


CASES = [
    *_list_table_cases(),
    *_list_recording_cases(),
    *_list_essay_cases(),
    *_list_option_cases(),
]
