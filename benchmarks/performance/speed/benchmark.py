"""Time scoring from audio, against transcription alone by faster-whisper and transformers."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

import click
import pandas as pd

from benchmarks.performance.process import ResourceUsage, measure_module
from benchmarks.performance.speed import baseline
from benchmarks.read_aloud import compute_word_error_rate, read_scores, write_exam
from benchmarks.results import write_results
from corpora.speechocean762 import read_clips
from interp_scorer.inference import registry
from interp_scorer.inference.cache import ensure_converted
from interp_scorer.inference.download import fetch_model, get_cache_directory
from interp_scorer.inference.runtime import get_cpu_precision
from interp_scorer.parallel import count_available_cores
from recipes.common import EXISTING_DIRECTORY
from recipes.concatenation import sample_concatenations
from recipes.voices import write_recording

MIN_CLIP_SECONDS = 5
MIN_LONG_CLIP_SECONDS = 12
MAX_LONG_CLIP_SECONDS = 20
HIGH_WORD_ERROR_RATE = 0.5


@click.command()
@click.argument("corpus_directory", metavar="SPEECHOCEAN", type=EXISTING_DIRECTORY)
@click.option("--split", default="test", show_default=True, help="Tune on train only.")
@click.option("--limit", "max_clip_count", type=int, help="Use a seeded sample of this many clips.")
@click.option(
    "--long", "use_long_clips", is_flag=True, help="Concatenate a speaker's clips to 12 to 20 s."
)
@click.option(
    "--against",
    "baseline_modes",
    type=click.Choice(baseline.MODES),
    multiple=True,
    default=baseline.MODES,
)
def main(
    corpus_directory: Path,
    split: str,
    max_clip_count: int | None,
    use_long_clips: bool,
    baseline_modes: Sequence[str],
) -> None:
    """Run each system in turn on the clips of 5 s or more in SPEECHOCEAN."""
    for model_name in registry.REVISIONS:  # downloads and conversions are not timed
        ensure_converted(model_name)
    clips = read_clips(corpus_directory, split)
    with tempfile.TemporaryDirectory() as directory:
        if use_long_clips:
            clips = _write_long_clips(clips, Path(directory))
        else:
            clips = clips[clips["seconds"] >= MIN_CLIP_SECONDS]
        clips = clips.sample(frac=1, random_state=0)[:max_clip_count].reset_index(drop=True)
        table = _measure_systems(clips, baseline_modes, Path(directory))

    adult_count, mean_seconds = clips["adult"].sum(), clips["seconds"].mean()
    click.echo(
        f"{len(clips)} clips ({adult_count} of adults), {mean_seconds:.1f} s on average; "
        f"{count_available_cores()} cores; in {get_cpu_precision()}"
    )
    click.echo(table.round(2).to_string())
    write_results(
        "speed_recordings",
        {
            "clip_count": len(clips),
            "adult_clip_count": adult_count,
            "mean_clip_seconds": mean_seconds,
            "systems": table.to_dict("index"),
        },
    )


def _measure_systems(
    clips: pd.DataFrame, baseline_modes: Sequence[str], directory: Path
) -> pd.DataFrame:
    """Return a row of metrics for interp-score, and one for each of `baseline_modes`."""
    audio_directory, run_directory = write_exam(clips, directory), directory / "run"
    scoring_usage = measure_module("interp_scorer", audio_directory, "--out", run_directory)
    scores = read_scores(clips, run_directory)
    rows = {"interp-score": _compute_metrics(clips, scores["transcript"], scoring_usage)}
    output_path = directory / "transcripts.json"
    for mode in baseline_modes:
        if mode == "transformers":
            model_directory = fetch_model(registry.DEFAULT_WHISPER)
        else:
            model_directory = _ensure_ctranslate2_model()
        arguments = mode, model_directory, audio_directory, output_path, count_available_cores()
        usage = measure_module(baseline.__name__, *arguments)
        transcripts = scores["file"].map(json.loads(output_path.read_bytes()))
        rows[mode] = _compute_metrics(clips, transcripts, usage)
    table = pd.DataFrame.from_dict(rows, orient="index")
    return table.assign(time_ratio=table["seconds"] / scoring_usage.seconds)


def _ensure_ctranslate2_model() -> Path:
    """Return the directory of the default Whisper in int8, converted for faster-whisper."""
    model_directory = get_cache_directory() / "faster-whisper-int8"
    if not (model_directory / "tokenizer.json").exists():
        from ctranslate2.converters import TransformersConverter

        converter = TransformersConverter(
            str(fetch_model(registry.DEFAULT_WHISPER)), copy_files=["tokenizer.json"]
        )
        converter.convert(str(model_directory), quantization="int8", force=True)
    return model_directory


def _write_long_clips(clips: pd.DataFrame, directory: Path) -> pd.DataFrame:
    """Write concatenations of one speaker's clips, and return them with the columns of `clips`."""
    rows = []
    for concatenation in sample_concatenations(clips, is_trimmed=False, seed=0):
        seconds = concatenation.clips["seconds"].sum()
        if MIN_LONG_CLIP_SECONDS <= seconds <= MAX_LONG_CLIP_SECONDS:
            path = directory / f"{concatenation.name}.flac"
            write_recording(concatenation.read_audio().samples, path)
            text = " ".join(concatenation.clips["text"])
            rows.append(
                concatenation.clips.iloc[0].to_dict()
                | {"utt": concatenation.name, "text": text, "seconds": seconds, "path": path}
            )
    return pd.DataFrame(rows)


def _compute_metrics(
    clips: pd.DataFrame, transcripts: pd.Series, usage: ResourceUsage
) -> dict[str, float]:
    metrics = {"seconds": usage.seconds, "peak_memory_gb": usage.peak_memory_gb}
    for is_adult, group in clips.groupby("adult"):
        column = "adult_wer_percent" if is_adult else "child_wer_percent"
        metrics[column] = 100 * compute_word_error_rate(group["text"], transcripts[group.index])
    metrics["high_wer_clip_count"] = sum(
        compute_word_error_rate([prompt], [transcript]) > HIGH_WORD_ERROR_RATE
        for prompt, transcript in zip(clips["text"], transcripts, strict=True)
    )
    return metrics


if __name__ == "__main__":
    main()
