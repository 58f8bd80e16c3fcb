"""Train the default model's four indicators. `recipes.default_model.fuse` completes it."""

from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
import pandas as pd

from corpora.practice import PracticeExam, load_learner_sentences, load_practice_exam
from corpora.speechocean762 import read_clips
from corpora.treebanks import TaggedWord, find_split, read_normalized_sentences
from interp_scorer.asr.base import SpeechRecognizer
from interp_scorer.asr.recognizer import WhisperRecognizer
from interp_scorer.asr.whisper import Whisper
from interp_scorer.data.arrays import Float64Array
from interp_scorer.data.rubric import DEFAULT_RUBRIC
from interp_scorer.evaluation.folds import FOLD_COUNT, assign_group_folds
from interp_scorer.evaluation.training_overlap import compute_training_hashes
from interp_scorer.indicators.ensemble import NetworkEnsemble
from interp_scorer.indicators.network_input import NetworkInput
from interp_scorer.inference.registry import DEFAULT_ENCODER, DEFAULT_NLI_MODEL, DEFAULT_WHISPER
from interp_scorer.scoring.model import ScoringModel
from interp_scorer.scoring.serialization import save_model
from interp_scorer.training.config import TrainingConfig
from interp_scorer.training.ensemble import cross_train_ensemble
from interp_scorer.training.fluency import fit_fluency_model
from interp_scorer.training.fusion import SegmentBatch, fit_fusion
from recipes.common import (
    EXISTING_DIRECTORY,
    extract_grammar_inputs,
    extract_transcript_features,
    work_option,
)
from recipes.default_model.examples import build_training_examples
from recipes.default_model.fluency_examples import (
    build_fluency_examples,
)
from recipes.default_model.grammar_drills import build_grammar_drills

MEANING_CONFIG = TrainingConfig()  # for keywords and content
GRAMMAR_CONFIG = TrainingConfig(epochs=6, projection_learning_rate=1e-3)


@click.command()
@click.argument("speechocean_directory", metavar="SPEECHOCEAN", type=EXISTING_DIRECTORY)
@click.argument("treebanks_directory", metavar="TREEBANKS", type=EXISTING_DIRECTORY)
@work_option
@click.option("--out", "model_directory", type=Path, required=True)
def main(
    speechocean_directory: Path,
    treebanks_directory: Path,
    work_directory: Path,
    model_directory: Path,
) -> None:
    """Train on the train splits of the practice exam, speechocean762 and English Web Treebank."""
    model = build_model(
        load_practice_exam(),
        read_clips(speechocean_directory, "train"),
        load_learner_sentences(),
        read_normalized_sentences(find_split(treebanks_directory, "ewt", "train")),
        WhisperRecognizer(Whisper(DEFAULT_WHISPER)),
        work_directory,
    )
    save_model(model, model_directory)


def build_model(
    exam: PracticeExam,
    rated_clips: pd.DataFrame,
    learner_sentences: pd.DataFrame,
    treebank_sentences: Sequence[Sequence[TaggedWord]],
    recognizer: SpeechRecognizer,
    work_directory: Path,
) -> ScoringModel:
    """Train the four indicators, and a provisional forest on their out-of-fold predictions."""
    rated = build_fluency_examples(rated_clips, recognizer, work_directory)
    fluency_model = fit_fluency_model(list(rated["fluency_features"]), rated["rating"].to_numpy())

    examples = build_training_examples(exam, exam.split("train", "drills"))
    features = extract_transcript_features(
        examples["item_variant"], examples["transcript"], work_directory
    )
    # Drop empty responses and passages, so that each row is one segment.
    indices = [index for index, response in enumerate(features) if len(response.segments) == 1]
    examples = examples.iloc[indices].reset_index(drop=True)
    batch = SegmentBatch([features[index] for index in indices])

    ensembles, fusion_inputs = {}, {}
    for name in ("keywords", "content"):
        ensembles[name], fusion_inputs[name] = _train_indicator(
            name, examples, batch.get_network_inputs(name), MEANING_CONFIG
        )
    references = [
        text for item_id in examples["item"].unique() for text in exam.items[item_id].references
    ]
    drills = build_grammar_drills(learner_sentences, treebank_sentences, references)
    drill_inputs = extract_grammar_inputs(drills["transcript"], work_directory)
    ensembles["grammar"], grammar_predictions = _train_indicator(
        "grammar",
        pd.concat([examples, drills], ignore_index=True),
        batch.get_network_inputs("grammar") + drill_inputs,
        GRAMMAR_CONFIG,
    )
    fusion_inputs["grammar"] = grammar_predictions[: len(examples)]

    fusion_inputs["fluency"] = np.full(len(examples), np.nan)

    marks = examples["mark"].to_numpy()
    forest, calibration = fit_fusion(
        batch, fusion_inputs, marks, np.ones(len(marks), bool), DEFAULT_RUBRIC
    )
    return ScoringModel(
        DEFAULT_ENCODER,
        DEFAULT_NLI_MODEL,
        ensembles,
        fluency_model,
        forest,
        calibration,
        training_hashes=_hash_written_answers(examples),
    )


def _train_indicator(
    name: str, examples: pd.DataFrame, inputs: list[NetworkInput], config: TrainingConfig
) -> tuple[NetworkEnsemble, Float64Array]:
    """Return the ensemble and its normalized out-of-fold predictions, with folds by item."""
    folds = examples["item"].map(assign_group_folds(examples["item"], FOLD_COUNT)).to_numpy()
    targets = DEFAULT_RUBRIC.normalize_scores(examples[name])
    ensemble, predictions = cross_train_ensemble(inputs, targets, folds, config)
    click.echo(f"{name}: out-of-fold r = {pd.Series(predictions).corr(examples[name]):.3f}")
    return ensemble, predictions


def _hash_written_answers(examples: pd.DataFrame) -> frozenset[int]:
    answers = examples.dropna(subset="candidate")  # a corruption has no candidate
    return frozenset(
        value
        for answer in answers.to_dict("records")
        for value in compute_training_hashes(
            answer["item_variant"].source, answer["candidate"], answer["transcript"]
        )
    )


if __name__ == "__main__":
    main()
