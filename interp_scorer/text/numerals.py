"""A recursive-descent parser for one English numeral, written in digits, words or both.

Each parsing function reads `words` from the index `start`; None means that they do not match.
"""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

_CARDINALS_BELOW_TWENTY = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen
""".split()
_ORDINALS_BELOW_TWENTY = """
    first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth
""".split()
_TENS_WORDS = "twenty thirty forty fifty sixty seventy eighty ninety".split()

TENS = {word: 10 * digit for digit, word in enumerate(_TENS_WORDS, 2)}
DECADES = {word[:-1] + "ies": value for word, value in TENS.items()}
CARDINALS = {word: value for value, word in enumerate(_CARDINALS_BELOW_TWENTY)} | TENS
ORDINALS = {
    **{word: value for value, word in enumerate(_ORDINALS_BELOW_TWENTY, 1)},
    **{word[:-1] + "ieth": value for word, value in TENS.items()},
}
DIGIT_WORDS = {
    **{word: str(value) for word, value in CARDINALS.items() if value < 10},
    "oh": "0",
    "o": "0",
}
SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}

_MAX_DIGITS = 20
_REPEAT_COUNTS = {"double": 2, "triple": 3, "treble": 3}
_DIGIT_NUMERAL = re.compile(r"(\d[\d,]*(?:\.\d+)?)(st|nd|rd|th)?")
# Phrases that can precede a scale word, as in "half a million".
_FRACTIONAL_COEFFICIENTS = {
    ("half", "a"): "0.5",
    ("half",): "0.5",
    ("a", "quarter", "of", "a"): "0.25",
    ("a", "quarter"): "0.25",
    ("quarter", "of", "a"): "0.25",
}


class Numeral(NamedTuple):
    value: Decimal
    end: int  # the index of the first word after it
    is_ordinal: bool = False


def get_word(words: Sequence[str], index: int) -> str:
    """Return `words[index]`, or an empty string if `index` is negative or out of range."""
    return words[index] if 0 <= index < len(words) else ""


def parse_numeral(
    words: Sequence[str], start: int, scale_limit: float = math.inf
) -> Numeral | None:
    """Parse the longest numeral whose scale words are all smaller than `scale_limit`."""
    numeral = _parse_coefficient(words, start)
    if numeral is None:
        return None
    allows_remainder = numeral.value % 1 == 0  # "1.6 billion" does not
    previous_scale = 1
    while not numeral.is_ordinal and (scale := _get_scale(get_word(words, numeral.end))):
        if not previous_scale < scale < scale_limit:
            break
        previous_scale = scale
        is_ordinal = words[numeral.end].endswith("th")
        numeral = Numeral(numeral.value * scale, numeral.end + 1, is_ordinal)
        if (
            allows_remainder
            and not is_ordinal
            and (remainder := _parse_remainder(words, numeral.end, scale))
        ):
            numeral = Numeral(numeral.value + remainder.value, remainder.end, remainder.is_ordinal)
    return numeral


def parse_below_hundred(words: Sequence[str], start: int) -> Numeral | None:
    """Parse a cardinal or ordinal below 100 that is written in words."""
    word, next_word = get_word(words, start), get_word(words, start + 1)
    last_digit = CARDINALS.get(next_word) or ORDINALS.get(next_word, 0)
    if word in TENS and 0 < last_digit < 10:
        return Numeral(Decimal(TENS[word] + last_digit), start + 2, next_word in ORDINALS)
    if word in CARDINALS:
        return Numeral(Decimal(CARDINALS[word]), start + 1)
    if word in ORDINALS:
        return Numeral(Decimal(ORDINALS[word]), start + 1, is_ordinal=True)
    return None


def parse_digit_words(words: Sequence[str], start: int) -> str:
    """Return the digits of a sequence such as "one one nine", or an empty string."""
    digits = ""
    for word in words[start : start + _MAX_DIGITS]:
        if word not in DIGIT_WORDS:
            break
        digits += DIGIT_WORDS[word]
    return digits


def parse_digit_string(words: Sequence[str], start: int) -> tuple[str, int]:
    """Return the digits of "double six oh two" or "6 6 0 2", if any, and the index after them."""
    digits, end = "", start
    while len(digits) < _MAX_DIGITS:
        count = _REPEAT_COUNTS.get(get_word(words, end), 1)
        word = get_word(words, end + (count > 1))
        digit = DIGIT_WORDS.get(word, word)
        if not (len(digit) == 1 and digit.isdecimal()):
            break
        digits, end = digits + digit * count, end + 1 + (count > 1)
    return digits, end


def _get_scale(word: str) -> int | None:
    """Return the value of a scale word or its ordinal. Learners also say "two millions"."""
    return SCALES.get(word.removesuffix("s").removesuffix("th"))


def _parse_coefficient(words: Sequence[str], start: int) -> Numeral | None:
    """Parse the part of a numeral before its first scale word."""
    word, previous_word = get_word(words, start), get_word(words, start - 1)
    if word == "a" and get_word(words, start + 1) in SCALES:
        return Numeral(Decimal(1), start + 1)
    if word in SCALES and previous_word not in ("several", "few", "many", "per", "hundred"):
        return Numeral(Decimal(1), start)
    for phrase, fraction in _FRACTIONAL_COEFFICIENTS.items():
        end = start + len(phrase)
        if tuple(words[start:end]) == phrase and get_word(words, end) in SCALES:
            return Numeral(Decimal(fraction), end)
    if word == "point" and previous_word not in ("the", "this", "that", "a", "one"):
        decimals = _extend_with_decimals(words, Numeral(Decimal(0), start))  # "point five percent"
        return decimals if decimals.end > start else None
    numeral = parse_below_hundred(words, start)
    if (match := _DIGIT_NUMERAL.fullmatch(word)) and len(word) <= _MAX_DIGITS:
        numeral = Numeral(Decimal(match[1].replace(",", "")), start + 1, bool(match[2]))
    if numeral is None or numeral.is_ordinal:
        return numeral
    if half_end := _parse_and_a_half(words, numeral.end):
        return Numeral(numeral.value + Decimal("0.5"), half_end)
    return _extend_with_decimals(words, numeral)


def _parse_remainder(words: Sequence[str], start: int, scale: int) -> Numeral | None:
    """Parse the "and six" of "two thousand and six", but not of "two thousand and six thousand"."""
    if half_end := _parse_and_a_half(words, start):
        return Numeral(Decimal(scale) / 2, half_end)
    connective = get_word(words, start)
    if connective == "and" or (connective == "," and scale > 100):
        start += 1
    if get_word(words, start) in ("a", "half", "quarter", "point", *SCALES):
        return None
    remainder = parse_numeral(words, start, scale_limit=scale)
    if remainder is None or remainder.value >= scale:
        return None
    if remainder.is_ordinal and connective != "and":
        return None
    # A remainder in digits, or after a comma, needs a scale word: "1 billion 400 million".
    needs_scale_word = connective == "," or words[start][0].isdigit()
    if needs_scale_word and SCALES.keys().isdisjoint(words[start : remainder.end]):
        return None
    next_word = get_word(words, remainder.end)
    if scale > 100 and (_get_scale(next_word) or next_word == "percent"):
        return None
    return None if _get_scale(next_word) == scale else remainder


def _parse_and_a_half(words: Sequence[str], start: int) -> int | None:
    """Return the index after "and a half" or "and half"."""
    half_index = start + 2 if get_word(words, start + 1) == "a" else start + 1
    if get_word(words, start) == "and" and get_word(words, half_index) == "half":
        return half_index + 1
    return None


def _extend_with_decimals(words: Sequence[str], integer_part: Numeral) -> Numeral:
    """Return `integer_part` with the decimals that follow it after "point", if there are any."""
    if get_word(words, integer_part.end) != "point" or integer_part.value % 1:
        return integer_part
    start = integer_part.end + 1
    if digits := parse_digit_words(words, start):
        end = start + len(digits)
    elif (numeral := parse_below_hundred(words, start)) and not numeral.is_ordinal:
        digits, end = str(numeral.value), numeral.end  # "point twenty five"
    elif get_word(words, start).isdecimal():
        digits, end = words[start], start + 1
    else:
        return integer_part
    return Numeral(Decimal(f"{integer_part.value}.{digits}"), end)
