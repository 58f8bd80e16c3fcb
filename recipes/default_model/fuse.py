"""Add a cross-encoder to a model's networks, and fit the stages that follow them."""

from dataclasses import replace
from pathlib import Path

import click
import pandas as pd
from safetensors.numpy import load_file

from corpora.tagged import SPLITS_BY_EXAM, load_tagged_exam
from interp_scorer.asr.recognizer import WhisperRecognizer
from interp_scorer.asr.whisper import Whisper
from interp_scorer.evaluation.training_overlap import compute_training_hashes
from interp_scorer.inference.registry import DEFAULT_WHISPER
from interp_scorer.scoring.model import ScoringModel
from interp_scorer.scoring.serialization import DEFAULT_MODEL_DIRECTORY, save_model
from recipes.common import extract_transcript_features, model_option, work_option
from recipes.default_model.fusion import fit_fusion_stage
from recipes.default_model.held_out import build_held_out_examples


@click.command()
@click.option(
    "--cross-encoder",
    "weights_path",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The output of `recipes.cross_encoder.train`. Default: the model's own.",
)
@model_option
@work_option
@click.option("--out", "model_directory", type=Path, default=DEFAULT_MODEL_DIRECTORY)
def main(
    weights_path: Path | None, model: ScoringModel, work_directory: Path, model_directory: Path
) -> None:
    """Fit the deduction weights, the forests and the calibration to the dev splits."""
    if weights_path:
        model = replace(model, cross_encoder_weights=load_file(weights_path))
    examples = build_held_out_examples(WhisperRecognizer(Whisper(DEFAULT_WHISPER)), work_directory)
    model = fuse_model(model, examples, work_directory)
    save_model(
        replace(model, training_hashes=model.training_hashes | hash_answers()), model_directory
    )


def fuse_model(model: ScoringModel, examples: pd.DataFrame, work_directory: Path) -> ScoringModel:
    """`examples` is a result of `build_held_out_examples`. One without English is left out."""
    save_model(model, unfused_directory := work_directory / "unfused_model")
    features = extract_transcript_features(
        examples["item_variant"], examples["transcript"], work_directory, unfused_directory
    )
    indices = [index for index, response in enumerate(features) if response.segments]
    return fit_fusion_stage(model, [features[index] for index in indices], examples.iloc[indices])


def hash_answers() -> frozenset[int]:
    """Return the training hashes of the tagged corpora's train splits."""
    return frozenset(
        value
        for exam in map(load_tagged_exam, SPLITS_BY_EXAM)
        for row in exam.split("train").to_dict("records")
        for value in compute_training_hashes(
            exam.items[row["item"]].source, row["candidate"], row["transcript"]
        )
    )


if __name__ == "__main__":
    main()
