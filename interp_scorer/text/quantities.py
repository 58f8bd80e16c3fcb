"""Parse measurements, clock times and discounts, so that they compare by meaning."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from interp_scorer.text.lexicon import is_content_word, stem_base_form
from interp_scorer.text.numbers import Token, is_ordinal
from interp_scorer.text.numerals import get_word
from interp_scorer.text.units import Unit, are_equal_amounts, convert_value, parse_unit

CLOCK_TIME = Unit("minutes after 12", "clock time", "none")
DISCOUNT = Unit("fraction off the price", "discount", "none")

REDUCTION_STEMS = frozenset(map(stem_base_form, "reduce cut lower fall drop down".split()))
DISCOUNT_CONTEXT_TOKENS = 6  # before "by 20%", searched for a price and a reduction

_DEGREE = Unit("degree", "temperature", "unspecified")
_CLOCK_DIRECTIONS = {"past": 1, "after": 1, "to": -1, "before": -1, "till": -1}
_WORDS_BEFORE_RANGE = frozenset("from between aged ages ratio score".split())
_PRICE_MODIFIERS = frozenset(
    "of the its their original old usual normal regular full list listed marked retail".split()
)
_PRICE_NOUNS = frozenset("price prices fee fees fare fares".split())
_PAYMENT_STEMS = frozenset(map(stem_base_form, ["pay", "cost"]))
_PAYMENT_SIGNS = {"less": 1, "more": -1, "extra": -1}
# A figure in one of these dimensions is never a loose rendering of that figure in another.
_ELECTRICAL_DIMENSIONS = frozenset(["charge", "current", "voltage", "power", "energy"])
# Words that can occur between a figure and its restatement in a second unit.
APPOSITION_WORDS = frozenset(
    "or that which is i e namely equal equals equivalent to about around roughly approximately "
    "some nearly in other words".split()
)


@dataclass(frozen=True)
class Quantity:
    """The meaning of the tokens from `start` to `end`, whose main number is at `number_index`."""

    value: float
    unit: Unit
    start: int
    end: int
    number_index: int

    def equals(self, other: Quantity) -> bool:
        return are_equal_amounts(self.value, self.unit, other.value, other.unit)


def parse_quantities(tokens: Sequence[Token]) -> list[Quantity]:
    """Return every reading of every quantity, ordered by `number_index`. They may overlap."""
    words = [token.text for token in tokens]
    return [
        quantity
        for index, token in enumerate(tokens)
        if token.value_sets and not is_ordinal(token)
        for quantity in (
            _parse_clock_time(tokens, words, index),
            _parse_discount(tokens, words, index),
            *_parse_measurements(tokens, words, index),
        )
        if quantity
    ]


def find_quantity_errors(
    response: Sequence[Token], references: Sequence[Sequence[Token]]
) -> list[bool]:
    """Return, per token, whether `references` have that number only in another unit or sense.

    Examples are "3 jin" for "3 kilograms", "8 degrees" for "minus 8 degrees", and "30% of the
    price" for "30% off".
    """
    expected: list[Quantity] = []
    dimensions_by_number: dict[str, set[str | None]] = {}
    for reference in references:
        quantities = parse_quantities(reference)
        expected += quantities
        dimensions = {quantity.number_index: quantity.unit.dimension for quantity in quantities}
        for index, token in enumerate(reference):
            if token.is_number:
                dimensions_by_number.setdefault(token.text, set()).add(dimensions.get(index))
    wrong_indices: set[int] = set()
    correct_indices: set[int] = set()
    for quantity in parse_quantities(response):
        dimensions_in_item = dimensions_by_number.get(response[quantity.number_index].text, set())
        is_comparable = quantity.unit.dimension in dimensions_in_item or (
            quantity.unit.dimension in _ELECTRICAL_DIMENSIONS
            and not _ELECTRICAL_DIMENSIONS.isdisjoint(dimensions_in_item)
        )
        # Without a unit in a reference, as in "5 working days", the number may have any.
        if is_comparable and None not in dimensions_in_item:
            is_correct = any(map(quantity.equals, expected))
            (correct_indices if is_correct else wrong_indices).add(quantity.number_index)
    error_indices = wrong_indices - correct_indices
    return [index in error_indices for index in range(len(response))]


def _parse_clock_time(tokens: Sequence[Token], words: list[str], index: int) -> Quantity | None:
    """Parse "9:50", "ten to ten" or "five minutes past nine"."""
    token = tokens[index]
    direction_index = index + 1 + (get_word(words, index + 1) in ("minute", "minutes"))
    direction = _CLOCK_DIRECTIONS.get(get_word(words, direction_index))
    if direction and token.text.isdecimal() and token.value < 30:
        hour_token = tokens[min(direction_index + 1, len(tokens) - 1)]
        is_hour = hour_token.text.isdecimal() or hour_token.text in ("one", "noon", "midnight")
        end = direction_index + 2
        is_range = get_word(words, index + 1) == "to" and (
            token.value % 5
            or get_word(words, index - 1) in _WORDS_BEFORE_RANGE
            or _is_plural_noun(get_word(words, end))
        )
        if is_hour and 1 <= hour_token.value <= 12 and not (is_range or parse_unit(words, end)):
            minutes = int(hour_token.value * 60 + direction * token.value)
            return Quantity(minutes % 720, CLOCK_TIME, index, end, index)
    hour, separator, minute = token.text.replace(".", ":").partition(":")
    is_time = ":" in token.text or (len(token.value_sets) > 3 and minute.isdecimal())  # "9.50"
    if separator and is_time:
        minutes = int(hour) * 60 + int(minute.ljust(2, "0"))
        return Quantity(minutes % 720, CLOCK_TIME, index, index + 1, index)
    return None


def _is_plural_noun(word: str) -> bool:
    return word in ("people", "children") or (word.endswith("s") and is_content_word(word))


def _parse_discount(tokens: Sequence[Token], words: list[str], index: int) -> Quantity | None:
    """Parse "30% off", "a discount of 30%", "cut fares by 30%", "70% of the fee", "half price"."""
    fraction, end = float(tokens[index].value), index + 1
    if not 0 < fraction < 1:
        return None
    if get_word(words, end) in ("off", "discount", "cheaper"):
        return Quantity(fraction, DISCOUNT, index, end + 1, index)
    if get_word(words, index - 2).startswith("discount") and words[index - 1] in ("of", "by"):
        return Quantity(fraction, DISCOUNT, index - 2, end, index)
    if words[end : end + 2] == ["more", "expensive"]:
        return Quantity(-fraction, DISCOUNT, index, end + 2, index)
    context = words[max(index - DISCOUNT_CONTEXT_TOKENS, 0) : index]
    stems = set(map(stem_base_form, context))
    if (sign := _PAYMENT_SIGNS.get(get_word(words, end))) and stems & _PAYMENT_STEMS:
        return Quantity(sign * fraction, DISCOUNT, index, end + 1, index)
    if get_word(words, index - 1) == "by":
        is_reduction = stems & REDUCTION_STEMS and not _PRICE_NOUNS.isdisjoint(context)
        return Quantity(fraction, DISCOUNT, index - 1, end, index) if is_reduction else None
    while get_word(words, end) in _PRICE_MODIFIERS:
        end += 1
    is_share = words[index] == "half" or get_word(words, index + 1) == "of"
    if is_share and get_word(words, end) in _PRICE_NOUNS:
        return Quantity(1 - fraction, DISCOUNT, index, end + 1, index)
    return None


def _parse_measurements(
    tokens: Sequence[Token], words: list[str], index: int
) -> Iterator[Quantity]:
    """Yield the measurement at `index`, preceded by any longer one that includes a second unit.

    That is a restatement, as in "6 jin, or 3 kilos", or a remainder, as in "1 hour 30 minutes".
    """
    first = _parse_measurement(tokens, words, index)
    if first is None:
        return
    next_index = first.end + (get_word(words, first.end) == "and")
    while get_word(words, next_index) in APPOSITION_WORDS:
        next_index += 1
    connectives = words[first.end : next_index]
    next_index += get_word(words, next_index) in ("minus", "negative")
    second = _parse_measurement(tokens, words, next_index)
    if second and second.unit.dimension == first.unit.dimension:
        if connectives not in (["and"], ["to"]) and first.equals(second):
            yield replace(first, end=second.end)
        elif connectives in ([], ["and"]) and first.unit.dimension in ("time", "length", "mass"):
            remainder = convert_value(second.value, second.unit, first.unit)
            if remainder < 1 and first.unit != second.unit:
                yield replace(first, value=first.value + remainder, end=second.end)
    yield first


def _parse_measurement(tokens: Sequence[Token], words: list[str], index: int) -> Quantity | None:
    """Parse "3 kilos", "half an hour", "an hour and a half" or "8 degrees below zero"."""
    if index >= len(tokens) or not tokens[index].value_sets or words[index].endswith("percent"):
        return None
    is_article = words[index] in ("a", "an")
    if not (tokens[index].is_number or is_article or words[index] in ("one", "half")):
        return None
    if is_article and index > 0 and words[index - 1] in ("half", "of"):
        return None
    value, start, end = float(tokens[index].value), index, index + 1
    while value < 1 and get_word(words, end) in ("of", "a", "an"):
        end += 1
    unit, end = parse_unit(words, end) or (None, index + 1)
    if words[end : end + 2] == ["on", "year"]:  # "up by half year on year"
        return None
    if unit and words[end : end + 3] == ["and", "a", "half"]:
        value, end = value + 0.5, end + 3
    if unit is None or unit.dimension == "temperature":
        is_below = get_word(words, end) in ("below", "under")
        if is_below and get_word(words, end + 1) in ("0", "freezing"):
            value, end = -value, end + 2
            if (suffix := parse_unit(words, end)) and suffix[0].dimension == "temperature":
                unit, end = suffix
        elif get_word(words, index - 1) in ("minus", "negative", "subzero"):
            value, start = -value, index - 1
        elif words[max(index - 2, 0) : index] == ["below", "0"]:
            value, start = -value, index - 2
        if value < 0:
            unit = unit or _DEGREE
    return Quantity(value, unit, start, end, index) if unit else None
