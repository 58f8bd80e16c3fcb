import pytest

from interp_scorer.scoring.serialization import DEFAULT_MODEL_DIRECTORY, load_model


@pytest.fixture(scope="session")
def ensembles():
    """The default model's ensembles, by indicator name."""
    return load_model(DEFAULT_MODEL_DIRECTORY).ensembles
