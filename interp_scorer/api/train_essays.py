"""`train_essays`: train a model on marked essays."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from interp_scorer import __version__
from interp_scorer.api.arguments import AnyPath, check_seed
from interp_scorer.api.model_output import prepare_model_directory, stage_model_directory
from interp_scorer.essay.marked_prompts import read_marked_prompts
from interp_scorer.essay.registry import DEFAULT_METHOD, check_method_available, create_method
from interp_scorer.parallel import ProgressCallback
from interp_scorer.storage.checkpoints import get_checkpoint_path

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class EssayTraining:
    """A finished training: the model directory, and each prompt's scale and agreement."""

    folder: Path
    prompts: pd.DataFrame  # `r` and `qwk` are measured on the `held_out` essays


def train_essays(
    table: AnyPath,
    out: AnyPath = "essay-model",
    *,
    scale: str | None = None,
    step: float | None = None,
    method: str = DEFAULT_METHOD,
    seed: int = 0,
    on_progress: ProgressCallback | None = None,
    **settings: Any,
) -> EssayTraining:
    """Fit a scorer to each prompt in `table`, and write the model to `out`, which must be empty.

    `scale`, such as "0-30", and `step` apply where the table gives none; by default they are
    inferred from the marks. `settings` are specific to `method`. A call that follows an
    interruption reuses the features already extracted. Raises `InputError` or `ModelError`.
    """
    check_method_available(method)
    check_seed(seed)
    model_directory = Path(out)
    prepare_model_directory(model_directory)
    prompts = read_marked_prompts(Path(table), scale, step)

    # These need the extra and take seconds to import, so the arguments are checked first.
    from interp_scorer.essay.serialization import save_essay_model
    from interp_scorer.essay.training import train_essay_model

    scoring_method = create_method(method, settings | {"seed": seed})
    scoring_method.check_resources()
    checkpoint_path = get_checkpoint_path(model_directory, repr(scoring_method), __version__)
    model, summary = train_essay_model(
        method, scoring_method, prompts, seed, checkpoint_path, on_progress
    )
    with stage_model_directory(model_directory) as staging_directory:
        save_essay_model(model, summary, staging_directory)
    checkpoint_path.unlink(missing_ok=True)
    return EssayTraining(model_directory, summary)
