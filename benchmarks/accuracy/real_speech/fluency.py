"""Agreement of `fluency`, from the audio alone, with the mean of five experts' ratings."""

from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
import pandas as pd

from benchmarks.read_aloud import compute_word_error_rate
from benchmarks.results import write_results
from corpora.speechocean762 import MAX_FLUENCY_RATING, read_clips
from interp_scorer.asr.base import SpeechRecognizer
from interp_scorer.asr.recognizer import WhisperRecognizer
from interp_scorer.asr.whisper import Whisper
from interp_scorer.data.rubric import DEFAULT_RUBRIC
from interp_scorer.indicators.fluency import FluencyModel
from interp_scorer.inference import registry
from interp_scorer.scoring.model import ScoringModel
from recipes.common import EXISTING_DIRECTORY, map_cached, model_option, work_option
from recipes.concatenation import Concatenation, sample_concatenations

MIN_AGE_BY_GROUP = {"up to 9": 0, "10-17": 10, "18-24": 18, "25 and over": 25}


@click.command()
@click.argument("corpus_directory", metavar="SPEECHOCEAN", type=EXISTING_DIRECTORY)
@click.option(
    "--joins",
    "concatenation_count",
    default=50,
    show_default=True,
    help="How many concatenations of clips to score, both as recorded and trimmed.",
)
@model_option
@work_option
def main(
    corpus_directory: Path, concatenation_count: int, model: ScoringModel, work_directory: Path
) -> None:
    """Measure on the test split of SPEECHOCEAN. Errors are on the scale 0-2."""
    clips = read_clips(corpus_directory, "test")
    recognizer = WhisperRecognizer(Whisper(registry.DEFAULT_WHISPER))
    single_clips = [Concatenation(clips.loc[[index]]) for index in clips.index]
    clips = clips.join(
        _score_fluency(single_clips, recognizer, model.fluency_model, work_directory)
    )
    expert_scores = DEFAULT_RUBRIC.denormalize_scores(clips["fluency_mean"] / MAX_FLUENCY_RATING)
    clips["error"] = clips["fluency"] - expert_scores
    group_metrics = compute_group_metrics(clips)
    click.echo(pd.DataFrame.from_dict(group_metrics, orient="index").round(3).to_string())

    concatenation_metrics = {}
    for variant, is_trimmed, seed in (("as recorded", False, 0), ("trimmed of silence", True, 1)):
        concatenations = sample_concatenations(clips, is_trimmed, seed=seed)
        indices = np.random.default_rng(0).permutation(len(concatenations))[:concatenation_count]
        sample = [concatenations[index] for index in indices]
        scores = _score_fluency(sample, recognizer, model.fluency_model, work_directory)["fluency"]
        differences = scores - [concatenation.clips["fluency"].mean() for concatenation in sample]
        concatenation_metrics[variant] = {
            "count": len(sample),
            "mean_difference": differences.mean(),
            "mean_absolute_difference": differences.abs().mean(),
        }
        click.echo(
            f"{len(sample)} concatenations of clips {variant}, against the clips' mean: mean "
            f"difference {differences.mean():+.3f}, mean absolute {differences.abs().mean():.3f}"
        )
    write_results(
        "real_speech_fluency", {"groups": group_metrics, "concatenations": concatenation_metrics}
    )


def compute_group_metrics(clips: pd.DataFrame) -> dict[str, dict[str, float]]:
    """Return the metrics of all scored `clips`, and of each group by age and sex."""
    age_groups = pd.cut(
        clips["age"],
        [*MIN_AGE_BY_GROUP.values(), np.inf],
        right=False,
        labels=list(MIN_AGE_BY_GROUP),
    )
    groups = [
        ("all", clips),
        *clips.groupby(clips["adult"].map({True: "adults", False: "children"})),
        *clips.groupby("sex " + clips["gender"]),
        *clips.groupby(age_groups, observed=True),
    ]
    return {
        name: {
            "clip_count": len(group),
            "r": group["fluency"].corr(group["fluency_mean"]),
            "mean_error": group["error"].mean(),
            "mean_absolute_error": group["error"].abs().mean(),
            "word_error_rate": compute_word_error_rate(group["text"], group["transcript"]),
        }
        for name, group in groups
    }


def _score_fluency(
    concatenations: Sequence[Concatenation],
    recognizer: SpeechRecognizer,
    fluency_model: FluencyModel,
    work_directory: Path,
) -> pd.DataFrame:
    """Return the columns `fluency` and `transcript`. Without speech, `fluency` is 0."""
    transcriptions = map_cached(
        work_directory / "clip_transcriptions.sqlite",
        lambda concatenation: recognizer.transcribe_audio(concatenation.read_audio()),
        {concatenation.name: concatenation for concatenation in concatenations},
    )
    fluency_features = [transcription.fluency_features for transcription in transcriptions]
    scores = [fluency_model.predict(features) if features else 0 for features in fluency_features]
    return pd.DataFrame(
        {
            "fluency": DEFAULT_RUBRIC.denormalize_scores(scores),
            "transcript": [transcription.text for transcription in transcriptions],
        }
    )


if __name__ == "__main__":
    main()
