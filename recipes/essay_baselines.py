"""The baselines with which every essay method is compared."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

from interp_scorer.data.arrays import Float64Array
from interp_scorer.essay.scaling import apply_scaling, fit_scaling
from interp_scorer.evaluation.agreement import compute_pearson, compute_qwk
from recipes.essay_study import Fold, FoldResult, Study

PUBLISHED_QWK = {"MSSF": 0.793, "R2BERT": 0.794, "NPCR": 0.817}
RIDGE_ALPHAS = (0.5, 2, 8)


def evaluate_baselines(study: Study) -> dict[str, pd.DataFrame]:
    """Return each baseline's results from `Study.run_folds`, by its title."""
    results = {"Length + tf-idf": study.run_folds("lengths and tf-idf", _evaluate_length_and_tfidf)}
    if "mark_2" in study.essays:
        results["Rater with rater"] = study.run_folds("raters", _evaluate_raters)
    return results


def evaluate_best_regressor(
    fold: Fold, extract_inputs: Callable[[pd.DataFrame], object], regressors: Sequence[Any]
) -> FoldResult:
    """Evaluate the scikit-learn regressor that correlates best on the dev split.

    `extract_inputs` maps essays to its input matrix. Predictions are scaled as the methods' are.
    """
    train_essays, dev_essays = fold.select_scorable("train"), fold.select_scorable("dev")
    train_inputs, dev_inputs = extract_inputs(train_essays), extract_inputs(dev_essays)
    dev_targets = fold.rubric.normalize_scores(dev_essays["mark"])
    for regressor in regressors:
        regressor.fit(train_inputs, fold.rubric.normalize_scores(train_essays["mark"]))
    best = max(
        regressors,
        key=lambda regressor: float(compute_pearson(regressor.predict(dev_inputs), dev_targets)),
    )
    scaling = fit_scaling(best.predict(dev_inputs), dev_targets)
    predictions = best.predict(extract_inputs(fold.select_scorable(fold.evaluation_split)))
    return {"qwk": fold.compute_qwk(apply_scaling(scaling, predictions))}


def _evaluate_raters(fold: Fold) -> FoldResult:
    essays = fold.evaluation_essays
    return {"qwk": float(compute_qwk(essays["mark_1"], essays["mark_2"]))}


def _evaluate_length_and_tfidf(fold: Fold) -> FoldResult:
    train_essays = fold.select_scorable("train")
    vectorizer = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    vectorizer.fit(train_essays["text"])
    scaler = StandardScaler().fit(_compute_length_features(train_essays))

    def extract_inputs(essays: pd.DataFrame) -> sparse.csr_array:
        lengths = scaler.transform(_compute_length_features(essays))
        return sparse.hstack([vectorizer.transform(essays["text"]), lengths], "csr")

    return evaluate_best_regressor(fold, extract_inputs, [Ridge(alpha) for alpha in RIDGE_ALPHAS])


def _compute_length_features(essays: pd.DataFrame) -> Float64Array:
    """Count characters, words, distinct words and long words, and append the square roots."""
    texts = essays["text"]
    words = texts.str.lower().str.findall(r"\w+")
    counts = np.column_stack(
        [texts.str.len(), words.map(len), words.map(set).map(len), texts.str.count(r"\w{7,}")]
    )
    return np.hstack([counts, np.sqrt(counts)])
