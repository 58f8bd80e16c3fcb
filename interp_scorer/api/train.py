"""`train`: fit the scorer to a centre's examiners."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from interp_scorer.api.arguments import AnyPath, check_seed, to_optional_path
from interp_scorer.api.model_output import prepare_model_directory, stage_model_directory
from interp_scorer.data.rubric import RubricOverride, resolve_rubric
from interp_scorer.data.scores import INDICATOR_NAMES
from interp_scorer.errors import InputError
from interp_scorer.evaluation.folds import choose_folds
from interp_scorer.extras import require_extras
from interp_scorer.inference.registry import DEFAULT_WHISPER
from interp_scorer.messages import Message
from interp_scorer.parallel import ProgressCallback
from interp_scorer.storage.checkpoints import get_checkpoint_path
from interp_scorer.training.examples import TrainingExample, read_examples
from interp_scorer.training.methods import MIN_MARK_COUNTS, list_methods

if TYPE_CHECKING:
    import pandas as pd

    from interp_scorer.execution.feature_cache import ExtractedResponse

logger = logging.getLogger(__name__)

MIN_RESPONSES = MIN_MARK_COUNTS["calibration"]
MAX_RESPONSES = 40_000  # their features are all in memory: 0.3 GB for 1,000 sentences


@dataclass(frozen=True)
class Training:
    """The result of `train`."""

    folder: Path  # the model directory
    method: str  # default, calibration, fusion or networks
    retrained: list[str]  # the indicators that were trained on marks for that indicator
    responses: int
    held_out: str  # what the folds were grouped by: items, candidates or responses
    trials: pd.DataFrame  # each method's cross-validated agreement


def train(
    marks: AnyPath,
    items: AnyPath | None = None,
    out: AnyPath = "model",
    *,
    rubric: RubricOverride = None,
    max_method: str = "networks",
    seed: int = 0,
    device: str = "cpu",
    whisper: str = DEFAULT_WHISPER,
    tagger: str | None = None,
    checkpoint: AnyPath | None = None,
    on_progress: ProgressCallback | None = None,
) -> Training:
    """Train on a marked table, and write the model. After an interruption, it resumes.

    Args:
        marks: The marked table.
        items: The item sheet. By default it is found beside `marks`.
        out: A new or empty directory for the model.
        rubric: The rubric of the marks, if it is not the default.
        max_method: The most complex method to try. "networks" needs the `train` extra.
        seed: Fixes the folds and the training.
        device: "cpu" or "cuda".
        whisper: The hub name or directory of a Whisper model.
        tagger: A compact tagger's `.safetensors` file.
        checkpoint: A file that keeps the extracted features for later calls. It holds pickles.
        on_progress: Called with the number of responses read and the total.

    Raises:
        InputError: If the input is invalid, or the `train` extra is needed and missing.
        ModelError: If a model cannot be loaded or written.
    """
    model_directory, marks_rubric = Path(out), resolve_rubric(rubric)
    check_seed(seed)
    prepare_model_directory(model_directory)
    examples = read_examples(Path(marks), to_optional_path(items), marks_rubric, MAX_RESPONSES)
    _check_examples(examples)
    if "networks" in list_methods(len(examples), max_method):
        _check_network_training(len(examples), device)

    # These take seconds to import, and an invalid table should be refused at once.
    import pandas as pd

    from interp_scorer.evaluation.training_overlap import compute_training_hashes
    from interp_scorer.execution.feature_cache import extract_all_features
    from interp_scorer.inference.devices import check_device
    from interp_scorer.scoring.serialization import DEFAULT_MODEL_DIRECTORY, load_model, save_model
    from interp_scorer.training.adaptation import FINE_TUNING_CONFIG, TrainingData, adapt_model

    check_device(device)
    temporary_checkpoint = get_checkpoint_path(model_directory)
    extracted = extract_all_features(
        [example.response for example in examples],
        Path(checkpoint or temporary_checkpoint),
        on_progress,
        whisper=whisper,
        tagger=tagger,
        device=device,
    )
    examples, extracted = _drop_unusable(examples, extracted)
    _check_examples(examples)

    responses = [example.response for example in examples]
    labels = [example.label for example in examples]
    grouping, folds = choose_folds(
        [response.item.source for response in responses],
        [response.candidate for response in responses],
        seed,
    )
    data = TrainingData(
        features=[features for features, _ in extracted if features],
        marks=np.array([label.mark for label in labels]),
        indicator_marks={
            name: np.array([label.indicators.get(name, np.nan) for label in labels])
            for name in INDICATOR_NAMES
        },
        folds=folds,
    )
    logger.info(Message(t"Cross-validating on {len(examples)} responses"))
    base_model = load_model(DEFAULT_MODEL_DIRECTORY)
    config = replace(FINE_TUNING_CONFIG, seed=seed, device=device)
    model = adapt_model(
        base_model, data, marks_rubric, list_methods(len(examples), max_method), config
    )

    new_hashes = {
        value
        for response, (_, score) in zip(responses, extracted, strict=True)
        for value in compute_training_hashes(
            response.item.source, response.candidate, score.transcript
        )
    }
    summary: dict[str, Any] = model.training_summary | {
        "responses": len(examples),
        "held_out": grouping,
        "seed": seed,
        "base": base_model.checksum,
    }
    training_hashes = base_model.training_hashes | new_hashes
    model = replace(model, training_hashes=training_hashes, training_summary=summary)
    with stage_model_directory(model_directory) as staging_directory:
        save_model(model, staging_directory)
    temporary_checkpoint.unlink(missing_ok=True)

    results = pd.DataFrame(summary["trials"])
    training = Training(
        model_directory, summary["method"], summary["retrained"], len(examples), grouping, results
    )
    _log_warnings(training, overlaps_base_model=bool(base_model.training_hashes & new_hashes))
    return training


def _check_examples(examples: Sequence[TrainingExample]) -> None:
    if not MIN_RESPONSES <= len(examples) <= MAX_RESPONSES:
        raise InputError(
            t"Training takes {MIN_RESPONSES} to {MAX_RESPONSES:,} marked responses with "
            t"English in them, and there are {len(examples):,}"
        )
    if len({example.label.mark for example in examples}) == 1:
        raise InputError(t"Every mark is {examples[0].label.mark:g}, so there is nothing to learn")


def _check_network_training(mark_count: int, device: str) -> None:
    purpose = Message(t'Training on {mark_count:,} marks, unless you set `max_method="fusion"`,')
    require_extras("train", purpose=purpose)
    from interp_scorer.training.loop import check_training_device  # imports torch

    check_training_device(device)


def _drop_unusable(
    examples: Sequence[TrainingExample], extracted: Sequence[ExtractedResponse]
) -> tuple[list[TrainingExample], list[ExtractedResponse]]:
    """Remove the responses that have no features, and log why."""
    flag_counts: Counter[str] = Counter()
    for example, (features, score) in zip(examples, extracted, strict=True):
        if score.note:
            logger.info(Message(t"{example.label.row.location}: left out: {score.note}"))
        elif not features:
            flag_counts[";".join(score.flags)] += 1
    for flags, count in flag_counts.items():
        logger.info(
            Message(
                t"{count} response(s) are left out as {flags}: every model gives them the "
                t"lowest mark"
            )
        )
    indices = [index for index, (features, _) in enumerate(extracted) if features]
    return [examples[index] for index in indices], [extracted[index] for index in indices]


def _log_warnings(training: Training, overlaps_base_model: bool) -> None:
    qwk = training.trials.set_index("method").at[training.method, "qwk"]
    from interp_scorer.evaluation.verdict import MIN_AGREEMENT  # imports scipy.stats

    if qwk < MIN_AGREEMENT:
        logger.warning(
            Message(
                t"Agreement with these marks is low (QWK {qwk:.2f}; exam bodies ask for "
                t"{MIN_AGREEMENT:.2f}). Check that each mark is beside its own response"
            )
        )
    if overlaps_base_model:
        logger.warning(
            Message(
                t"The default model was trained on some of these items, which flatters every figure"
            )
        )
