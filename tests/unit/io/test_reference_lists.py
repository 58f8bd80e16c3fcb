import pytest

from interp_scorer.io.reference_lists import split_references

STEPS = "第一，关门。第二，开灯。"


@pytest.mark.parametrize("separator", ["\n", " "])
@pytest.mark.parametrize("template", ["{}. {}", "({}) {}"])
def test_list_with_two_digit_numbers_is_split(separator, template):
    references = [f"Hello {letter}." for letter in "abcdefghijkl"]
    cell = separator.join(template.format(*pair) for pair in enumerate(references, 1))
    assert split_references(cell, "你好") == references


@pytest.mark.parametrize("source", [STEPS, "1.关门；2.开灯", "先关门，再开灯。"])
@pytest.mark.parametrize("last_step", ["Turn on the light.", "Close the window."])
def test_steps_are_one_reference(source, last_step):
    references = split_references(f"1. Close the door. 2. {last_step}", source)
    assert references == [f"Close the door. {last_step}"]


def test_alternative_translations_of_steps_are_split():
    references = ["First close the door, then turn on the light.", "Shut the door and light up."]
    assert split_references("1. {}\n2. {}".format(*references), STEPS) == references


def test_numbered_sentences_of_unnumbered_source_are_rejected():
    with pytest.raises(ValueError, match="own row"):
        split_references("1. It is raining.\n2. Stay at home.", "下雨了。待在家里。")
