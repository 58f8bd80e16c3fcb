"""Detect a limit in the wrong direction, such as "at least 12" for "up to 12"."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from interp_scorer.text.lexicon import NEGATIONS, is_content_word, stem_base_form
from interp_scorer.text.numbers import Token
from interp_scorer.text.units import parse_unit

NEGATION_WINDOW_TOKENS = 8  # on each side of a bound, searched for a word that may invert it

# 1 is a lower bound, and -1 an upper bound.
_DIRECTIONS = {
    tuple(phrase.split()): direction
    for direction, phrases in {
        1: "at least|more than|over|minimum of|no less than|no fewer than|not less than",
        -1: "at most|up to|less than|fewer than|under|maximum of|no more than|not more than",
    }.items()
    for phrase in phrases.split("|")
}
# These follow the number or its unit.
_POSTFIX_DIRECTIONS = {
    tuple(phrase.split()): direction
    for direction, phrases in {
        1: "or more|or above|or over|at least",
        -1: "or less|or fewer|or below|or under|at most",
    }.items()
    for phrase in phrases.split("|")
}
# Near these, the opposite bound may mean the same, or "up to" is no bound.
_INVERTING_WORDS = NEGATIONS | frozenset(
    "unless if only except until go goes went gone rose risen grew increased add adds added".split()
)


class _Bound(NamedTuple):
    phrase: str
    direction: int
    next_stem: str  # of the first content word after the number and its unit


def find_bound_errors(
    response: Sequence[Token], references: Sequence[Sequence[Token]]
) -> list[bool]:
    """Return, per token, whether it is a number that `references` have only as the other bound."""
    expected_bounds = defaultdict(list)
    for reference in references:
        for index, token in enumerate(reference):
            if bound := _parse_bound(reference, index):
                expected_bounds[token.text].append(bound)

    def is_error(index: int) -> bool:
        bound, others = _parse_bound(response, index), expected_bounds.get(response[index].text)
        return bool(
            bound
            and others
            and all(other.direction != bound.direction for other in others)
            and any(_is_contradiction(bound, other) for other in others)
        )

    return list(map(is_error, range(len(response))))


def _is_contradiction(bound: _Bound, expected: _Bound) -> bool:
    """Return whether `bound` contradicts `expected`, which has the opposite direction."""
    if bound.phrase == "up to" and expected.phrase in ("over", "more than"):
        return False  # learners use "up to" for "as many as"
    # "Children under 12 are free" agrees with "children over 12 pay".
    may_be_complement = any(
        each.phrase in ("over", "under") or each.phrase.startswith("or ")
        for each in (bound, expected)
    )
    return not may_be_complement or bound.next_stem == expected.next_stem


def _parse_bound(tokens: Sequence[Token], index: int) -> _Bound | None:
    """Return the bound on the number `tokens[index]`, or None if there is no clear one."""
    if not tokens[index].is_number:
        return None
    words = tuple(token.text for token in tokens[max(index - NEGATION_WINDOW_TOKENS, 0) : index])
    next_words = tuple(token.text for token in tokens[index : index + NEGATION_WINDOW_TOKENS])
    _, end = parse_unit(next_words, 1) or (None, 1)
    phrase = next((words[-size:] for size in (3, 2, 1) if words[-size:] in _DIRECTIONS), ())
    words, direction = words[: len(words) - len(phrase)], _DIRECTIONS.get(phrase)
    precedes_number = any(token.is_number for token in tokens[index + end + 2 : index + end + 3])
    if not phrase and not precedes_number:  # in "on May 5 at least 30 came", it bounds 30
        phrase, end = next_words[end : end + 2], end + 2
        direction = _POSTFIX_DIRECTIONS.get(phrase)
        _, end = parse_unit(next_words, end) or (None, end)
    if not direction or not _INVERTING_WORDS.isdisjoint(words) or "not" in next_words:
        return None
    next_word = next(filter(is_content_word, next_words[end:]), "")
    return _Bound(" ".join(phrase), direction, stem_base_form(next_word))
