import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from interp_scorer.essay.measures import compute_measures
from interp_scorer.essay.screening import screen_essay
from interp_scorer.essay.tokenization import TokenizedText, normalize_text
from tests.unit.essay.samples import ESSAY, GENERATED_ESSAYS


def measure_text(text, prompt=""):
    return compute_measures(TokenizedText(text), TokenizedText(prompt))


def test_counts_and_rates():
    measures = measure_text("A garden is gud, because i like a garden. it is nice!", "The Garden")
    assert (measures["words"], measures["misspellings"], measures["prompt_words"]) == (12, 1, 2)
    assert measures["causal_connectives_rate"] == measures["small_i_rate"] == 1 / 12


@given(st.text() | GENERATED_ESSAYS)
def test_any_text_is_flagged_or_has_finite_measures(text):
    screened = screen_essay(text)
    if screened.text:
        assert np.isfinite(list(measure_text(screened.text).values())).all()
    else:
        assert screened.flags


def test_full_width_punctuation_and_line_breaks_change_no_measure():
    variant = ESSAY.replace(", ", "， ").replace(" go ", "\r\n go\u00a0")
    assert measure_text(normalize_text(variant)) == measure_text(ESSAY)
