"""The default method and the guards, with synthetic embeddings."""

import pytest

from interp_scorer.essay.scorer import EssayScore, ProcessedEssay
from interp_scorer.evaluation.agreement import compute_pearson
from tests.unit.essay.samples import generate_embedding, process_with_embedding


@pytest.fixture
def prompt_scorer(fitted_scorer):
    return fitted_scorer[0]


def score_text(prompt_scorer, text, is_scrambled=False):
    embedding = generate_embedding(0, is_scrambled)
    return prompt_scorer.score_essay(process_with_embedding(text, embedding))


def test_out_of_sample_scores_correlate_with_marks(fitted_scorer, garden_essays):
    _, scores = fitted_scorer
    assert compute_pearson(scores, garden_essays["mark"]) > 0.8


def test_validation_scores_equal_those_of_the_fitted_scorer(fitted_scorer, processed_essays):
    scorer, scores = fitted_scorer
    raw_scores = [scorer.score_essay(essay).raw_score for essay in processed_essays[30:]]
    assert list(map(scorer.rubric.round_score, raw_scores)) == list(scores[30:])


def test_unscorable_essay_gets_the_minimum(prompt_scorer):
    assert prompt_scorer.score_essay(ProcessedEssay(("empty",))) == EssayScore(1, ("empty",))


def test_scrambled_essay_gets_the_minimum(prompt_scorer, garden_essays):
    text = garden_essays.nlargest(1, "mark")["essay"].iloc[0]
    genuine, scrambled = score_text(prompt_scorer, text), score_text(prompt_scorer, text, True)
    assert genuine.raw_score > 4 and not genuine.flags
    assert (scrambled.raw_score, scrambled.flags) == (1, ("scrambled",))


def test_essay_on_another_prompt_is_flagged(prompt_scorer, essays):
    text = essays.nlargest(1, "mark")["essay"].iloc[0]  # only the other prompt's marks exceed 6
    assert "off_topic" in score_text(prompt_scorer, text).flags


def test_very_short_essay_is_flagged(prompt_scorer):
    assert "unusual_length" in score_text(prompt_scorer, "A garden.").flags
