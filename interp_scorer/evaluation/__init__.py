"""Agreement with examiners' marks, fairness, and cross-validation folds, as pure functions."""
