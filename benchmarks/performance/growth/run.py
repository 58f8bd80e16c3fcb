"""Wall time and peak memory as a function of the number of responses."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import click
import numpy as np

from benchmarks.performance.growth.memoized import COPY_INDEX_DIGITS
from benchmarks.performance.process import measure_module
from benchmarks.results import write_results
from corpora.practice import load_practice_exam
from corpora.tables import write_corpus
from interp_scorer.api.init import SAMPLE_EXAM
from interp_scorer.io.audio import SAMPLE_RATE, read_audio
from recipes.voices import write_recording

DISTINCT_TRANSCRIPT_COUNT = 64


@click.command()
@click.option(
    "--recordings",
    "recording_counts",
    type=int,
    multiple=True,
    default=(1_000, 10_000),
    show_default=True,
    help="Exam sizes. 0 skips recordings.",
)
@click.option(
    "--transcripts",
    "transcript_counts",
    type=int,
    multiple=True,
    default=(10_000, 100_000),
    show_default=True,
    help="Exam sizes. 0 skips transcripts.",
)
@click.option(
    "--whole", "score_every_copy", is_flag=True, help="Run the models on every copy. Takes hours."
)
def main(
    recording_counts: Sequence[int], transcript_counts: Sequence[int], score_every_copy: bool
) -> None:
    """Score exams that consist of a few responses, copied under other candidate IDs."""
    module_name = "interp_scorer" if score_every_copy else "benchmarks.performance.growth.memoized"
    measurements = []
    for input_type, write_exam, response_counts in (
        ("recordings", write_recording_exam, recording_counts),
        ("transcripts", write_transcript_exam, transcript_counts),
    ):
        for response_count in filter(None, response_counts):
            metrics = _measure_exam(module_name, write_exam, response_count)
            click.echo(
                f"{response_count:,} {input_type}: {metrics['seconds']:.0f} s, "
                f"{metrics['peak_memory_gb']:.2f} GB; "
                f"{metrics['rerun_seconds']:.0f} s to run again with nothing new"
            )
            measurements.append({"input": input_type, "response_count": response_count, **metrics})
    write_results("growth", {"exams": measurements})


def write_recording_exam(response_count: int, directory: Path) -> Path:
    """Write copies of the sample exam's recordings, and return the audio directory.

    Each copy ends in a different length of silence, so that their checksums differ.
    """
    shutil.copy(SAMPLE_EXAM / "items.csv", directory)
    paths = sorted((SAMPLE_EXAM / "audio").iterdir())
    originals = [(path.stem, read_audio(path).samples) for path in paths]
    audio_directory = directory / "audio"
    for index in range(response_count):
        copy_index, original_index = divmod(index, len(originals))
        name, samples = originals[original_index]
        write_recording(
            np.pad(samples, (0, copy_index % SAMPLE_RATE)),
            audio_directory / f"{copy_index:0{COPY_INDEX_DIGITS}}{name}.wav",
        )
    return audio_directory


def write_transcript_exam(response_count: int, directory: Path) -> Path:
    """Write copies of practice transcripts, and return the responses table's path."""
    exam = load_practice_exam()
    originals = exam.split("dev")[:DISTINCT_TRANSCRIPT_COUNT][["candidate", "item", "transcript"]]
    copy_indices, original_indices = np.divmod(np.arange(response_count), len(originals))
    table = originals.iloc[original_indices].reset_index(drop=True)
    table["candidate"] += [f"-{copy_index}" for copy_index in copy_indices]
    items = [exam.items[item_id] for item_id in table["item"].unique()]
    write_corpus(items, {"responses": table}, directory)
    return directory / "responses.csv"


def _measure_exam(
    module_name: str, write_exam: Callable[[int, Path], Path], response_count: int
) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as directory:
        input_path = write_exam(response_count, Path(directory))
        arguments = input_path, "--out", Path(directory, "run")
        first_run = measure_module(module_name, *arguments)
        rerun = measure_module(module_name, *arguments)
    return {
        "seconds": first_run.seconds,
        "peak_memory_gb": first_run.peak_memory_gb,
        "rerun_seconds": rerun.seconds,
    }


if __name__ == "__main__":
    main()
