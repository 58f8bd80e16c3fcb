import os
from contextlib import nullcontext
from functools import cache
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

import corpora
from corpora.practice import load_practice_exam
from interp_scorer.io.audio import read_audio
from interp_scorer.io.item_sheet import read_item_sheet
from tests.helpers import SAMPLE_AUDIO, SAMPLE_ITEMS
from tests.model_cache import use_model_cache

UNIT_TEST_DIRECTORY = Path(__file__).with_name("unit")
SLOWEST_FILES = [  # in descending order of duration
    "integration/test_benchmarks.py",
    "integration/test_recipes.py",
    "integration/test_conversion.py",
    "integration/test_essay_papers.py",
    "integration/test_score_command.py",
    "integration/test_recognizer.py",
]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150
)
settings.load_profile("seeded")
os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # pytest-xdist already runs a process on each core
threadpool_limits(1)  # for the libraries that are already loaded


def pytest_collection_modifyitems(items):
    """Run the slowest files first and the unit tests last, so that the workers finish together."""
    ranks = {Path(__file__).parent / name: rank for rank, name in enumerate(SLOWEST_FILES)}
    items.sort(
        key=lambda item: (
            item.path.is_relative_to(UNIT_TEST_DIRECTORY),
            ranks.get(item.path, len(ranks)),
        )
    )


@pytest.fixture(scope="module", autouse=True)
def share_pretrained_models(request):
    is_unit_test = request.path.is_relative_to(UNIT_TEST_DIRECTORY)
    with nullcontext() if is_unit_test else use_model_cache():
        yield


@pytest.fixture(scope="session")
def items():
    """The sample exam's items, by ID."""
    return {item.id: item for item in read_item_sheet(SAMPLE_ITEMS)}


@pytest.fixture(scope="session")
def read_samples():
    """A function that returns the samples of a sample recording, such as `001_Q1`."""
    return cache(lambda name: read_audio(SAMPLE_AUDIO / f"{name}.mp3").samples)


@pytest.fixture(scope="session")
def essays():
    """The practice essays: 36 on a garden, marked 1-6, and 36 on a train, marked 0-10."""
    return pd.read_csv(Path(corpora.__file__).with_name("practice_essays.tsv"), sep="\t")


@pytest.fixture(scope="session")
def practice():
    return load_practice_exam()


@pytest.fixture(scope="session")
def short_answers(practice):
    """The answers to the five shortest dev items."""
    dev = practice.split("dev")
    shortest = dev["transcript"].str.len().groupby(dev["item"]).mean().nsmallest(5)
    return dev[dev["item"].isin(shortest.index)].reset_index(drop=True)
