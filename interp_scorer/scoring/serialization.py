"""Save and load a scoring model: `model.json` and `weights.safetensors`."""

from pathlib import Path
from typing import Any

import numpy as np

from interp_scorer.data.scores import INDICATOR_NAMES
from interp_scorer.indicators.ensemble import NetworkEnsemble
from interp_scorer.indicators.fluency import FluencyModel
from interp_scorer.indicators.network_input import create_zero_input
from interp_scorer.io.model_directory import (
    CHECKSUM_KEY,
    WEIGHTS_FILE,
    ModelFiles,
    NamedArrays,
    add_prefix,
    compute_files_checksum,
    decode_arrays,
    encode_arrays,
    read_model_directory,
    select_prefix,
    verify_checksum,
    write_model_directory,
)
from interp_scorer.io.serialization import deserialize_rubric, serialize_rubric
from interp_scorer.scoring.calibration import Calibration
from interp_scorer.scoring.forest import deserialize_forest, serialize_forest
from interp_scorer.scoring.migrations import FORMAT_VERSION, migrate_model
from interp_scorer.scoring.model import Fusion, ScoringModel
from interp_scorer.scoring.regression import Regression

DEFAULT_MODEL_DIRECTORY = Path(__file__).with_name("default_model")
SETTINGS_FILE = "model.json"
MODEL_FILES = (SETTINGS_FILE, WEIGHTS_FILE)
CHECKSUM_LENGTH = 12


def save_model(model: ScoringModel, directory: Path) -> None:
    files = ModelFiles(_serialize_settings(model), encode_arrays(_serialize_arrays(model)))
    files.settings[CHECKSUM_KEY] = compute_files_checksum(files)
    write_model_directory(directory, SETTINGS_FILE, files)


def load_model(directory: Path) -> ScoringModel:
    """Load a model of any released format. Raises `ModelError` if it is missing or damaged."""
    with read_model_directory(directory, SETTINGS_FILE, FORMAT_VERSION) as files:
        checksum = verify_checksum(files)
        settings, arrays = migrate_model(files.settings, decode_arrays(files.weights))
        model = _deserialize_model(settings, arrays, checksum[:CHECKSUM_LENGTH])
        for ensemble in model.ensembles.values():  # fails if the weights contradict their shape
            ensemble.predict_members(create_zero_input(ensemble.shape))
        return model


def compute_model_checksum(directory: Path) -> str:
    """Return `load_model(directory).checksum` without deserializing the model."""
    with read_model_directory(directory, SETTINGS_FILE, FORMAT_VERSION) as files:
        return verify_checksum(files)[:CHECKSUM_LENGTH]


def read_model_settings(directory: Path) -> dict[str, Any]:
    with read_model_directory(directory, SETTINGS_FILE, FORMAT_VERSION) as files:
        return files.settings


def _serialize_settings(model: ScoringModel) -> dict[str, Any]:
    settings = {
        "format_version": FORMAT_VERSION,
        "encoder": model.encoder_name,
        "entailment": model.nli_model_name,
        "fluency_whisper": model.fluency_model.recognizer_name,
        "rubric": serialize_rubric(model.rubric),
        "training": model.training_summary,
        "networks": {
            name: {"count": len(ensemble.members), "shape": ensemble.shape}
            for name, ensemble in model.ensembles.items()
        },
    }
    if model.fused_indicator_names != INDICATOR_NAMES:
        settings["indicators"] = model.fused_indicator_names
    return settings


def _serialize_arrays(model: ScoringModel) -> NamedArrays:
    arrays = _serialize_fusion(Fusion(model.forest, model.calibration)) | {
        **add_prefix("cross_encoder", model.cross_encoder_weights),
        **add_prefix("deductions", model.deduction_weights),
        "trained_on": np.array(sorted(model.training_hashes), np.int64),
        "fluency.timing_only": model.fluency_model.timing_weights,
        "fluency.with_voice": model.fluency_model.encoder_weights,
        "fluency.bends": model.fluency_model.calibration_knots,
    }
    if model.passage_fusion:
        arrays |= add_prefix("passages", _serialize_fusion(model.passage_fusion))
    if regression := model.regression:
        arrays |= {
            "regression.widths": regression.block_widths,
            "regression.mean": regression.mean,
            "regression.weights": regression.weights,
            "regression.intercept": regression.intercept,
        }
    for name, ensemble in model.ensembles.items():
        for index, member in enumerate(ensemble.members):
            arrays |= add_prefix(f"{name}.{index}", member)
    return arrays


def _serialize_fusion(fusion: Fusion) -> NamedArrays:
    return add_prefix("forest", serialize_forest(fusion.forest)) | {
        "calibration.given": fusion.calibration.inputs,
        "calibration.corrected": fusion.calibration.outputs,
    }


def _deserialize_fusion(arrays: NamedArrays) -> Fusion:
    return Fusion(
        deserialize_forest(select_prefix("forest", arrays)),
        Calibration(arrays["calibration.given"], arrays["calibration.corrected"]),
    )


def _deserialize_model(
    settings: dict[str, Any], arrays: NamedArrays, checksum: str
) -> ScoringModel:
    ensembles = {
        name: NetworkEnsemble(
            stored["shape"],
            [select_prefix(f"{name}.{index}", arrays) for index in range(stored["count"])],
        )
        for name, stored in settings["networks"].items()
    }
    regression = None
    if select_prefix("regression", arrays):
        regression = Regression(
            block_widths=arrays["regression.widths"],
            mean=arrays["regression.mean"],
            weights=arrays["regression.weights"],
            intercept=arrays["regression.intercept"],
        )
    forest, calibration = _deserialize_fusion(arrays)
    passage_arrays = select_prefix("passages", arrays)
    return ScoringModel(
        encoder_name=settings["encoder"],
        nli_model_name=settings["entailment"],
        ensembles=ensembles,
        fluency_model=FluencyModel(
            recognizer_name=settings["fluency_whisper"],
            timing_weights=arrays["fluency.timing_only"],
            encoder_weights=arrays["fluency.with_voice"],
            calibration_knots=arrays["fluency.bends"],
        ),
        forest=forest,
        calibration=calibration,
        cross_encoder_weights=select_prefix("cross_encoder", arrays),
        deduction_weights=select_prefix("deductions", arrays),
        passage_fusion=_deserialize_fusion(passage_arrays) if passage_arrays else None,
        rubric=deserialize_rubric(settings["rubric"]),
        regression=regression,
        fused_indicator_names=tuple(settings.get("indicators", INDICATOR_NAMES)),
        training_hashes=frozenset(arrays["trained_on"].tolist()),
        training_summary=settings["training"],
        checksum=checksum,
    )
