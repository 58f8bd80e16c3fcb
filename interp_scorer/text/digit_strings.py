"""Match a telephone number across groupings of its digits."""

import re
from collections.abc import Iterator, Sequence

from interp_scorer.text.numbers import Token, is_ordinal

MIN_DIGITS = 7  # fewer may be a range, as "10 to 20" is

_SEPARATOR = "to"  # the token for a hyphen between digits


def restate_digit_strings(
    response: Sequence[Token], references: Sequence[Sequence[Token]]
) -> list[Token]:
    """Rewrite "87654321" as "8765 4321" or the reverse, whichever `references` have."""
    output = list(response)
    for span in reversed(list(_find_digit_strings(response))):
        groups = _get_groups(response[span])
        for reference in references:
            targets = (reference[each] for each in _find_digit_strings(reference))
            if matches := [each for each in targets if _are_regrouped(groups, _get_groups(each))]:
                output[span] = matches[0]
                break
    return output


def _find_digit_strings(tokens: Sequence[Token]) -> Iterator[slice]:
    """Yield the span of each run of integers that has at least `MIN_DIGITS` digits."""
    symbols = "".join(
        "n" if _is_integer(token) else "-" if token.text == _SEPARATOR else " " for token in tokens
    )
    for match in re.finditer(r"n(?:-?n)*", symbols):
        span = slice(*match.span())
        if len("".join(_get_groups(tokens[span]))) >= MIN_DIGITS:
            yield span


def _is_integer(token: Token) -> bool:
    is_single_value = token.is_number and len(token.value_sets[0]) == 1
    return is_single_value and token.value == int(token.value) and not is_ordinal(token)


def _get_groups(tokens: Sequence[Token]) -> list[str]:
    return [str(int(token.value)) for token in tokens if token.is_number]


def _are_regrouped(first: list[str], second: list[str]) -> bool:
    """Return whether one number joins the other's groups, which have lost any leading zero."""
    joined, groups = sorted((first, second), key=len)
    return len(joined) == 1 < len(groups) and bool(re.fullmatch("0?".join(groups), joined[0]))
