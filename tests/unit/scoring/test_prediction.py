from dataclasses import replace

import pytest

from interp_scorer.data.responses import Response
from interp_scorer.data.rubric import DEFAULT_RUBRIC, Rubric
from interp_scorer.scoring.prediction import LINEAR_SCALE_KEY
from tests.fakes import create_fake_scorer, get_default_model

PERCENT_RUBRIC = Rubric.parse("0-100", levels="A=85,B=70,C=60,D=0")


@pytest.mark.parametrize("rubric", [PERCENT_RUBRIC, Rubric.parse("0-100")])
@pytest.mark.parametrize(
    ("summary", "convert"),
    [
        ({LINEAR_SCALE_KEY: True}, DEFAULT_RUBRIC.convert_scores),
        ({}, DEFAULT_RUBRIC.convert_piecewise),
    ],
)
def test_indicators_keep_the_mapping_that_the_model_was_trained_with(
    items, rubric, summary, convert
):
    response = Response("1", items["Q2"], transcript="Apple output fell by 50% this year.")
    model = replace(get_default_model(), rubric=PERCENT_RUBRIC, training_summary=summary)
    default_score, _ = create_fake_scorer().score_response(response)
    score, _ = create_fake_scorer(model, rubric).score_response(response)
    expected = convert(default_score.indicators["content"], PERCENT_RUBRIC)
    assert score.indicators["content"] == pytest.approx(expected, abs=0.1)
