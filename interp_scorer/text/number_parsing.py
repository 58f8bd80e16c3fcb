"""Parse words into tokens, merging the words of each number into one."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from interp_scorer.text.lexicon import MONTHS
from interp_scorer.text.numbers import (
    NumberValues,
    Token,
    create_number_token,
    create_percentage_token,
    format_number,
    is_percentage,
)
from interp_scorer.text.numerals import (
    DECADES,
    ORDINALS,
    SCALES,
    Numeral,
    get_word,
    parse_below_hundred,
    parse_digit_string,
    parse_numeral,
)
from interp_scorer.text.roman_numerals import REGNAL_NAMES

type _ParseResult = tuple[Token, int]  # a token and the index of the next word

# Words that are not numbers but can imply one, with the values that they can imply.
_IMPLIED_VALUES = {
    word: values.split()
    for words, values in {
        "a an once single": "1",
        "twice double doubled doubles doubling twofold both couple pair": "2",
        "triple tripled triples tripling treble trebled threefold": "3",
        "quadruple quadrupled fourfold": "4",
        "fivefold": "5",
        "decade tenfold": "10",
        "dozen noon midday midnight": "12",
        "fortnight": "14 2",
        "century centenary": "100",
        "half halve halved": "0.5",
        "quarter": "0.25",
    }.items()
    for word in words.split()
}
_DENOMINATORS = {word: value for word, value in ORDINALS.items() if 2 < value <= 10} | {
    "quarter": 4
}
_CLOCK_OFFSET_MINUTES = {
    "half past": 30,
    "quarter past": 15,
    "quarter after": 15,
    "quarter to": -15,
}
_DAY_PERIODS = {"noon": "pm", "midday": "pm", "midnight": "am"}
_LARGE_DENOMINATORS = frozenset(10**exponent for exponent in range(3, 7))
_MAX_ROUNDING_ERROR = Decimal("0.05")  # relative, between a fraction and a whole percentage
_ORDINAL_SUFFIXES = {1: "st", 2: "nd", 3: "rd"}
_RANGE_WORDS = ("to", "and", "or")
_WORDS_AFTER_RANK = frozenset("quarter half floor place prize phase round biggest largest".split())
_WORDS_BEFORE_RANK = frozenset("rank ranks ranked ranking number".split())
_CONTEXT_WORD_COUNT = 6  # after a number, searched for its unit

# For each base unit, the size of the units that convert to it. Plurals lose their final "s" before
# the lookup, hence "centurie".
_UNIT_SIZES: dict[str, dict[str, int | str]] = {
    "minutes": {"minute": 1, "hour": 60, "day": 1440, "week": 10080, "fortnight": 20160},
    "months": {"month": 1, "year": 12, "decade": 120, "century": 1200, "centurie": 1200},
    "meters": {"millimeter": "0.001", "centimeter": "0.01", "meter": 1, "kilometer": 1000},
    "grams": {"gram": 1, "kilogram": 1000, "kilo": 1000, "ton": 10**6, "tonne": 10**6},
}
_UNIT_CONVERSIONS = {
    unit_name: (base_unit, Decimal(size))
    for base_unit, sizes in _UNIT_SIZES.items()
    for unit_name, size in sizes.items()
}

_ALPHANUMERIC_CODE = re.compile(r"[a-z]+(\d{1,9})")
_CLOCK_TIME = re.compile(r"(\d{1,2}):(\d\d)")
_DOTTED_CLOCK_TIME = re.compile(r"[12]?\d\.[0-5]\d")  # Whisper may write 6:30 as 6.30
_DECADE = re.compile(r"(\d{1,3}0)'?s")


def parse_numbers(words: Sequence[str]) -> list[Token]:
    """Convert lower-case `words` to tokens, merging the words of each number into one token."""
    tokens, index = [], 0
    while index < len(words):
        token, index = (
            _parse_clock_time(words, index)
            or _parse_fraction(words, index)
            or _parse_digit_sequence(words, index)
            or _parse_number_pair(words, index)
            or _parse_decade(words, index)
            or _parse_quantity(words, index)
            or (_create_word_token(words[index]), index + 1)
        )
        tokens.append(token)
    tokens = _propagate_range_scales(tokens)
    texts = [token.text for token in tokens]
    return [
        _apply_context(
            token,
            texts[max(index - 2, 0) : index],
            texts[index + 1 : index + 1 + _CONTEXT_WORD_COUNT],
        )
        for index, token in enumerate(tokens)
    ]


def _format_ordinal(value: Decimal) -> str:
    if word := {1: "first", 2: "second"}.get(int(value)):
        return word
    is_teen = 10 < value % 100 < 14
    suffix = "th" if is_teen else _ORDINAL_SUFFIXES.get(int(value % 10), "th")
    return format_number(value) + suffix


def _create_word_token(word: str) -> Token:
    code = _ALPHANUMERIC_CODE.fullmatch(word)  # "G20" may be spoken as "G twenty"
    values = [code[1]] if code else _IMPLIED_VALUES.get(word, [])
    value_sets = tuple(frozenset([Decimal(value)]) for value in values)
    return Token(word, value_sets, day_period=_DAY_PERIODS.get(word, ""))


def _create_time_token(hour: int, minute: int) -> Token:
    hour12 = hour - 12 if hour > 12 else hour or 12
    if not minute:
        return create_number_token(str(hour12), [hour12], [hour], [hour * 100])
    concatenated = hour12 * 100 + minute  # Whisper may write 7:30 as 730 or 1930
    return create_number_token(
        f"{hour12}:{minute:02d}", [hour12, minute], [concatenated], [concatenated + 1200]
    )


def _add_day_period(token: Token, hour_digits: str) -> Token:
    """Set the period of a time whose hour is in 24-hour notation, as "04" and "16" are."""
    if hour_digits.startswith("0") or hour_digits == "24":
        return replace(token, day_period="am")
    return replace(token, day_period="pm") if 12 < int(hour_digits) < 24 else token


def _add_value_sets(token: Token, *value_sets: NumberValues) -> Token:
    return replace(token, value_sets=token.value_sets + value_sets)


def _parse_clock_time(words: Sequence[str], start: int) -> _ParseResult | None:
    """Parse a time such as "7:30", "half past seven" or "a quarter to eight"."""
    if match := _CLOCK_TIME.fullmatch(words[start]):
        token = _create_time_token(int(match[1]), int(match[2]))
        return _add_day_period(token, match[1]), start + 1
    if words[start] == "a" and get_word(words, start + 1) == "quarter":
        start += 1
    offset_minutes = _CLOCK_OFFSET_MINUTES.get(" ".join(words[start : start + 2]))
    if offset_minutes is None:
        return None
    numeral = parse_numeral(words, start + 2)
    if get_word(words, start + 2) in _DAY_PERIODS:
        hour = 12 if _DAY_PERIODS[words[start + 2]] == "pm" else 24
        hour, minute = divmod(hour * 60 + offset_minutes, 60)
        token = _create_time_token(hour, minute)
        return replace(token, day_period="pm" if 12 <= hour < 24 else "am"), start + 3
    if numeral is None or not 1 <= numeral.value <= 12 or get_word(words, numeral.end) == "percent":
        return None
    hour, minute = divmod(int(numeral.value) * 60 + offset_minutes, 60)
    return _create_time_token(hour or 12, minute), numeral.end


def _parse_fraction(words: Sequence[str], start: int) -> _ParseResult | None:
    """Parse a fraction such as "a third", "two out of every ten" or "2 / 3"."""
    has_article = words[start] == "a"
    numerator = parse_numeral(words, start)
    if has_article:  # in "a hundred", the article belongs to a numeral
        numerator = None if numerator else Numeral(Decimal(1), start + 1)
    if numerator is None or numerator.is_ordinal:
        return None
    next_word = get_word(words, numerator.end)
    if denominator := _DENOMINATORS.get(next_word.removesuffix("s")):
        end = numerator.end + 1
    elif not has_article and (
        next_word in ("in", "out", "/")
        or (next_word == "of" and get_word(words, numerator.end + 1) == "every")
    ):
        index = numerator.end + 1
        while get_word(words, index) in ("of", "every"):
            index += 1
        numeral = parse_numeral(words, index)
        if numeral is None or numeral.is_ordinal:
            return None
        if numeral.value > 100 and numeral.value not in _LARGE_DENOMINATORS:  # "five in 2020"
            return None
        denominator, end = int(numeral.value), numeral.end
    else:
        return None
    if not 0 < numerator.value < denominator:
        return None
    fraction = numerator.value / denominator
    value_sets: list[list[Decimal | int]] = [
        [_round_fraction(fraction, 3)],
        [_round_fraction(fraction, 2)],
    ]
    # Some of these phrases are not always fractions.
    if next_word == "quarters" and get_word(words, end) != "of":  # "three quarters running"
        value_sets.append([numerator.value])
    elif has_article and get_word(words, end) != "of":  # "a third time"
        value_sets.append([denominator])
    elif next_word in ("in", "/"):  # "five in ten days", or the date 9/10
        value_sets.append([numerator.value, denominator])
    text = " ".join(words[start:end]).replace(" / ", "/")
    return create_number_token(text, *value_sets), end


def _round_fraction(fraction: Decimal, digit_count: int) -> Decimal:
    """Round `fraction`, unless that would make "one in 70" equal "one in 100"."""
    rounded = round(fraction, digit_count)
    return rounded if abs(rounded - fraction) <= fraction * _MAX_ROUNDING_ERROR else fraction


def _parse_digit_sequence(words: Sequence[str], start: int) -> _ParseResult | None:
    """Parse a room, flight or telephone number that is spoken digit by digit."""
    digits, end = parse_digit_string(words, start)
    if len(digits) < 3 or words[start] in ("oh", "o") or get_word(words, end) in (*SCALES, "point"):
        return None
    if len(set(digits)) == 1:  # "five five five" may be a repetition of "five"
        return create_number_token(digits, [digits], [digits[0]]), end
    return create_number_token(digits, [digits]), end


def _parse_number_pair(words: Sequence[str], start: int) -> _ParseResult | None:
    """Parse a year or time that is spoken as two numbers: "nineteen oh five", "six thirty"."""
    first = parse_below_hundred(words, start)
    if first is None or first.is_ordinal or not first.value:
        return None
    next_word = get_word(words, first.end)
    if next_word in DECADES and 12 < first.value <= 21:
        decade = int(first.value) * 100 + DECADES[next_word]
        return create_number_token(f"{decade}s", [decade], [DECADES[next_word]]), first.end + 1
    has_leading_zero = next_word in ("oh", "o")
    second = parse_below_hundred(words, first.end + 1 if has_leading_zero else first.end)
    if second is None or second.is_ordinal or (second.value < 10) != has_leading_zero:
        return None
    is_repetition = second.value == first.value and first.value != 20  # "twenty twenty" is a year
    if is_repetition or get_word(words, second.end) in (*SCALES, "percent", "point"):
        return None
    high, low = int(first.value), int(second.value)
    is_late_time = high < 24 and low < 60 and low % 5 == 0
    if high > 21 and not (has_leading_zero or is_late_time):
        return None
    if high <= 12 and low < 60:
        return _create_time_token(high, low), second.end
    year = high * 100 + low
    token = create_number_token(str(year), [year])
    if not 19 <= high <= 21 and high < 24 and low < 60:
        token = _add_value_sets(token, *_create_time_token(high, low).value_sets)
    return _add_day_period(token, str(high)) if low < 60 else token, second.end


def _parse_decade(words: Sequence[str], start: int) -> _ParseResult | None:
    """Parse a decade such as "1990s", "nineties" or "nineties of the twentieth century"."""
    match = _DECADE.fullmatch(words[start])
    decade = int(match[1]) if match else DECADES.get(words[start])
    if decade is None:
        return None
    end = start + 1
    century = parse_numeral(words, end + 2) if list(words[end : end + 2]) == ["of", "the"] else None
    if decade < 100 and century and get_word(words, century.end) == "century":
        decade, end = int(century.value - 1) * 100 + decade, century.end + 1
    return create_number_token(f"{decade}s", [decade], [decade % 100 or decade]), end


def _parse_quantity(words: Sequence[str], start: int) -> _ParseResult | None:
    """Parse a cardinal, an ordinal or a percentage."""
    numeral = parse_numeral(words, start)
    if numeral is None:
        return None
    value, end = numeral.value, numeral.end
    if numeral.is_ordinal:
        token = create_number_token(_format_ordinal(value), [value])
        return replace(token, is_number=value > 2), end
    if get_word(words, end) == "percent":
        return create_percentage_token(value), end + 1
    if get_word(words, end) == "dozen":
        value, end = value * 12, end + 1
    if value == 1:
        return replace(create_number_token("one", [1]), is_number=False), end
    token = create_number_token(format_number(value), [value])
    if get_word(words, end) == "percentage":  # examiners accept "percent" for "percentage points"
        token = _add_value_sets(token, frozenset([value / 100]))
    elif _DOTTED_CLOCK_TIME.fullmatch(words[start]) and end == start + 1:
        time_token = _create_time_token(int(value), int(value % 1 * 100))
        token = _add_day_period(_add_value_sets(token, *time_token.value_sets), str(int(value)))
    return token, end


def _propagate_range_scales(tokens: list[Token]) -> list[Token]:
    """Let the lower bound of "three to five million" or "5 or 6 percent" inherit the scale."""
    updated = list(tokens)
    trigrams = zip(tokens, tokens[1:], tokens[2:], strict=False)
    for index, (lower, connective, upper) in enumerate(trigrams):
        if not (lower.value_sets and connective.text in _RANGE_WORDS and upper.is_number):
            continue
        multipliers = [
            Decimal(scale)
            for scale in SCALES.values()
            if lower.value < scale <= upper.value and lower.value * scale < upper.value
        ]
        if is_percentage(upper) and not is_percentage(lower):
            multipliers = [Decimal("0.01")]
        if multipliers:
            updated[index] = _add_value_sets(lower, frozenset([lower.value * multipliers[-1]]))
    return updated


def _apply_context(token: Token, previous_words: Sequence[str], next_words: Sequence[str]) -> Token:
    """Add the measurement if a unit follows `token`, or resolve "one", "first" and "second"."""
    if not token.value_sets:
        return token
    if measurement := _convert_to_base_unit(token.value, next_words):
        return _add_value_sets(token, frozenset([measurement]))
    name, previous_word = ["", "", *previous_words][-2:]
    # These three are numbers in a date, a rank or a regnal name, but not in "first of all".
    if token.text in ("one", "first", "second") and (
        (token.text != "one" and get_word(next_words, 0) in _WORDS_AFTER_RANK)
        or previous_word in _WORDS_BEFORE_RANK
        or previous_word in MONTHS
        or (name in REGNAL_NAMES and previous_word == "the" and get_word(next_words, 0) != "time")
    ):
        return replace(token, is_number=True)
    return token


def _convert_to_base_unit(value: Decimal, next_words: Sequence[str]) -> str | None:
    """Return "120 minutes" for 2 and "hours", or None if `next_words` do not start with a unit."""
    words = list(next_words)
    while value < 1 and get_word(words, 0) in ("of", "a", "an"):  # "a quarter of an hour"
        del words[0]
    conversion = _UNIT_CONVERSIONS.get(get_word(words, 0).removesuffix("s"))
    if conversion is None:
        return None
    if words[1:4] == ["and", "a", "half"] or words[1:3] == ["and", "half"]:
        value += Decimal("0.5")
    base_unit, size = conversion
    return f"{(value * size).normalize():f} {base_unit}"
