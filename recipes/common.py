"""Options, checkpointed feature extraction, training and scoring that several scripts share."""

import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import click
import pandas as pd

import interp_scorer
from corpora.tables import write_corpus
from interp_scorer.cli.display import show_progress
from interp_scorer.data.items import Item
from interp_scorer.data.responses import Response
from interp_scorer.data.scores import INDICATOR_NAMES
from interp_scorer.execution.feature_cache import ExtractedResponse, extract_all_features
from interp_scorer.indicators.features import ResponseFeatures
from interp_scorer.indicators.grammar import build_grammar_input
from interp_scorer.indicators.network_input import NetworkInput
from interp_scorer.inference.registry import DEFAULT_NLI_MODEL
from interp_scorer.inference.runtime import TextModel
from interp_scorer.scoring.model import ScoringModel
from interp_scorer.scoring.prediction import predict_scores
from interp_scorer.scoring.serialization import DEFAULT_MODEL_DIRECTORY, load_model
from interp_scorer.storage.checkpoints import map_with_checkpoint
from interp_scorer.text.entailment import NliModel
from interp_scorer.text.normalization import normalize_text
from interp_scorer.text.tagging import load_tagger

EXISTING_DIRECTORY = click.Path(exists=True, file_okay=False, path_type=Path)
FEATURES_FILE = "features.sqlite"  # the checkpoint of `ResponseFeatures` in a work directory

work_option = click.option(
    "--work",
    "work_directory",
    type=Path,
    default="work",
    show_default=True,
    help="The directory for checkpoints and intermediate files.",
)
model_option = click.option(
    "--model",
    type=Path,
    default=DEFAULT_MODEL_DIRECTORY,
    callback=lambda context, option, model_directory: load_model(model_directory),
    help="Default: the built-in model.",
)


def map_cached[Task, Output](
    checkpoint_path: Path, function: Callable[[Task], Output], tasks: Mapping[str, Task]
) -> list[Output]:
    """Return the output of `function` for each of `tasks` in order, showing a progress bar.

    Outputs are cached in `checkpoint_path` by the task's key, which must identify the task.
    """
    with show_progress(checkpoint_path.stem) as on_progress:
        outputs = map_with_checkpoint(checkpoint_path, lambda: function, tasks, on_progress)
    return list(outputs.values())


def extract_responses(
    responses: Sequence[Response],
    work_directory: Path,
    model_directory: Path = DEFAULT_MODEL_DIRECTORY,
) -> list[ExtractedResponse]:
    """Return each response's features and transcript, cached in `work_directory`."""
    with show_progress("Extracting features") as on_progress:
        return extract_all_features(
            responses, work_directory / FEATURES_FILE, on_progress, model_directory=model_directory
        )


def extract_transcript_features(
    items: Iterable[Item],
    transcripts: Iterable[str],
    work_directory: Path,
    model_directory: Path = DEFAULT_MODEL_DIRECTORY,
) -> list[ResponseFeatures]:
    """Return the features of each transcript, as a response to the item at the same index.

    A transcript without English words has no segments. Any failure aborts the command.
    """
    responses = [
        Response("", item, transcript=transcript)
        for item, transcript in zip(items, transcripts, strict=True)
    ]
    extracted = extract_responses(responses, work_directory, model_directory)
    for _, machine_score in extracted:
        if machine_score.note:
            raise click.ClickException(machine_score.note)
    return [features or ResponseFeatures([]) for features, _ in extracted]


def extract_grammar_inputs(texts: Iterable[str], work_directory: Path) -> list[NetworkInput]:
    """Return the grammar indicator's input for each of `texts`, which need no item."""

    def create_extract_function() -> Callable[[str], NetworkInput]:
        tagger, nli_model = load_tagger(), NliModel(TextModel(DEFAULT_NLI_MODEL))
        return lambda text: build_grammar_input(normalize_text(text), tagger, nli_model)

    texts = list(texts)
    with show_progress("Extracting grammar inputs") as on_progress:
        inputs_by_text = map_with_checkpoint(
            work_directory / "grammar_inputs.sqlite",
            create_extract_function,
            {text: text for text in texts},
            on_progress,
        )
    return [inputs_by_text[text] for text in texts]


def train_model(
    items: Iterable[Item], marked_table: pd.DataFrame, work_directory: Path
) -> tuple[str, ScoringModel]:
    """Run `interp_scorer.train`, and return the method that it chose and the model."""
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        write_corpus(items, {"marks": marked_table}, directory)
        training = interp_scorer.train(
            directory / "marks.csv",
            out=directory / "model",
            checkpoint=work_directory / FEATURES_FILE,
        )
        return training.method, load_model(training.folder)


def predict_score_table(model: ScoringModel, features: Iterable[ResponseFeatures]) -> pd.DataFrame:
    """Return a row per response, with the columns `raw_score`, each indicator and `score`.

    An indicator that could not be measured, such as `fluency` without audio, is NaN.
    """
    predictions = (predict_scores(model, response) for response in features)
    table = pd.DataFrame(
        [{"raw_score": prediction.raw_score} | prediction.indicators for prediction in predictions],
        columns=["raw_score", *INDICATOR_NAMES],
        dtype=float,
    )
    return table.assign(score=table["raw_score"].map(model.rubric.round_score))
