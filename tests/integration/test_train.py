"""`train`, on practice items that the default model was not trained on."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import interp_scorer
from corpora.tables import write_corpus
from interp_scorer import Rubric
from interp_scorer.data.responses import Response
from interp_scorer.data.rubric import DEFAULT_RUBRIC
from interp_scorer.data.transcription import FluencyFeatures, SpeechTiming
from interp_scorer.execution.feature_cache import extract_all_features
from interp_scorer.scoring.prediction import predict_scores
from interp_scorer.scoring.serialization import load_model, save_model
from interp_scorer.training import adaptation
from interp_scorer.training.adaptation import FINE_TUNING_CONFIG, TrainingData, adapt_model
from interp_scorer.training.fusion import SegmentBatch
from interp_scorer.training.methods import METHODS
from tests.fakes import get_default_model

TEXT_INDICATORS = ["keywords", "content", "grammar"]


def predict_table(model, features):
    predictions = (predict_scores(model, response) for response in features)
    return pd.DataFrame({"raw_score": row.raw_score} | row.indicators for row in predictions)


@pytest.fixture(scope="module")
def answers(short_answers):
    return short_answers[["candidate", "item", "transcript", "mark"]]


@pytest.fixture(scope="module")
def checkpoint(checkpoint_directory):
    return checkpoint_directory / "features.sqlite"


@pytest.fixture(scope="module")
def features(answers, practice, checkpoint):
    responses = [
        Response(row.candidate, practice.items[row.item], transcript=row.transcript)
        for row in answers.itertuples()
    ]
    return [extracted.features for extracted in extract_all_features(responses, checkpoint)]


@pytest.fixture(scope="module")
def default_scores(features):
    return predict_table(get_default_model(), features)


@pytest.fixture
def train(practice, checkpoint, tmp_path):
    def train(marks, out="model", **options):
        write_corpus([practice.items[name] for name in set(marks["item"])], {"m": marks}, tmp_path)
        table = tmp_path / "m.csv"
        return interp_scorer.train(table, out=tmp_path / out, checkpoint=checkpoint, **options)

    return train


def test_a_few_dozen_strict_marks_select_calibration(train, answers, features, default_scores):
    strict = answers.assign(mark=(answers["mark"] - 0.5).clip(0))
    training = train(strict)
    errors = training.trials.set_index("method")["rmse"]
    assert (training.method, training.held_out) == ("calibration", "items")
    assert errors["calibration"] < 0.7 * errors["default"]
    scores = predict_table(load_model(training.folder), features)
    assert scores["raw_score"].mean() == pytest.approx(strict["mark"].mean(), abs=0.08)
    assert scores["content"].equals(default_scores["content"])


def test_shuffled_marks_keep_the_default_model(train, answers, features, default_scores):
    training = train(answers.assign(mark=np.random.default_rng(0).permutation(answers["mark"])))
    assert training.method == "default"
    scores = predict_table(load_model(training.folder), features)
    np.testing.assert_allclose(scores["raw_score"], default_scores["raw_score"], atol=0.0011)


def test_absent_blank_and_out_of_range_marks_are_ignored(train, answers):
    marks = answers.astype({"mark": object})
    marks.loc[:2, "mark"] = ["缺考", "", 20]
    assert train(marks).trials.equals(train(answers[3:], "again").trials)


def test_model_keeps_its_rubric_and_evaluate_detects_its_training_data(
    train, answers, executor, tmp_path
):
    rubric = Rubric.parse("0-100", levels="A=85,B=70,C=60,D=0")
    percentages = answers["mark"].map({0: 10, 0.5: 60, 1: 72, 1.5: 86, 2: 95})
    marks = answers.assign(mark=percentages).dropna()
    training, table = train(marks, rubric=rubric), tmp_path / "few.csv"
    marks[:6].to_csv(table, index=False)
    run = interp_scorer.score(table, out=tmp_path / "run", model=training.folder, executor=executor)
    assert (run.scores["score"] - marks["mark"][:6].to_numpy()).abs().median() < 8
    assert run.candidates["out_of"].tolist() == [100] * 6
    notice = interp_scorer.evaluate(run.folder, table).notices[0]
    assert (notice.kind, notice.invalidates) == ("trained_on", True)


def test_networks_learn_item_severity_that_no_indicator_measures(
    answers, features, default_scores, tmp_path
):
    is_harsh_item = answers["item"].factorize()[0] % 2
    marks = answers["mark"].to_numpy() * (1 - 0.7 * is_harsh_item)
    data = TrainingData(features * 2, np.tile(marks, 2), {}, np.tile(np.arange(len(marks)) % 3, 2))
    config = replace(FINE_TUNING_CONFIG, epochs=15)
    model = adapt_model(get_default_model(), data, DEFAULT_RUBRIC, METHODS, config)
    summary = model.training_summary
    assert (summary["method"], summary["retrained"]) == ("networks", [])
    assert model.regression
    save_model(model, tmp_path)
    scores = predict_table(load_model(tmp_path), features)
    assert scores.equals(predict_table(model, features))
    assert scores[TEXT_INDICATORS].equals(default_scores[TEXT_INDICATORS])


def test_indicator_marks_retrain_their_indicators_reproducibly(features, default_scores):
    model, generator = get_default_model(), np.random.default_rng(0)
    durations = generator.uniform(2, 6, len(features))
    timed_features = [
        replace(
            response,
            fluency_features=FluencyFeatures(
                SpeechTiming(10, 14, seconds, seconds / 5, 2), generator.normal(size=4), "another"
            ),
        )
        for response, seconds in zip(features, durations, strict=True)
    ]
    data = TrainingData(
        timed_features,
        default_scores["raw_score"].to_numpy(),
        {"grammar": default_scores["grammar"].to_numpy() / 2, "fluency": durations / 3},
        np.arange(len(features)) % 2,
        min_indicator_marks=50,
    )
    batch = SegmentBatch(timed_features)
    arguments = model, batch, batch.predict_scores(model)[0], data, FINE_TUNING_CONFIG
    tuned_model, inputs = adaptation._train_networks(*arguments)
    _, repeated_inputs = adaptation._train_networks(*arguments)
    np.testing.assert_array_equal(inputs["holistic"], repeated_inputs["holistic"])
    assert tuned_model.ensembles["grammar"] is not model.ensembles["grammar"]
    assert tuned_model.ensembles["content"] is model.ensembles["content"]
    assert np.corrcoef(inputs["fluency"], durations)[0, 1] > 0.8


def test_off_topic_answer_stays_a_d_when_training_has_none(answers, features):
    marks, folds = answers["mark"].to_numpy(), np.arange(len(answers)) % 5
    indices = np.tile(np.flatnonzero(marks >= 1), 2)
    data = TrainingData([features[index] for index in indices], marks[indices], {}, folds[indices])
    off_topic = [features[index] for index in np.flatnonzero(marks == 0)]
    for _, fit in adaptation._create_fit_functions(
        get_default_model(), data, DEFAULT_RUBRIC, METHODS, FINE_TUNING_CONFIG
    ):
        model, _ = fit(np.ones(len(indices), bool))
        median = predict_table(model, off_topic)["raw_score"].median()
        assert DEFAULT_RUBRIC.get_level(median) == "D"
