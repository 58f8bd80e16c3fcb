import numpy as np
import pandas as pd
import pytest

from benchmarks.accuracy.agreement.baselines import compute_chrf, compute_greedy_f1
from benchmarks.accuracy.agreement.mqm import estimate_correlations
from benchmarks.accuracy.transcription.run import classify_errors
from interp_scorer.data.items import Item


@pytest.mark.parametrize(
    ("recognized_text", "expected"),
    [
        ("he goes to school", ["corrected", "preserved"]),
        ("she go to the school", ["misrecognised", "corrected"]),
    ],
)
def test_grammar_errors_are_classified_with_their_context(recognized_text, expected):
    spoken, corrected = "he go to school".split(), "he goes to the school".split()
    assert list(classify_errors(spoken, corrected, recognized_text.split())) == expected


def test_chrf_uses_best_reference():
    item = Item("Q1", "下雨了。", ("Rain is falling.", "It is raining."))
    assert compute_chrf([item], ["It is raining."]) == [100]


def test_greedy_f1_is_harmonic_mean_of_precision_and_recall():
    assert compute_greedy_f1(np.eye(2), np.eye(2)[:1]) == pytest.approx(2 / 3)


def test_within_item_correlation_ignores_item_means():
    item_indices, deviations = np.repeat(np.arange(25), 2), np.tile([-0.1, 0.1], 25)
    rows = pd.DataFrame({"item": item_indices, "mark": item_indices + deviations})
    estimates = estimate_correlations(pd.Series(item_indices - deviations), rows)
    assert estimates["pooled r"].value > 0.99
    assert estimates["within-item r"].value == pytest.approx(-1)
