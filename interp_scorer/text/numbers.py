"""Tokens, whose numbers compare by value: "one point six billion" equals "1,600 million"."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal

from interp_scorer.text.numerals import (
    SCALES,
)

NumberValues = frozenset[Decimal | str]  # a string is a measurement, such as "120 minutes"

_ORDINAL = re.compile(r"first|second|[\d,]+(?:st|nd|rd|th)")


@dataclass(frozen=True)
class Token:
    """A word, or a complete number in its canonical spelling, such as "1.6 billion".

    `value_sets` has one set for each possible meaning, the likeliest first: "ten thirty" is
    {10, 30} or {1030}. It is empty for a word with no numeric meaning.
    """

    text: str
    value_sets: tuple[NumberValues, ...] = ()
    is_number: bool = False  # False for a word that only may be one, such as "double" or "one"
    is_capitalized: bool = field(default=False, compare=False)  # other than at a sentence's start
    day_period: str = field(default="", compare=False)  # "am" or "pm", if it is a 24-hour time

    def matches_values(self, values: NumberValues) -> bool:
        """Return whether `values` contains all of at least one of the value sets."""
        return any(value_set <= values for value_set in self.value_sets)

    @property
    def value(self) -> Decimal:
        """The smallest value in the likeliest value set."""
        return min(map(Decimal, self.value_sets[0]))


def collect_values(tokens: Iterable[Token]) -> NumberValues:
    """Return the union of all value sets of `tokens`."""
    return frozenset(
        value for token in tokens for value_set in token.value_sets for value in value_set
    )


def is_year(token: Token) -> bool:
    return token.is_number and len(token.text) == 4 and token.text[:2] in ("19", "20")


def are_comparable_numbers(first: Token, second: Token) -> bool:
    """Return whether both tokens are years or neither is. 2000 may be either."""
    return is_year(first) == is_year(second) or "2000" in (first.text, second.text)


def is_percentage(token: Token) -> bool:
    return token.is_number and token.text.endswith("percent")


def is_ordinal(token: Token) -> bool:
    return bool(_ORDINAL.fullmatch(token.text))


def create_percentage_token(percent: Decimal) -> Token:
    """Return the token for `percent` percent, whose value is a fraction of 1."""
    return create_number_token(f"{format_number(percent)} percent", [percent / 100])


def format_number(value: Decimal) -> str:
    """Return the canonical spelling of `value`, such as "2350", "12,000" or "1.6 billion"."""
    for scale_word in ("trillion", "billion", "million"):
        if value >= SCALES[scale_word]:
            return f"{(value / SCALES[scale_word]).normalize():f} {scale_word}"
    return f"{value.normalize():,f}" if value >= 10_000 else f"{value.normalize():f}"


def create_number_token(text: str, *value_sets: Iterable[Decimal | int | str]) -> Token:
    decimal_sets = tuple(frozenset(map(Decimal, values)) for values in value_sets)
    return Token(text, decimal_sets, is_number=True)
