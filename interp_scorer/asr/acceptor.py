"""The acceptor: a logistic regression for the probability that a candidate said an edit's words.

`recipes/acceptor` fits the coefficients in `acceptor.json`.
"""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from interp_scorer.asr.forced_decoding import AcousticEvidence
from interp_scorer.text.edit_candidates import EditCandidate

COEFFICIENTS_FILE = Path(__file__).with_name("acceptor.json")
MIN_PLAUSIBLE_PROBABILITY = 0.1
MAX_LOG_RATIO = 1.0
SURPRISAL_FLOOR = 0.1
# A contrastive edit has even prior odds, and its log-ratio is divided by this temperature.
CONTRASTIVE_TEMPERATURE = 2.0
MAX_CONTRASTIVE_LOG_RATIO = 0.0  # so that `scoring.ambiguity` always treats it as uncertain


@dataclass(frozen=True)
class Acceptor:
    """Its probability never decreases as `evidence.replacement` rises, which pruning relies on."""

    coefficients: Mapping[str, float]

    def predict_probability(self, candidate: EditCandidate, evidence: AcousticEvidence) -> float:
        if candidate.is_contrastive:
            logit = min(evidence.log_ratio, MAX_CONTRASTIVE_LOG_RATIO) / CONTRASTIVE_TEMPERATURE
        else:
            features = compute_edit_features(candidate, evidence)
            logit = self.coefficients["intercept"]
            logit += sum(self.coefficients[name] * value for name, value in features.items())
        return (1 + math.tanh(logit / 2)) / 2

    def is_plausible(self, candidate: EditCandidate, evidence: AcousticEvidence) -> bool:
        return self.predict_probability(candidate, evidence) >= MIN_PLAUSIBLE_PROBABILITY


@cache
def load_acceptor() -> Acceptor:
    return Acceptor(json.loads(COEFFICIENTS_FILE.read_bytes()))


def compute_edit_features(candidate: EditCandidate, evidence: AcousticEvidence) -> dict[str, float]:
    """Return the regression's inputs for a candidate that is not contrastive."""
    log_ratio = min(evidence.log_ratio, MAX_LOG_RATIO)
    features = candidate.features
    return {
        "log_ratio": log_ratio,
        "log_ratio_per_word": log_ratio / features["replacement_length"],
        "log_original_surprisal": math.log(SURPRISAL_FLOOR - evidence.original),
        **features,
    }
