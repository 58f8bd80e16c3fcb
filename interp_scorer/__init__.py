"""Mark spoken Chinese-to-English interpretation. Only the names in `__all__` are public."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from interp_scorer.errors import InputError, InterpScoreError, ModelError

if TYPE_CHECKING:
    from interp_scorer.api.accept import accept
    from interp_scorer.api.check import Findings, check
    from interp_scorer.api.evaluate import evaluate
    from interp_scorer.api.feedback import feedback
    from interp_scorer.api.finalise import finalise
    from interp_scorer.api.init import init
    from interp_scorer.api.models import (
        Pretrained,
        download_models,
        install_models,
        list_models,
        pack_models,
    )
    from interp_scorer.api.recover import recover
    from interp_scorer.api.review import review
    from interp_scorer.api.score import score
    from interp_scorer.api.score_essays import EssayRun, score_essays
    from interp_scorer.api.settle import settle
    from interp_scorer.api.suggest import suggest
    from interp_scorer.api.tables import tables
    from interp_scorer.api.textgrids import textgrids
    from interp_scorer.api.train import Training, train
    from interp_scorer.api.train_essays import EssayTraining, train_essays
    from interp_scorer.data.rubric import Rubric
    from interp_scorer.evaluation.study import Evaluation
    from interp_scorer.export.results import Run
    from interp_scorer.export.tidy import Tables
    from interp_scorer.office.launch import app

__version__ = "0.9.0"
__all__ = [
    "EssayRun", "EssayTraining", "Evaluation", "Findings", "InputError", "InterpScoreError",
    "ModelError", "Pretrained", "Rubric", "Run", "Tables", "Training", "accept", "app", "check",
    "download_models", "evaluate", "feedback", "finalise", "init", "install_models", "list_models",
    "pack_models", "recover", "review", "score", "score_essays", "settle", "suggest", "tables",
    "textgrids", "train", "train_essays",
]  # fmt: skip

# Where each public name is defined, unless that is `api.<name>`.
_DEFINING_MODULES = {
    "EssayRun": "api.score_essays",
    "EssayTraining": "api.train_essays",
    "Evaluation": "evaluation.study",
    "Findings": "api.check",
    "Pretrained": "api.models",
    "Rubric": "data.rubric",
    "Run": "export.results",
    "Tables": "export.tidy",
    "Training": "api.train",
    "app": "office.launch",
    "download_models": "api.models",
    "install_models": "api.models",
    "list_models": "api.models",
    "pack_models": "api.models",
}

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # otherwise ONNX Runtime reports its use to Microsoft

# A subpackage's first import binds its name here, which would hide the function `review`.
import_module(f"{__name__}.review")
del globals()["review"]


def __getattr__(name: str) -> object:
    """Import a public name on first use, so that `--help` starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = _DEFINING_MODULES.get(name, f"api.{name}")
    return getattr(import_module(f"{__name__}.{module}"), name)
