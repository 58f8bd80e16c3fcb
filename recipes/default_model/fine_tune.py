"""Fine-tune the keyword and content networks on near-misses and recognized speech."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import pandas as pd
import torch

from corpora.practice import load_practice_exam
from corpora.tagged import COHORT_EXAM, CONTRAST_DRILLS, load_tagged_exam
from interp_scorer.asr.recognizer import WhisperRecognizer
from interp_scorer.asr.whisper import Whisper
from interp_scorer.data.arrays import Float64Array
from interp_scorer.data.rubric import DEFAULT_RUBRIC
from interp_scorer.indicators.ensemble import NetworkEnsemble
from interp_scorer.indicators.features import ResponseFeatures
from interp_scorer.indicators.network_input import NetworkInput
from interp_scorer.inference.registry import DEFAULT_WHISPER
from interp_scorer.scoring.model import ScoringModel
from interp_scorer.scoring.serialization import save_model
from interp_scorer.training.config import TrainingConfig
from interp_scorer.training.ensemble import train_network
from interp_scorer.training.network import AttentionScorer
from recipes.common import extract_transcript_features, model_option, work_option
from recipes.default_model.examples import build_training_examples
from recipes.default_model.fusion import MEANING_INDICATORS
from recipes.spoken_answers import recognize_practice_answers

CONFIG = TrainingConfig(epochs=2, learning_rate=2e-3)
REPLAY_ITEM_COUNT = 100  # of the practice exam and its drills, so that they are not forgotten
RECOGNIZED_ANSWER_COUNT = 160


@click.command()
@model_option
@work_option
@click.option("--out", "model_directory", type=Path, required=True)
def main(model: ScoringModel, work_directory: Path, model_directory: Path) -> None:
    """`--model` is the output of `recipes.default_model.build`. Only train splits are used."""
    recognized = recognize_practice_answers(
        "train",
        RECOGNIZED_ANSWER_COUNT,
        WhisperRecognizer(Whisper(DEFAULT_WHISPER)),
        work_directory,
    )
    examples = pd.concat([build_typed_examples(), recognized], ignore_index=True)
    # The practice exam's guide has no rule for inventions, so its marks of them are left out.
    examples = examples[examples["kind"] != "addition"]
    features = extract_transcript_features(
        examples["item_variant"], examples["transcript"], work_directory
    )
    save_model(fine_tune_model(model, examples, features), model_directory)


def build_typed_examples() -> pd.DataFrame:
    """Return rows like those of `build_training_examples`."""
    exam = load_practice_exam()
    practice = build_training_examples(exam, exam.split("train", "drills"))
    item_ids = practice["item"].drop_duplicates().sample(REPLAY_ITEM_COUNT, random_state=0)
    tables = [practice[practice["item"].isin(item_ids)]]
    for tagged_exam in map(load_tagged_exam, (COHORT_EXAM, CONTRAST_DRILLS)):
        answers = tagged_exam.split("train")
        if "content" not in answers:  # the drills have only an overall mark
            answers["content"] = answers["mark"]
        tables.append(answers.assign(item_variant=answers["item"].map(tagged_exam.items)))
    return pd.concat(tables, ignore_index=True)


def fine_tune_model(
    model: ScoringModel, examples: pd.DataFrame, features: Sequence[ResponseFeatures]
) -> ScoringModel:
    """`examples` has a row for each of `features`. An empty response or a passage is left out."""
    indices = [index for index, response in enumerate(features) if len(response.segments) == 1]
    examples, ensembles = examples.iloc[indices], dict(model.ensembles)
    for name in MEANING_INDICATORS:
        inputs = [features[index].segments[0].network_inputs[name] for index in indices]
        targets = DEFAULT_RUBRIC.normalize_scores(examples[name])
        ensembles[name] = _fine_tune_ensemble(ensembles[name], inputs, targets)
    return replace(model, ensembles=ensembles)


def _fine_tune_ensemble(
    ensemble: NetworkEnsemble, inputs: Sequence[NetworkInput], targets: Float64Array
) -> NetworkEnsemble:
    indices = np.flatnonzero(~np.isnan(targets)).tolist()
    labeled_inputs, members = [inputs[index] for index in indices], []
    for seed, weights in enumerate(ensemble.members):
        torch.manual_seed(seed)
        network = AttentionScorer.from_weights(ensemble.shape, weights)
        members.append(
            train_network(network, labeled_inputs, targets[indices], CONFIG).to_weights()
        )
    return NetworkEnsemble(ensemble.shape, members)


if __name__ == "__main__":
    main()
