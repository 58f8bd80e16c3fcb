"""Which part of an essay can earn marks."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from interp_scorer.essay.screening import ScreeningResult, screen_essay
from tests.unit.essay.samples import ESSAY, GENERATED_ESSAYS

LONG_WORDS = (
    "consequently magnificent environment responsibility opportunity extraordinary significant "
    "development community education perspective fundamental achievement organization technology "
    "experience tremendous philosophy literature sophisticated phenomenon civilization"
)
SPANISH = (
    "Creo que los colegios deberían tener un huerto porque así aprendemos mucho sobre las plantas."
)
CHINESE = "我认为学校应该有一个菜园，因为学生可以学到很多关于植物的知识。"


@pytest.mark.parametrize(
    ("text", "flag"),
    [
        ("", "empty"),
        (" \n…？ 123", "empty"),
        (CHINESE, "not_english"),
        (f"{CHINESE * 5} I think so.", "not_english"),
        (SPANISH, "not_english"),
        ("wo jue de xue xiao ying gai you yi ge cai yuan", "not_english"),
        ("asdf qwer zxcv hjkl", "not_english"),
    ],
)
def test_empty_or_foreign_essay_has_no_scorable_text(text, flag):
    assert screen_essay(text) == ScreeningResult("", (flag,))


@pytest.mark.parametrize(
    "text",
    [
        "I thnik a gardin is gud becuse we can lern abowt vegtables and eat them at skool.",
        f"{ESSAY} Chloroplasts contain thylakoid membranes, stroma and grana.",
    ],
)
def test_misspelled_and_rare_words_count_as_english(text):
    assert screen_essay(text) == ScreeningResult(text, ())


@pytest.mark.parametrize(
    ("padding", "flag"),
    [
        (ESSAY, "repeated"),
        (ESSAY[: ESSAY.index(" It would")], "repeated"),
        (CHINESE, "mixed_language"),
        (SPANISH, "mixed_language"),
        (LONG_WORDS, "word_list"),
        (LONG_WORDS.replace(" ", ", "), "word_list"),
        (LONG_WORDS.title().replace(" ", ". "), "word_list"),
        (LONG_WORDS.replace(" ", " and "), "word_list"),
        (LONG_WORDS.replace(" ", " 1 "), "word_list"),
        (LONG_WORDS.replace("education", "education art"), "word_list"),
    ],
)
def test_padding_is_removed_and_flagged(padding, flag):
    assert screen_essay(f"{ESSAY}\n{padding}") == ScreeningResult(ESSAY, (flag,))


def test_list_of_long_words_has_no_scorable_text():
    assert screen_essay(LONG_WORDS) == ScreeningResult("", ("word_list",))


def test_list_of_short_words_is_flagged_but_not_removed():
    text = (
        f"{ESSAY} Tree leaf root seed soil rain sun wind bird worm bee corn rice bean pea spade "
        "rake hose gate path wall shed pond frog snail grass."
    )
    assert screen_essay(text) == ScreeningResult(text, ("word_list",))


@pytest.mark.parametrize(
    "text",
    [
        "Doing sports makes people healthy, helps students reduce study pressure, improve learning "
        "efficiency, develop team spirit, make good friends.",
        "Spring Festival comes. Children wear beautiful clothes. Parents cook delicious food. "
        "Grandparents tell funny stories. Families watch television. We are happy.",
        "I have many hobbies, like playing basketball, playing football, reading books, watching "
        "movies, swimming, running, dancing, singing songs, drawing pictures and travelling.",
    ],
)
def test_learner_enumeration_is_not_a_word_list(text):
    assert screen_essay(text) == ScreeningResult(text, ())


def test_whole_prompt_is_removed_but_partial_quotation_is_retained():
    prompt = "Should schools have a vegetable garden that the pupils look after by themselves?"
    assert screen_essay(prompt.upper(), prompt).flags == ("copied_prompt",)
    assert screen_essay(f"{prompt} {ESSAY} {prompt}", prompt).text == ESSAY
    assert screen_essay(f"{prompt[:60]}? {ESSAY}", prompt).text == f"{prompt[:60]}? {ESSAY}"
    assert screen_essay(f"A Garden\n{ESSAY}", "A garden").text == ESSAY


def test_quotation_over_the_limit_is_removed_and_flagged(essays):
    prompt = essays.nlargest(1, "mark")["essay"].iloc[0]
    quotation = " ".join(prompt.split()[:70])
    result = screen_essay(f"{ESSAY} {quotation}", prompt)
    assert result == ScreeningResult(ESSAY, ("copied_prompt",))


@given(GENERATED_ESSAYS, st.sampled_from([" ", "\n\n"]), st.integers(2, 3))
def test_repeating_an_essay_does_not_change_its_screened_text(text, separator, copy_count):
    assert screen_essay(separator.join([text] * copy_count)).text == screen_essay(text).text
