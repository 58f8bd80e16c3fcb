import numpy as np
import pytest

from interp_scorer.essay.ensemble import Ensemble
from interp_scorer.essay.rubrics import create_essay_rubric
from interp_scorer.essay.scorer import fit_scorer
from tests.unit.essay.samples import generate_embedding, process_with_embedding


@pytest.fixture
def write_table(tmp_path):
    """A function that writes a DataFrame as CSV and returns its path."""

    def write_csv(table, **csv_options):
        table.to_csv(tmp_path / "table.csv", index=False, **csv_options)
        return tmp_path / "table.csv"

    return write_csv


@pytest.fixture(scope="session")
def garden_essays(essays):
    """The practice essays of the first prompt, which is marked 1-6."""
    return essays[essays["id"].str.startswith("A")]


@pytest.fixture(scope="session")
def processed_essays(garden_essays):
    return [
        process_with_embedding(text, generate_embedding(seed))
        for seed, text in enumerate(garden_essays["essay"])
    ]


@pytest.fixture(scope="session")
def fitted_scorer(garden_essays, processed_essays):
    """The result of `fit_scorer`, with the last six essays for validation."""
    return fit_scorer(
        Ensemble(),
        processed_essays,
        garden_essays["mark"].to_numpy(float),
        create_essay_rubric(1, 6, 1),
        np.arange(len(processed_essays)) >= 30,
        [generate_embedding(seed, is_scrambled=True) for seed in range(100, 120)],
    )
