from types import SimpleNamespace

import numpy as np
import pytest

from interp_scorer.scoring.contributions import compute_contributions
from interp_scorer.scoring.model import HOLISTIC, REGRESSION

MEAN_FOREST = SimpleNamespace(predict=lambda rows: np.nanmean(rows, 1))
PRODUCT_FOREST = SimpleNamespace(predict=lambda rows: rows.prod(1))


def attribute_score(forest, fusion_inputs, segment_weights=(1.0,)):
    """Compute the contributions on a scale from 0 to 2."""
    arrays = {name: np.atleast_1d(scores) for name, scores in fusion_inputs.items()}
    return compute_contributions(forest, arrays, np.array(segment_weights), lambda score: 2 * score)


def test_additive_model_attributes_each_deduction_to_its_input():
    result = attribute_score(MEAN_FOREST, {"keywords": 0.5, "pronunciation": 0.8})
    assert result == (2, {"keywords": -0.5, "pronunciation": -0.2})


def test_interaction_is_divided_equally():
    _, contributions = attribute_score(PRODUCT_FOREST, {"keywords": 0.5, "content": 0.5})
    assert contributions == {"keywords": -0.75, "content": -0.75}


def test_missing_input_has_no_contribution_and_stays_missing():
    _, contributions = attribute_score(MEAN_FOREST, {"content": 0.5, "fluency": np.nan})
    assert contributions == {"content": -1}


def test_trained_inputs_have_one_joint_contribution():
    fusion_inputs = {"content": 1.0, HOLISTIC: 0.7, REGRESSION: 0.4}
    assert attribute_score(MEAN_FOREST, fusion_inputs)[1] == {"content": 0, "trained": -0.6}


def test_unanswered_segments_complete_sum_to_raw_score():
    base_value, contributions = attribute_score(MEAN_FOREST, {"content": [1, 0.5]}, (0.2, 0.4))
    assert contributions == {"unanswered": -0.8, "content": -0.4}
    assert base_value + sum(contributions.values()) == pytest.approx(2 * (0.2 + 0.4 * 0.5))


def test_negligible_deduction_is_not_negative_zero():
    assert str(attribute_score(MEAN_FOREST, {"content": 0.99999})[1]["content"]) == "0.0"
