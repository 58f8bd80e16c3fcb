"""Whether a score changes with the codec, channel layout, a recorded prompt or the batch."""

import shutil
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import av
import click
import numpy as np
import pandas as pd
import soxr

import interp_scorer
from benchmarks.results import write_results
from corpora.speechocean762 import create_items, read_clips
from corpora.tables import write_corpus
from interp_scorer.api.init import SAMPLE_EXAM
from interp_scorer.data.items import Item
from interp_scorer.execution.base import Executor
from interp_scorer.io.audio import SAMPLE_RATE, Samples, read_audio
from interp_scorer.io.item_sheet import read_item_sheet
from recipes.common import EXISTING_DIRECTORY, work_option
from recipes.voices import write_recording

SCORE_TOLERANCE = 0.25
BIT_RATE = 48_000


class AudioFormat(NamedTuple):
    codec: str
    sample_rate: int
    channel_gains: tuple[float, ...] = (1,)


# By file name. The stem names the variant, and the suffix selects the container.
AUDIO_FORMATS = {
    "24-bit 96 kHz.wav": AudioFormat("pcm_s24le", 96_000),
    "mu-law 8 kHz.wav": AudioFormat("pcm_mulaw", 8_000),
    "ADPCM.wav": AudioFormat("adpcm_ima_wav", 22_050),
    "dead left channel.flac": AudioFormat("flac", 44_100, (0, 1)),
    "inverted right channel.aiff": AudioFormat("pcm_s16be", 48_000, (1, -1)),
    "stereo.mp3": AudioFormat("libmp3lame", 44_100, (1, 0.7)),
    "AAC.m4a": AudioFormat("aac", 44_100),
    "Opus.webm": AudioFormat("libopus", 48_000),
    "WMA.wma": AudioFormat("wmav2", 22_050),
    "MP2.mp2": AudioFormat("mp2", 32_000),
    "30 dB quieter.wav": AudioFormat("pcm_s16le", 16_000, (10 ** (-30 / 20),)),
}


@click.command()
@click.argument("corpus_directory", metavar="SPEECHOCEAN", type=EXISTING_DIRECTORY)
@click.argument("prompt_directory", metavar="MANDARIN", type=EXISTING_DIRECTORY)
@click.option(
    "--answers",
    "answer_count",
    default=8,
    show_default=True,
    help="How many synthetic answers to use, and how many real ones.",
)
@work_option
def main(
    corpus_directory: Path, prompt_directory: Path, answer_count: int, work_directory: Path
) -> None:
    """The answers are the sample exam's, and adults' from SPEECHOCEAN. MANDARIN holds prompts."""
    directory = work_directory / "equipment"
    shutil.rmtree(directory, ignore_errors=True)
    metrics = measure_invariance(corpus_directory, prompt_directory, answer_count, directory)
    click.echo(pd.DataFrame.from_dict(metrics["variants"], orient="index").to_string())
    rescored = metrics["rescored"]
    click.echo(
        f"{rescored['recording_count']} rescored, alone or shuffled: "
        f"{rescored['changed_count']} with another transcript or level; "
        f"raw_score differs by at most {rescored['max_raw_score_difference']:g}"
    )
    write_results("exam_day_equipment", metrics)


def measure_invariance(
    corpus_directory: Path,
    prompt_directory: Path,
    answer_count: int,
    directory: Path,
    variants: Collection[str] | None = None,
    executor: Executor | None = None,
) -> dict[str, Any]:
    """Write and score variants of `answer_count` synthetic and real answers in `directory`.

    `variants` names those to score besides the original; by default, all of them.
    Returns counts by variant under `variants`, and the effect of the batch under `rescored`.
    """
    clips = read_clips(corpus_directory, "test").query("adult").sample(answer_count, random_state=0)
    sample_paths = sorted((SAMPLE_EXAM / "audio").iterdir())[:answer_count]
    originals = [(path.stem.split("_")[1], path) for path in sample_paths]
    originals += zip(clips["utt"], clips["path"], strict=True)
    responses = _write_responses(originals, prompt_directory, directory)
    if variants is not None:
        responses = responses[responses["variant"].isin(["original", *variants])]
    items: list[Item] = [*read_item_sheet(SAMPLE_EXAM / "items.csv"), *create_items(clips)]

    def score_responses(run_name: str, rows: pd.DataFrame) -> pd.DataFrame:
        write_corpus(items, {run_name: rows[["candidate", "item", "file"]]}, directory)
        run = interp_scorer.score(
            directory / f"{run_name}.csv", out=directory / run_name, executor=executor
        )
        return rows.drop(columns="file").merge(run.scores)

    # Each variant is a separate run. In one run they would be queued as duplicate audio.
    scores = pd.concat(
        [score_responses(str(variant), rows) for variant, rows in responses.groupby("variant")]
    )
    single_scores = [
        score_responses(f"alone {index}", responses[responses["candidate"] == f"{index} original"])
        for index in (0, answer_count)
    ]
    shuffled_responses = responses.sample(frac=1, random_state=0)[: 4 * answer_count]
    second_scores = pd.concat([*single_scores, score_responses("shuffled", shuffled_responses)])
    return {
        "variants": count_score_changes(scores).to_dict("index"),
        "rescored": compare_runs(scores, second_scores),
    }


def count_score_changes(scores: pd.DataFrame) -> pd.DataFrame:
    """Count, for each variant, the scores over `SCORE_TOLERANCE` from their original's."""
    original_scores = scores[scores["variant"] == "original"].set_index("answer_index")["score"]
    differences = scores["score"] - scores["answer_index"].map(original_scores)
    is_changed, is_queued = differences.abs() > SCORE_TOLERANCE, scores["status"] == "review"
    counts = scores[["variant"]].assign(
        answers=1, changed=is_changed, queued=is_queued, changed_not_queued=is_changed & ~is_queued
    )
    return counts.groupby("variant").sum()


def compare_runs(first_scores: pd.DataFrame, second_scores: pd.DataFrame) -> dict[str, float]:
    """Compare the results of the candidates who are in both tables."""
    pairs = first_scores.merge(second_scores, on="candidate", suffixes=("_first", "_second"))
    transcript_changed = pairs["transcript_first"] != pairs["transcript_second"]
    level_changed = pairs["level_first"] != pairs["level_second"]
    differences = pairs["raw_score_first"] - pairs["raw_score_second"]
    return {
        "recording_count": len(pairs),
        "changed_count": (transcript_changed | level_changed).sum(),
        "max_raw_score_difference": differences.abs().max(),
    }


def write_encoded_audio(samples: Samples, audio_format: AudioFormat, path: Path) -> None:
    resampled = soxr.resample(samples, SAMPLE_RATE, audio_format.sample_rate)
    channels = np.array([gain * resampled for gain in audio_format.channel_gains], np.float32)
    layout = "mono" if len(channels) == 1 else "stereo"
    with av.open(str(path), "w") as container:
        stream = container.add_stream(
            audio_format.codec, audio_format.sample_rate, layout=layout, bit_rate=BIT_RATE
        )
        assert isinstance(stream, av.AudioStream)
        frame = av.AudioFrame.from_ndarray(channels, "fltp", layout)
        frame.rate, frame.pts = audio_format.sample_rate, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])


def _write_responses(
    originals: Sequence[tuple[str, Path]],
    prompt_directory: Path,
    directory: Path,
) -> pd.DataFrame:
    """Write every variant of `originals`, which are item IDs and paths, and return a row each."""
    prompt_files = pd.read_csv(prompt_directory / "manifest.tsv", sep="\t")["path"]
    prompt_files = prompt_files.sample(len(originals), replace=True, random_state=0)
    rows = []
    for index, (item_id, original_path) in enumerate(originals):
        answer = read_audio(original_path).samples
        prompt = read_audio(prompt_directory / prompt_files.iloc[index]).samples
        for path in _write_variants(answer, prompt, directory / str(index)):
            rows.append((f"{index} {path.stem}", item_id, path.resolve(), index, path.stem))
    return pd.DataFrame(rows, columns=["candidate", "item", "file", "answer_index", "variant"])


def _write_variants(answer: Samples, prompt: Samples, directory: Path) -> Iterator[Path]:
    beep = 0.3 * np.sin(2 * np.pi * 1000 * np.arange(6000) / SAMPLE_RATE)
    silence = np.zeros(SAMPLE_RATE // 2)
    # The prompt gets the answer's level, unless it would clip.
    prompt = prompt * min(answer.std() / prompt.std(), 0.99 / abs(prompt).max())
    for file_name, samples in {
        "original.wav": answer,
        "after a prompt.wav": np.r_[prompt, silence, answer],
        "after a prompt and beep.wav": np.r_[prompt, silence, beep, silence, answer],
    }.items():
        write_recording(samples, directory / file_name)
        yield directory / file_name
    for file_name, audio_format in AUDIO_FORMATS.items():
        write_encoded_audio(answer, audio_format, directory / file_name)
        yield directory / file_name


if __name__ == "__main__":
    main()
