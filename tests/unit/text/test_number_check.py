import itertools

import pytest

from interp_scorer.data.items import Item
from interp_scorer.text.normalization import normalize_response, normalize_text
from interp_scorer.text.number_check import check_numbers, find_role_errors
from interp_scorer.text.numbers import collect_values


def has_matching_numbers(response, reference):
    reference_tokens = normalize_text(reference)
    response_tokens = normalize_response(response, Item("1", "", (reference,)))
    result = check_numbers(response_tokens, collect_values(reference_tokens))
    return not any(result.unexpected_mask) and all(
        token.matches_values(result.credited_values)
        for token in reference_tokens
        if token.is_number
    )


@pytest.mark.parametrize(
    "notations",
    [
        ["1.6 billion", "one point six billion", "1,600 million", "1,600,000,000", "1.6bn"],
        ["500,000", "half a million", "five hundred thousands", "0.5 million", "500 000"],
        ["2020", "twenty twenty", "two thousand and twenty"],
        ["1905", "nineteen oh five"],
        ["20%", "twenty per cent", "a fifth", "one in five", "two out of every ten", "２０％"],
        ["two thirds", "2/3", "two-thirds"],
        ["3:30", "half past three", "three thirty", "15:30", "3.30"],
        ["the 1990s", "the nineteen nineties"],
        ["21st", "twenty-first"],
        ["2.5 million", "two and a half million"],
        ["3 million to 5 million", "three to five million", "3-5 million"],
        ["$5 million", "$5m", "five million dollars"],
        ["1.4 billion", "1 billion 400 million", "one billion, four hundred million"],
        ["360 million and 80 million", "zero point three six billion and eighty million"],
        ["2,350 yuan", "2000s, 350 yuan"],
        ["1.5 million", "one and half million"],
        ["250,000", "a quarter of a million"],
        ["90 minutes", "an hour and a half", "one and a half hours", "1½ hours"],
        ["15 minutes", "a quarter of an hour"],
        ["seven days", "a week"],
        ["36 km", "36,000 metres"],
        ["500 km²", "500 square kilometers"],
        ["0.5%", ".5%", "point five percent"],
        ["18:30", "eighteen thirty", "18.30", "1830", "6:30 p.m."],
        ["300 people came on May 5", "On May 5, 300 people came"],
        ["the G20", "the g twenty"],
        ["room 305", "room three oh five"],
        ["between 2000 and 3000", "between two thousand and three thousand"],
    ],
    ids=lambda notations: notations[0],
)
def test_equivalent_notations_match(notations):
    for response, reference in itertools.product(notations, repeat=2):
        assert has_matching_numbers(response, reference), (response, reference)


@pytest.mark.parametrize(
    ("response", "reference"),
    [
        ("16 billion", "1.6 billion"),
        ("fifty percent", "15%"),
        ("fifteen", "15%"),
        ("thirteen or thirty percent", "13%"),
        ("13 percent uh 30 percent", "13%"),
        ("3, 30, 13 percent", "13%"),
        ("thirteen no sorry thirty percent", "13%"),
        ("a third", "a quarter"),
        ("three students", "a third of students"),
        ("5000 km", "5 km"),
        ("June 1", "June 2nd"),
        ("the second quarter", "the first quarter"),
        ("On May 6, 300 people came", "On May 5, 300 people came"),
    ],
)
def test_wrong_or_hedged_number_does_not_match(response, reference):
    assert not has_matching_numbers(response, reference)


@pytest.mark.parametrize(
    "response",
    [
        "thirty no sorry thirteen percent",
        "30, uh, 13%",
        "thirteen thirteen percent",
        "30%, I mean 13%",
        "30 percent, sorry, 13",
    ],
)
def test_self_corrected_number_matches(response):
    assert has_matching_numbers(response, "13%")


def test_uncertainty_word_turns_self_correction_into_hedge():
    assert not has_matching_numbers("30%, 13%, one or the other", "13%")


def test_wrong_multiplier_in_hedge_is_unexpected():
    expected_values = collect_values(normalize_text("tripled"))
    result = check_numbers(normalize_text("doubled or tripled"), expected_values)
    assert result.unexpected_mask == [True, False, False]
    assert (result.hedge_count, result.credited_values) == (1, frozenset())


@pytest.mark.parametrize(
    ("response", "reference", "has_role_error"),
    [
        ("sales rose to 8%", "sales were up 8%", True),
        ("fares fell from 3 yuan to 2", "fares rose from 2 yuan to 3 yuan", True),
        ("it now makes up 30%", "its share has risen to 30%", False),
        ("they retire from 63", "the age was raised to 63", False),
        ("sales are 8% higher", "sales rose by 8%", False),
        ("sales rose by 5 to 8%", "sales rose by between 5 and 8%", False),
        ("it grew, compared to 5% before", "it grew from 5%", False),
    ],
)
def test_number_in_wrong_role_is_detected(response, reference, has_role_error):
    role_errors = find_role_errors(normalize_text(response), [normalize_text(reference)])
    assert any(role_errors) == has_role_error
