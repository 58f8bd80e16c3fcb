"""Restatement and the number and name checks together, for each kind of notation."""

import pytest

from interp_scorer.data.items import Item
from interp_scorer.text.names import find_name_substitutions
from interp_scorer.text.normalization import (
    build_item_vocabulary,
    join_tokens,
    normalize_response,
    normalize_text,
)
from interp_scorer.text.number_check import check_numbers
from interp_scorer.text.numbers import collect_values
from interp_scorer.text.restatement import restate_response

# Each row has a reference, its equivalent forms, and forms with a different value.
CASES = [
    ("two fifths left", "two of every five left|4 in 10 left", "four in every five left"),
    ("0.1% left", "one in a thousand left", "one in 10,000 left"),
    ("one in 100", "one out of a hundred", "one in seventy"),
    ("0.5% of 6", "half a percent of half a dozen", "5% of 6"),
    ("at 4:30 p.m.", "at 16:30|at sixteen thirty|at 16.30|at 16:30 hours", "at 04:30"),
    ("at 4:30 a.m.", "at 04:30", "at 16:30|at sixteen thirty"),
    ("at 21:00", "at 9 pm|at nine o'clock at night", "at 9 am|at 09:00|at nine in the morning"),
    ("at 22:45", "at twenty two forty five", "at 10:45 am"),
    ("at 12:30 a.m.", "at 00:30|at half past midnight", "at half past noon"),
    ("at noon", "at 12 p.m.", "at midnight|at 00:00"),
    ("at -25°C", "at minus 25 Celsius|at negative 25 C|at –25°C", "at 25|at 25 above zero"),
    ("growth was -3%", "growth was negative 3%", "growth was 3%|growth was plus 3%"),
    ("it holds 500 yuan", "it holds ¥500", "it holds minus 500 yuan|it holds -¥500"),
    ("60 ampere-hours", "60 Ah|60Ah|sixty ah|60,000 mAh", "60 mAh|60 volts|60 amps|16 Ah"),
    ("60 Ah", "60 ampere hours", "60 kWh"),
    ("hire 60 workers", "hire 60 ah workers|hire 60 Ah workers|hire 60 um workers", ""),
    ("5 micrometres", "5 μm|5 um|five microns", "5 mm"),
    ("220 volts and 64 gigabytes", "220V and 64 GB", "220 W and 64 GB|220 V and 64 MB"),
    ("5 metres per second", "5 m/s|18 km/h", "5 km/h|5 km per second"),
    ("£80 or $90", "GBP 80 or USD 90|80 pounds sterling or 90 bucks", "£80 or EUR 90"),
    ("HK$500", "500 Hong Kong dollars", "500 US dollars"),
    (
        "we get 15% off tea",
        "we pay 85% of the normal price for tea|we pay only 85% of the fee for tea",
        "we pay 15% of the fee for tea|we pay 15% more for tea|we get 85% off tea",
    ),
    ("pay 80% of the price", "get a 20% discount|get 20% off", "get 80% off"),
    ("fares fell by 20%", "fares fell to 80% of the old price", "fares are 20% of the price"),
    (
        "100 grams of tea",
        "100 g of tea, or two liang|two taels of tea, that is 100 g|100 g of tea (2 liang)",
        "100 g of tea, or three liang",
    ),
    ("2 metres of silk", "six chi of silk", "2 chi of silk"),
    (
        "ask Lü Wenjing",
        "ask Lv Wen Jing|ask Lyu Wenjing|ask Wenjing Lv|ask lv wenjing|ask Ms Lü",
        "ask Liu Wenjing|ask Lü Wenqing|ask Ms Li",
    ),
    ("ask Mr Lv", "ask Mr Lü|ask Mr Lyu", "ask Mr Li"),
    ("ask Mr Xu", "ask Mr Hsu", "ask Mr Shu"),
    ("ask Mr Qiang", "ask Mr Chiang", "ask Mr Chang"),
    ("ask Ms Cai", "", "ask Ms Kai"),
    ("ask Anna", "ask Ana", ""),
    ("by Henry VIII", "by Henry the Eighth|by henry viii", "by Henry VII|by henry v"),
    ("Queen Elizabeth I ruled", "Queen Elizabeth the First ruled", "Queen Elizabeth II ruled"),
    ("by Charles the Second", "by Charles II", "by Charles I|by Charles the First"),
    ("read Chapter IV", "read chapter four", "read Chapter VI"),
    ("dial 6602", "dial double six oh two|dial 6-6-0-2|dial 6 6 0 2", "dial six double oh two"),
    ("dial 8000", "dial eight triple oh", "dial eight double oh"),
    ("room 3508", "room thirty-five oh eight", "room thirty-five oh nine"),
    ("call 8765 0321", "call 87650321|call eight seven six five oh three two one", "call 87653021"),
    ("call 4008208820", "call 400-820-8820", "call 400-820-8802"),
    ("the 1930s", "the thirties of the twentieth century", "the 1830s"),
    ("hundreds of thousands of fans", "several hundred thousand fans", "tens of thousands of fans"),
    ("dozens of whales", "a few dozen whales", "thousands of whales"),
    ("at least five years", "", "five years or less|five or fewer years|five years at most"),
]


def check_response(transcript, reference):
    """Return the restated transcript, and whether it has a wrong number or name."""
    item, expected = Item("1", "", (reference,)), normalize_text(reference)
    tokens = restate_response(normalize_response(transcript, item), item)
    number_mask = check_numbers(tokens, collect_values(expected), [expected]).unexpected_mask
    name_mask, _ = find_name_substitutions(tokens, expected, build_item_vocabulary(item).stems)
    return join_tokens(tokens), any(number_mask + name_mask)


def list_pairs(column):
    return [(text, row[0]) for row in CASES for text in row[column].split("|") if text]


@pytest.mark.parametrize(("transcript", "reference"), list_pairs(1))
def test_equivalent_form_is_restated_as_reference(transcript, reference):
    assert check_response(transcript, reference) == (join_tokens(normalize_text(reference)), False)


@pytest.mark.parametrize(("transcript", "reference"), list_pairs(2))
def test_different_value_is_error(transcript, reference):
    assert check_response(transcript, reference)[1]


@pytest.mark.parametrize(
    ("transcript", "reference"),
    [
        ("exports fell by 3%", "export growth was -3%"),
        ("export growth was -3%", "exports fell by 3%"),
        ("the error is plus or minus 3%", "the error is 3%"),
        ("tonight at 18:30", "at 6:30 tonight"),
        ("at 6:30 tonight", "tonight at 18:30"),
        ("open at 09:00", "open from 9 to 9 pm"),
        ("100 grams of tea or 100 grams of rice", "100 grams of tea"),
        ("500 dollars", "500 Hong Kong dollars"),
        ("ask Ms Lu Haitao", "ask Lu Wenjing and Lu Haitao"),
        ("ask Ms Lu", "ask Lu Wenjing and Lu Haitao"),
        ("five years or more", "at least five years"),
        ("children of 12 or under are free", "children over 12 pay"),
    ],
)
def test_compatible_form_is_unchanged_and_not_error(transcript, reference):
    assert check_response(transcript, reference) == (join_tokens(normalize_text(transcript)), False)


@pytest.mark.parametrize(
    "text",
    ["I told Mary I was late", "the book I read", "President XI spoke", "an IV drip", "the X-ray"],
)
def test_word_is_not_parsed_as_roman_numeral(text):
    assert not any(token.is_number for token in normalize_text(text))


@pytest.mark.parametrize("ratio", ["four in every five", "8 out of 10", "four of every five of"])
def test_wrong_ratio_is_restated_in_syntax_of_reference(ratio):
    result = check_response(f"{ratio} nurses", "two fifths of nurses")
    assert result == ("80 percent of nurses", True)
