from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from interp_scorer.text.normalization import normalize_text
from interp_scorer.text.number_parsing import parse_numbers
from interp_scorer.text.numbers import collect_values, format_number
from interp_scorer.text.numerals import CARDINALS, SCALES

CARDINAL_WORDS = {value: word for word, value in CARDINALS.items()}


def spell_number(number, conjunction):
    for scale_word, scale in reversed(SCALES.items()):
        if number >= scale:
            coefficient, remainder = divmod(number, scale)
            words = [spell_number(coefficient, conjunction), scale_word]
            if 0 < remainder < 100:
                words.append(conjunction)
            if remainder:
                words.append(spell_number(remainder, conjunction))
            return " ".join(words)
    if number in CARDINAL_WORDS:
        return CARDINAL_WORDS[number]
    return f"{CARDINAL_WORDS[number // 10 * 10]}-{CARDINAL_WORDS[number % 10]}"


@given(st.integers(2, 10**13), st.sampled_from(["", "and"]))
def test_number_in_words_and_in_digits_gives_same_token(number, conjunction):
    [token] = normalize_text(spell_number(number, conjunction))
    assert collect_values([token]) == {number}
    assert normalize_text(f"{number:,}") == normalize_text(str(number)) == [token]


@pytest.mark.parametrize(
    ("value", "expected"), [(2350, "2350"), (12_000, "12,000"), (1_600_000_000, "1.6 billion")]
)
def test_format_number_returns_canonical_spelling(value, expected):
    assert format_number(Decimal(value)) == expected


@pytest.mark.parametrize(("text", "is_number"), [("first of all", False), ("first prize", True)])
def test_context_determines_whether_first_is_number(text, is_number):
    assert parse_numbers(text.split())[0].is_number == is_number


def test_number_before_unit_includes_measurement_in_base_unit():
    assert collect_values(parse_numbers(["two", "hours"])) == {2, "120 minutes"}
