import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import interp_scorer
from interp_scorer.asr.recognizer import WhisperRecognizer
from interp_scorer.execution.local import LocalExecutor
from interp_scorer.indicators.extractor import load_feature_extractor
from interp_scorer.inference.registry import DEFAULT_WHISPER
from interp_scorer.scoring.scorer import Scorer
from interp_scorer.scoring.serialization import DEFAULT_MODEL_DIRECTORY, load_model
from tests.helpers import SAMPLE_ITEMS, write_mixed_exam
from tests.model_cache import load_whisper, use_model_cache


@pytest.fixture(scope="session")
def whisper():
    return load_whisper(DEFAULT_WHISPER)


@pytest.fixture(scope="session")
def recognizer(whisper):
    return WhisperRecognizer(whisper)


@pytest.fixture(scope="session")
def scorer(recognizer):
    model = load_model(DEFAULT_MODEL_DIRECTORY)
    with use_model_cache():
        extractor = load_feature_extractor(
            model.encoder_name, model.nli_model_name, model.cross_encoder_weights
        )
    return Scorer(model, extractor, recognizer)


@pytest.fixture(scope="session")
def executor(scorer):
    """An executor for `interp_scorer.score` that reuses the session's pretrained models."""

    def reuse_scorer(config, *_):
        model = load_model(config.get_model_directory())
        return replace(scorer, model=model, rubric=config.signature.rubric)

    return LocalExecutor(scorer_loader=reuse_scorer)


@pytest.fixture(scope="session")
def scored_run(executor, tmp_path_factory):
    """The directory of a run of `write_mixed_exam`. Do not change it."""
    table = write_mixed_exam(tmp_path_factory.mktemp("考试"))
    return interp_scorer.score(
        table, SAMPLE_ITEMS, table.with_name("out"), executor=executor
    ).folder


@pytest.fixture
def run_directory(scored_run, tmp_path):
    """A copy of that run, which a test may change."""
    return Path(shutil.copytree(scored_run, tmp_path / "out"))


@pytest.fixture(scope="session")
def checkpoint_directory(tmp_path_factory):
    """One directory of feature checkpoints, so that no answer is encoded twice."""
    return tmp_path_factory.mktemp("checkpoints")


@pytest.fixture(scope="module")
def browser():
    paths = filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"]))
    path = next(paths, None) or pytest.skip("there is no Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path,
            chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
            args=["--disable-background-networking", "--disable-component-update"],
        )


@pytest.fixture
def browser_locale():
    return "en-GB"


@pytest.fixture
def page(browser, browser_locale):
    """A page that fails the test on a script error, or on a request to another host."""
    script_errors, request_urls = [], []
    with browser.new_page(locale=browser_locale) as page:
        page.on("pageerror", lambda error: script_errors.append(error))
        page.on("request", lambda request: request_urls.append(request.url))
        yield page
    assert not script_errors
    assert not [url for url in request_urls if "//127.0.0.1:" not in url]
