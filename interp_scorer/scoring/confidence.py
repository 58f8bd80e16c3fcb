"""Two logistic regressions: is the level wrong, and is the score off by a quarter of the scale?

`recipes/review_queue` fits the coefficients in `confidence.json`.
"""

import json
import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from interp_scorer.data.explanation import Explanation
from interp_scorer.data.rubric import Rubric
from interp_scorer.data.transcription import Transcription
from interp_scorer.scoring.prediction import Prediction

COEFFICIENTS_FILE = Path(__file__).with_name("confidence.json")
WRONG_LEVEL, LARGE_ERROR = "wrong_level", "large_error"  # the keys of that file

# All are normalized scores.
MIN_LARGE_ERROR = 0.25
CUTOFF_WIDTH = 0.06
BORDERLINE_SCORE, BORDERLINE_WIDTH = 0.6, 0.125  # between a flawed answer and a free paraphrase
STD_FLOOR = 0.005


def normalize_score(score: float, rubric: Rubric) -> float:
    """Map `score` linearly from the scale of `rubric` to the range 0 to 1."""
    return float(rubric.normalize_scores(score))


def compute_level_features(raw_score: float, rubric: Rubric) -> dict[str, float]:
    """Return every input that depends on the levels. They are recomputed when levels change."""
    cutoff_distance = abs(rubric.cutoffs[1:] - raw_score).min() / rubric.span
    return {"cutoff_proximity": round(math.exp(-cutoff_distance / CUTOFF_WIDTH), 4)}


def compute_confidence_features(
    prediction: Prediction,
    explanation: Explanation,
    rubric: Rubric,
    transcription: Transcription | None,
) -> dict[str, float]:
    """Return the regressions' inputs. `transcription` is None for a typed transcript."""
    score = normalize_score(prediction.raw_score, rubric)
    centrality = 4 * score * (1 - score)  # a score near either end of the scale is seldom far off
    borderline = math.exp(-(((score - BORDERLINE_SCORE) / BORDERLINE_WIDTH) ** 2))
    entailment = np.mean([segment.implies_reference for segment in explanation.segments])
    features = {
        "centrality": centrality,
        "borderline": borderline,
        "borderline_times_entailment": borderline * entailment,
        **compute_level_features(prediction.raw_score, rubric),
        "content_excess": normalize_score(prediction.indicators["content"], rubric) - score,
        "log_ensemble_std": math.log(STD_FLOOR + explanation.ensemble_std),
    }
    if explanation.alignment and explanation.alignment.is_passage:  # its marks are finer
        features |= {"is_passage": 1, "centrality_if_passage": centrality}
    if transcription:
        surprisal = -transcription.log_probability * len(transcription.english_text.split())
        features |= {
            "centrality_if_recognized": centrality,
            "centrality_times_surprisal": centrality * math.log1p(surprisal),
        }
    return {name: round(float(value), 4) for name, value in features.items()}


def predict_error_logit(error_type: str, features: Mapping[str, float]) -> float:
    """Return the log-odds of `WRONG_LEVEL` or `LARGE_ERROR`."""
    coefficients = _load_coefficients()[error_type]
    terms = (coefficients[name] * value for name, value in features.items())
    return coefficients["intercept"] + sum(terms)


def compute_error_probability(logit: float, recognition_risk: float = 0) -> float:
    """Return the probability of an error whose regression gives `logit`.

    `recognition_risk` is the independent probability that an unsettled word causes that error.
    """
    probability = 1 / (1 + math.exp(-logit))
    return round(1 - (1 - probability) * (1 - recognition_risk), 3)


@cache
def _load_coefficients() -> dict[str, dict[str, float]]:
    return json.loads(COEFFICIENTS_FILE.read_bytes())
