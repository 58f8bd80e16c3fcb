"""Count the hard cases and controls that get an acceptable level."""

import tempfile
from pathlib import Path
from typing import Any

import click
import pandas as pd

import interp_scorer
from benchmarks.results import write_results
from corpora.practice import CORPORA_DIRECTORY
from interp_scorer.execution.base import Executor
from recipes.common import EXISTING_DIRECTORY

CASES_DIRECTORY = CORPORA_DIRECTORY / "sentence_cases" / "test"


@click.command()
@click.argument("directory", type=EXISTING_DIRECTORY, default=CASES_DIRECTORY)
def main(directory: Path) -> None:
    """DIRECTORY has an item sheet, and a table `cases` whose `expected` column lists levels."""
    write_results("default_model_cases", measure_cases(directory))


def measure_cases(directory: Path, executor: Executor | None = None) -> dict[str, Any]:
    """Print the cases that fail, and return the counts."""
    [cases_path] = directory.glob("cases.?sv")
    cases = pd.read_csv(cases_path, sep=None, engine="python", dtype=str, keep_default_na=False)
    with tempfile.TemporaryDirectory() as run_directory:
        scores = interp_scorer.score(cases_path, out=run_directory, executor=executor).scores
    cases = cases.merge(scores[["candidate", "item", "level", "status"]], validate="1:1")
    failures = cases[[row.level not in row.expected for row in cases.itertuples()]]
    click.echo(failures.to_string(index=False))
    click.echo(f"{len(cases) - len(failures)} of {len(cases)} pass")
    return {"case_count": len(cases), "failures_by_kind": failures["kind"].value_counts().to_dict()}


if __name__ == "__main__":
    main()
