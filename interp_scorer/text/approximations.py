"""Compare approximate numbers: decades, and orders of magnitude such as "tens of thousands"."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from interp_scorer.text.numbers import Token
from interp_scorer.text.numerals import SCALES, get_word

_PLURAL_SCALES = {f"{word}s": scale for word, scale in (SCALES | {"ten": 10, "dozen": 10}).items()}
_SINGULAR_SCALES = SCALES | {"dozen": 10, "1000": 1000}
_FULL_DECADE = re.compile(r"\d{3}0s")


class _Magnitude(NamedTuple):
    value: int
    start: int
    end: int  # after any final "of"


def restate_magnitudes(
    response: Sequence[Token], references: Sequence[Sequence[Token]]
) -> list[Token]:
    """Rewrite "several hundred thousand" as "hundreds of thousands of", if `references` have it."""
    targets = {
        magnitude.value: tokens[magnitude.start : magnitude.end]
        for tokens in reversed(references)
        for magnitude in _parse_magnitudes(tokens)
    }
    output = list(response)
    for value, start, end in reversed(list(_parse_magnitudes(response))):
        if value in targets and targets[value][0] != response[start]:
            output[start:end] = targets[value]
    return output


def find_approximation_errors(
    response: Sequence[Token], references: Sequence[Sequence[Token]]
) -> list[bool]:
    """Return, per token, whether it is in another order of magnitude or century than expected.

    Examples are "thousands" for "dozens", and "the 1830s" for "the 1930s".
    """
    expected = {each.value for tokens in references for each in _parse_magnitudes(tokens)}
    magnitudes = list(_parse_magnitudes(response))
    is_replaced = bool(expected) and expected.isdisjoint(each.value for each in magnitudes)
    error_indices = {each.start for each in magnitudes if is_replaced}
    decades = {
        token.text
        for tokens in references
        for token in tokens
        if _FULL_DECADE.fullmatch(token.text)
    }
    return [
        index in error_indices
        or bool(decades and token.text not in decades and _FULL_DECADE.fullmatch(token.text))
        for index, token in enumerate(response)
    ]


def _parse_magnitudes(tokens: Sequence[Token]) -> Iterator[_Magnitude]:
    """Yield each phrase such as "dozens of", "tens of thousands" or "a few hundred"."""
    words = [token.text for token in tokens]
    end = 0
    for start, word in enumerate(words):
        if start < end or not (word in _PLURAL_SCALES or word in ("several", "few")):
            continue
        value, end = _PLURAL_SCALES.get(word, 1), start + 1
        while True:
            scale_index = end + (value > 1 and get_word(words, end) == "of")
            scale_word = get_word(words, scale_index)
            is_singular = scale_word in _SINGULAR_SCALES and word not in _PLURAL_SCALES
            scale = _SINGULAR_SCALES[scale_word] if is_singular else _PLURAL_SCALES.get(scale_word)
            if not scale or scale <= value:
                break
            value, end = value * scale, scale_index + 1
        has_article = word == "few" and get_word(words, start - 1) == "a"
        if value > 1:
            yield _Magnitude(value, start - has_article, scale_index)
