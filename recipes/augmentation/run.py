"""Reproduce the paper's study on any marked table."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
import pandas as pd

from interp_scorer.cli.main import main as cli_group
from interp_scorer.cli.messages import rewrite_code_spans
from interp_scorer.cli.options import add_rubric_options
from interp_scorer.data.rubric import Rubric, RubricOverride, resolve_rubric
from interp_scorer.data.scores import INDICATOR_NAMES
from interp_scorer.errors import InterpScoreError
from interp_scorer.evaluation.folds import choose_folds
from interp_scorer.indicators.features import ResponseFeatures
from interp_scorer.io.checksums import hash_values
from interp_scorer.scoring.prediction import predict_scores
from interp_scorer.scoring.serialization import DEFAULT_MODEL_DIRECTORY, load_model
from interp_scorer.storage.checkpoints import map_with_checkpoint
from interp_scorer.training.adaptation import FINE_TUNING_CONFIG, TrainingData, adapt_model
from interp_scorer.training.examples import read_examples
from interp_scorer.training.methods import MIN_MARK_COUNTS, list_methods
from recipes.augmentation import tables
from recipes.augmentation.pairing import (
    pair_with_references,
    split_after_augmentation,
    split_by_group,
)
from recipes.augmentation.paper import (
    FULL,
    LINEAR,
    NO_SOURCE,
    SIAMESE,
    PaperConfig,
    PaperModels,
    StudyResult,
    remove_function_words,
)
from recipes.common import extract_responses, extract_transcript_features, work_option

OURS_DEFAULT = "5 Ours, default"
OURS_TRAINED = "6 Ours, after train"
GROUP_COLUMNS_BY_SPLIT = {"candidates": "candidate", "items": "item"}
LEAKY_SPLIT = "copies (leaky)"
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


class Condition(NamedTuple):
    split_name: str  # what the test rows hold out: the tables' column `unseen`
    is_augmented: bool
    train: pd.DataFrame  # not yet augmented, except in `LEAKY_SPLIT`
    test: pd.DataFrame


@click.command(context_settings={"show_default": True})
@click.argument("marks_path", metavar="MARKS", type=EXISTING_FILE)
@click.option("--items", "items_path", type=EXISTING_FILE, help="Default: items.csv beside MARKS.")
@click.option("--out", "output_directory", type=Path, default="work/augmentation")
@click.option(
    "--size", "hidden_size", default=PaperConfig.hidden_size, help="Of the embeddings and LSTMs."
)
@click.option("--epochs", default=PaperConfig.epochs)
@click.option("--batch-size", default=PaperConfig.batch_size)
@click.option("--fine-tune/--frozen", default=PaperConfig.fine_tune, help="Whether to train BERT.")
@click.option(
    "--encoder",
    "encoder_name",
    default=PaperConfig.encoder_name,
    help="The hub name or directory of a multilingual BERT.",
)
@click.option("--device", default=PaperConfig.device)
@click.option("--seed", default=PaperConfig.seed)
@work_option
@add_rubric_options
def main(
    marks_path: Path,
    items_path: Path | None,
    output_directory: Path,
    work_directory: Path,
    rubric: RubricOverride = None,
    **hyperparameters: Any,
) -> None:
    """Write Tables 2 and 5-8 and the t-SNE figure for the marked table MARKS."""
    try:
        rubric = resolve_rubric(rubric)
        responses = _read_responses(marks_path, items_path, rubric, work_directory)
    except InterpScoreError as error:
        raise click.ClickException(rewrite_code_spans(str(error), cli_group)) from error
    models = PaperModels(PaperConfig(**hyperparameters))
    results = _run_conditions(models, responses, rubric, work_directory)

    output_directory.mkdir(parents=True, exist_ok=True)
    for name, table in _build_tables(responses, results, rubric).items():
        table.round(4).to_csv(output_directory / f"{name}.csv", encoding="utf-8-sig")
        click.echo(f"\n{name}\n{table.round(3).to_string(max_rows=40)}")
    plotted = responses[responses["item"].factorize()[0] < tables.MAX_PLOTTED_ITEMS]
    embeddings = [
        models.embed_text(remove_function_words(text), is_pooled=True).embeddings[0]
        for text in plotted["transcript"]
    ]
    tables.plot_tsne(plotted, np.array(embeddings), rubric, output_directory / "tsne.png")
    settings = json.dumps(_serialize_config(models.config), indent=1)
    (output_directory / "settings.json").write_text(settings, encoding="utf-8")


def _read_responses(
    marks_path: Path, items_path: Path | None, rubric: Rubric, work_directory: Path
) -> pd.DataFrame:
    """Return a row for each response with English words. The indicators' marks are normalized."""
    examples = read_examples(marks_path, items_path, rubric)
    extracted = extract_responses([example.response for example in examples], work_directory)
    table = pd.DataFrame(
        {
            "candidate": response.candidate,
            "item": response.item.name,
            "item_record": response.item,
            "transcript": machine_score.transcript,
            "fluency_features": features.fluency_features,
            "mark": label.mark,
            "ratings": label.ratings,
            **{
                name: float(rubric.normalize_scores(label.indicators.get(name, np.nan)))
                for name in INDICATOR_NAMES
            },
        }
        for (response, label), (features, machine_score) in zip(examples, extracted, strict=True)
        if features
    )
    # The paper's fluency is speed alone. It gives no formula, so this uses the percentile rank.
    word_durations = pd.Series(
        features.timing.mean_word_duration if features else np.nan
        for features in table["fluency_features"]
    )
    return table.assign(
        response=table.index.astype(str),
        normalized_mark=rubric.normalize_scores(table["mark"]),
        speed_rank=word_durations.rank(ascending=False, pct=True),
    )


def _iter_conditions(responses: pd.DataFrame, seed: int) -> Iterator[Condition]:
    for split_name, column in GROUP_COLUMNS_BY_SPLIT.items():
        for is_augmented in (False, True):
            yield Condition(split_name, is_augmented, *split_by_group(responses, column, seed))
    yield Condition(LEAKY_SPLIT, True, *split_after_augmentation(responses, seed))


def _run_conditions(
    models: PaperModels, responses: pd.DataFrame, rubric: Rubric, work_directory: Path
) -> dict[tuple[str, bool], StudyResult]:
    """Return raw scores by `(split_name, is_augmented)`, checkpointing after each condition."""
    corpus_hash = hash_values(responses.drop(columns="fluency_features").to_dict("list"), rubric)

    def run_condition(condition: Condition) -> StudyResult:
        return _run_condition(models, condition, rubric, work_directory)

    results = {}
    for condition in _iter_conditions(responses, models.config.seed):
        split_name, is_augmented, _, _ = condition
        click.echo(f"Unseen {split_name}, {'with' if is_augmented else 'without'} augmentation")
        key = hash_values(corpus_hash, _serialize_config(models.config), split_name, is_augmented)
        results[split_name, is_augmented] = map_with_checkpoint(
            work_directory / "augmentation.sqlite", lambda: run_condition, {key: condition}
        )[key]
    return results


def _run_condition(
    models: PaperModels, condition: Condition, rubric: Rubric, work_directory: Path
) -> StudyResult:
    """Return raw scores. The paper's models score a test response against its first reference."""
    if condition.split_name == LEAKY_SPLIT:
        result = models.fit_predict(condition.train, condition.test, (LINEAR, FULL))
    else:
        result = models.fit_predict(
            pair_with_references(condition.train, condition.is_augmented),
            pair_with_references(condition.test, is_augmented=False),
            (SIAMESE, LINEAR, NO_SOURCE, FULL),
        )
    raw_scores = {
        name: pd.Series(rubric.denormalize_scores(scores), scores.index)
        for name, scores in result.scores.items()
    }
    if condition.split_name != LEAKY_SPLIT:
        raw_scores |= _run_our_models(condition, models.config, rubric, work_directory)
    return StudyResult(raw_scores, result.importances)


def _run_our_models(
    condition: Condition, config: PaperConfig, rubric: Rubric, work_directory: Path
) -> dict[str, pd.Series]:
    """Return the raw scores of the adapted model and, without augmentation, of the default one."""

    def extract_features(rows: pd.DataFrame) -> list[ResponseFeatures]:
        features = extract_transcript_features(
            rows["item_record"], rows["transcript"], work_directory
        )
        return [
            replace(response, fluency_features=fluency_features)
            for response, fluency_features in zip(features, rows["fluency_features"], strict=True)
        ]

    # Our model reads all of an item's references at once, so only its training rows are paired.
    train = condition.train
    if condition.is_augmented:
        train = pair_with_references(train, is_augmented=True)
    _, folds = choose_folds(list(train["item"]), list(train["candidate"]), config.seed)
    data = TrainingData(extract_features(train), train["mark"].to_numpy(float), {}, folds)
    default_model = load_model(DEFAULT_MODEL_DIRECTORY)
    training_config = replace(FINE_TUNING_CONFIG, seed=config.seed, device=config.device)
    # Calibration is compared however few the rows are.
    methods = list_methods(max(len(train), MIN_MARK_COUNTS["calibration"]))
    models = {OURS_TRAINED: adapt_model(default_model, data, rubric, methods, training_config)}
    if not condition.is_augmented:
        models[OURS_DEFAULT] = default_model
    test_features = extract_features(condition.test)
    return {
        name: pd.Series(
            [predict_scores(model, features, rubric).raw_score for features in test_features],
            condition.test.index,
        )
        for name, model in models.items()
    }


def _build_tables(
    responses: pd.DataFrame, results: Mapping[tuple[str, bool], StudyResult], rubric: Rubric
) -> dict[str, pd.DataFrame]:
    """Return the paper's tables by file stem."""
    rows = pd.concat(
        [
            scores.to_frame("raw_score")
            .join(responses[["item", "mark", "ratings"]])
            .assign(model=model_name, unseen=split_name, augmented=is_augmented)
            for (split_name, is_augmented), result in results.items()
            for model_name, scores in result.scores.items()
        ],
        ignore_index=True,
    )
    is_main_result = (rows["model"] == FULL) & rows["augmented"] & (rows["unseen"] == "candidates")
    importances = pd.DataFrame({key: result.importances for key, result in results.items()})
    return {
        "table_2": tables.count_responses(responses),
        "table_5": tables.compute_level_distribution(responses, rubric),
        "table_6": tables.compare_models(rows, rubric),
        "table_7": tables.compute_item_agreement(rows[is_main_result], rubric),
        "table_8": importances.T.rename_axis(["unseen", "augmented"]),
    }


def _serialize_config(config: PaperConfig) -> dict[str, object]:
    """Return the contents of settings.json."""
    return {
        "size": config.hidden_size,
        "epochs": config.epochs,
        "batch_size": config.batch_size,
        "learning_rate": config.learning_rate,
        "fine_tune": config.fine_tune,
        "encoder": config.encoder_name,
        "device": config.device,
        "seed": config.seed,
    }


if __name__ == "__main__":
    main()
