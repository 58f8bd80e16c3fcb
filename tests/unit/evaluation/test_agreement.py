import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import pearsonr
from sklearn import metrics as sklearn_metrics

from interp_scorer.data.rubric import DEFAULT_RUBRIC
from interp_scorer.evaluation import agreement
from interp_scorer.evaluation.metrics import compute_subgroup_metrics

NAN = np.nan
SCORES = np.array([2, 1.5, 1.25, 0.25, 1, 1, 1.5, 0, 1.75, 1.25])
RATINGS = np.array(
    [
        [2, 1.5, 1, 0, 0.5, 1, 2, 0, 1.5, 1],
        [2, 2, NAN, 0.5, 0.5, 1.5, NAN, 0, 1, 1],
        [NAN, 1.5, NAN, NAN, NAN, NAN, NAN, 0.5, NAN, NAN],
    ]
).T
MARKS = np.nanmean(RATINGS, 1)
# Pairs of a score and a mark, in steps of 0.25. Neither side is constant.
STEP_PAIRS = st.lists(
    st.tuples(st.integers(0, 8), st.integers(0, 8)), min_size=3, max_size=40
).filter(lambda pairs: all(len(set(side)) > 1 for side in zip(*pairs, strict=True)))


@given(STEP_PAIRS)
@settings(max_examples=50)
def test_statistics_equal_scikit_learn_and_scipy(step_pairs):
    score_steps, mark_steps = np.array(step_pairs).T
    scores, marks = score_steps / 4, mark_steps / 4
    expected_qwk = sklearn_metrics.cohen_kappa_score(
        score_steps, mark_steps, labels=range(9), weights="quadratic"
    )
    assert agreement.compute_qwk(scores, marks) == pytest.approx(expected_qwk, abs=1e-9)
    expected_r = pearsonr(scores, marks).statistic
    assert agreement.compute_pearson(scores, marks) == pytest.approx(expected_r, abs=1e-9)
    levels = [list(map(DEFAULT_RUBRIC.get_level, values)) for values in (marks, scores)]
    assert agreement.compute_consistency(scores, marks) == sklearn_metrics.accuracy_score(*levels)
    np.testing.assert_array_equal(
        agreement.compute_confusion_matrix(scores, marks, DEFAULT_RUBRIC),
        sklearn_metrics.confusion_matrix(*levels, labels=list("ABCD")),
    )


def test_statistics_equal_rsmtool():
    """The expected values are what RSMTool 12.0.0's functions return for these marks."""
    assert agreement.compute_prmse(SCORES, RATINGS) == pytest.approx(0.880520548)
    assert agreement.compute_qwk(SCORES, MARKS) == pytest.approx(0.867617108)
    assert agreement.compute_smd(SCORES, MARKS) == pytest.approx(0.062822576)
    pairs = pd.DataFrame({"candidate": range(10), "score": SCORES, "mark": MARKS})
    groups = compute_subgroup_metrics(pairs, pd.Series(list("aaaabbbbbb")), DEFAULT_RUBRIC)
    assert groups["a"]["dsm"].value == pytest.approx(-0.022398377)


@given(st.lists(st.integers(1, 3), min_size=10, max_size=10))
@settings(max_examples=50)
def test_weights_are_equivalent_to_repeated_rows(counts):
    for statistic, marks in [
        (agreement.compute_pearson, MARKS),
        (agreement.compute_qwk, MARKS),
        (agreement.compute_smd, MARKS),
        (agreement.compute_prmse, RATINGS),
    ]:
        expected = statistic(SCORES.repeat(counts), marks.repeat(counts, axis=0))
        assert statistic(SCORES, marks, np.array([counts], float)) == pytest.approx([expected])


@pytest.mark.filterwarnings("error")
def test_undefined_statistic_is_nan_without_warning():
    assert np.isnan(agreement.compute_pearson(SCORES, [0.1] * 10))
    assert np.isnan(agreement.compute_smd([1], [2]))
    assert np.isnan(agreement.compute_prmse(SCORES, RATINGS[:, :1]))
