"""`score_essays`: score essays with a trained model."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from interp_scorer.api.arguments import AnyPath
from interp_scorer.essay.run import check_run_directory
from interp_scorer.essay.table import read_essays
from interp_scorer.extras import require_extras
from interp_scorer.messages import Message
from interp_scorer.parallel import ProgressCallback


@dataclass(frozen=True)
class EssayRun:
    """A finished run: its directory, and the contents of scores.csv and features.csv."""

    folder: Path
    scores: pd.DataFrame
    features: pd.DataFrame


def score_essays(
    table: AnyPath,
    model: AnyPath,
    out: AnyPath = "essay-results",
    *,
    on_progress: ProgressCallback | None = None,
) -> EssayRun:
    """Score the essays in `table` with the model directory `model`, and write the run to `out`.

    `on_progress` receives the number of essays done and their total. Raises `InputError` or
    `ModelError`.
    """
    require_extras("essay", purpose=Message(t"Essay scoring"))
    essays, run_directory = read_essays(Path(table)), Path(out)
    check_run_directory(run_directory, essays)

    # These need the extra and take seconds to import, so the arguments are checked first.
    from interp_scorer.essay.scoring import score_to_directory
    from interp_scorer.essay.serialization import load_essay_model

    tables = score_to_directory(load_essay_model(Path(model)), essays, run_directory, on_progress)
    return EssayRun(run_directory, tables.scores, tables.features)
