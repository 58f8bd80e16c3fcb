"""Detect a number with the wrong sign, such as "3%" for "-3%"."""

from collections import defaultdict
from collections.abc import Sequence

from interp_scorer.text.lexicon import stem_base_form
from interp_scorer.text.numbers import Token
from interp_scorer.text.numerals import get_word

SIGN_WORDS = ("minus", "negative")
CONTEXT_TOKENS = 8  # on each side of a number, searched for a word that implies a negative value

_NEGATIVE_STEMS = frozenset(
    map(
        stem_base_form,
        """minus negative subzero below under down less lower fall drop decline decrease reduce
        reduction shrink contract slip dip cut lose deficit debt owe overdrawn overdraft""".split(),
    )
)


def restate_signs(response: Sequence[Token], references: Sequence[Sequence[Token]]) -> list[Token]:
    """Rewrite "negative 3" as "minus 3" or the reverse, whichever `references` have."""
    signs = {
        tokens[index].text: tokens[index - 1]
        for tokens in reversed(references)
        for index in range(len(tokens))
        if _has_minus_sign(tokens, index)
    }
    output = list(response)
    for index, token in enumerate(response):
        if token.text in signs and _has_minus_sign(response, index):
            output[index - 1] = signs[token.text]
    return output


def find_sign_errors(
    response: Sequence[Token], references: Sequence[Sequence[Token]]
) -> list[bool]:
    """Return, per token, whether it is a number that `references` have only with the other sign."""
    expected_signs = defaultdict(set)
    for reference in references:
        for index, token in enumerate(reference):
            if token.is_number:
                expected_signs[token.text].add(_classify_sign(reference, index))

    def is_error(index: int) -> bool:
        signs = expected_signs.get(response[index].text)
        return signs in ({1}, {-1}) and signs == {-_classify_sign(response, index)}

    return list(map(is_error, range(len(response))))


def _classify_sign(tokens: Sequence[Token], index: int) -> int:
    """Return -1 or 1 for the sign of `tokens[index]`, or 0 if a word such as "fell" is near it."""
    if _has_minus_sign(tokens, index):
        return -1
    window = tokens[max(index - CONTEXT_TOKENS, 0) : index + CONTEXT_TOKENS + 1]
    return int(_NEGATIVE_STEMS.isdisjoint(stem_base_form(token.text) for token in window))


def _has_minus_sign(tokens: Sequence[Token], index: int) -> bool:
    """Return whether a sign precedes the number. "10 minus 3" and "plus or minus 3" have none."""
    if not (index > 0 and tokens[index].value_sets and tokens[index - 1].text in SIGN_WORDS):
        return False
    words = [token.text for token in tokens[max(index - 3, 0) : index - 1]]
    return "plus" not in words and not get_word(words, len(words) - 1).isdecimal()
