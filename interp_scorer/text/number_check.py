"""Compare the numbers in a response with those of its item: by value, by unit and by role."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from interp_scorer.text.approximations import find_approximation_errors
from interp_scorer.text.bounds import find_bound_errors
from interp_scorer.text.day_periods import find_day_period_errors
from interp_scorer.text.lexicon import ALTERNATIVE_WORDS, MONTHS, stem_word
from interp_scorer.text.numbers import NumberValues, Token, collect_values, is_year
from interp_scorer.text.quantities import find_quantity_errors
from interp_scorer.text.signs import find_sign_errors

MAX_HEDGE_DISTANCE_TOKENS = 5  # between two numbers that are offered as alternatives
UNCERTAINTY_WINDOW_TOKENS = 4  # after a corrected number, searched for words of uncertainty
ROLE_WINDOW_TOKENS = 6  # before a number, searched for its verb and preposition

_UNIT_CHECKS = (
    find_approximation_errors,
    find_bound_errors,
    find_day_period_errors,
    find_quantity_errors,
    find_sign_errors,
)
_INDEFINITE_ARTICLES = frozenset(["a", "an"])
_UNCERTAINTY_WORDS = ALTERNATIVE_WORDS | {"sure", "either", "forget", "remember"}

_CHANGE_STEMS = frozenset(
    map(
        stem_word,
        """rise rose risen fall fell fallen grow grew grown increase decrease drop decline climb
        raise lower reduce cut jump soar surge expand shrink shrank extend shorten lift""".split(),
    )
)
_MOTION_STEMS = frozenset(map(stem_word, "go goes went gone change move adjust".split()))
_COPULAS = frozenset("is are was were be been".split())
_APPROXIMATORS = frozenset(
    "about around nearly almost roughly approximately some over just only".split()
)
# After these, as in "compared to", "to" does not introduce the end value of a change.
_TO_COLLOCATION_STEMS = frozenset(
    map(stem_word, "compare up close equal amount due prior come came".split())
)


@dataclass(frozen=True)
class NumberCheckResult:
    tokens: list[Token]  # the response without the numbers that the speaker corrected
    # Per token: it is a number that the item lacks, or that the item has in another role or unit.
    unexpected_mask: list[bool]
    credited_values: NumberValues  # those stated in the right role and without a competing number
    hedge_count: int  # pairs of a correct and a wrong number that were left unresolved


class _Role(Enum):
    """The part that a number plays in the description of a change."""

    START = auto()  # "rose from 5"
    END = auto()  # "rose to 5"
    DIFFERENCE = auto()  # "rose by 5"


def check_numbers(
    response: Sequence[Token],
    expected_values: NumberValues,
    references: Sequence[Sequence[Token]] = (),
    checks_units: bool = True,
) -> NumberCheckResult:
    """Decide which numbers of `response` are wrong, and which values earn credit.

    One wrong number directly before a correct one is a self-correction, and is removed. The pair
    is a hedge, which earns no credit, if the wrong number comes directly after the correct one, if
    they are joined by "or", or if a word of uncertainty follows. `checks_units` also
    rejects a right figure with a wrong unit, sign, limit, century or half of the day.
    """
    reference_words = {token.text for reference in references for token in reference}
    uncertainty_words = _UNCERTAINTY_WORDS - reference_words
    tokens = [
        token
        for index, token in enumerate(response)
        if not _is_self_corrected(response, index, expected_values, uncertainty_words)
    ]
    explicit_hedges = _find_explicit_hedges(tokens, expected_values)
    hedges = [*_find_adjacent_hedges(tokens, expected_values), *explicit_hedges]
    hedged_indices = {index for pair in hedges for index in pair}
    wrong_indices = {wrong_index for wrong_index, _ in explicit_hedges}
    checks = (find_role_errors, *(_UNIT_CHECKS if checks_units else ()))
    role_errors = list(map(any, zip(*(check(tokens, references) for check in checks), strict=True)))
    return NumberCheckResult(
        tokens=tokens,
        unexpected_mask=[
            _is_unexpected(token, expected_values) or role_errors[index] or index in wrong_indices
            for index, token in enumerate(tokens)
        ],
        credited_values=collect_values(
            token
            for index, token in enumerate(tokens)
            if index not in hedged_indices and not role_errors[index]
        ),
        hedge_count=len(hedged_indices) // 2,
    )


def _is_unexpected(token: Token, expected_values: NumberValues) -> bool:
    return token.is_number and not token.matches_values(expected_values)


def _is_self_corrected(
    tokens: Sequence[Token],
    index: int,
    expected_values: NumberValues,
    uncertainty_words: frozenset[str],
) -> bool:
    """Return whether `tokens[index]` is a single wrong number that the next token corrects."""
    if index + 1 == len(tokens) or not _is_unexpected(tokens[index], expected_values):
        return False
    correction = tokens[index + 1]
    following_tokens = tokens[index + 2 : index + 2 + UNCERTAINTY_WINDOW_TOKENS]
    return (
        correction.is_number
        and correction.matches_values(expected_values)
        and not (index > 0 and tokens[index - 1].is_number)
        and not _is_end_of_date(tokens, index)
        and uncertainty_words.isdisjoint(token.text for token in following_tokens)
    )


def _find_adjacent_hedges(
    tokens: Sequence[Token], expected_values: NumberValues
) -> list[tuple[int, int]]:
    """Return the indices of each pair of adjacent numbers of which exactly one is correct."""
    return [
        (index, index + 1)
        for index, (left, right) in enumerate(itertools.pairwise(tokens))
        if left.is_number
        and right.is_number
        and not _is_end_of_date(tokens, index)
        and left.matches_values(expected_values) != right.matches_values(expected_values)
    ]


def _find_explicit_hedges(
    tokens: Sequence[Token], expected_values: NumberValues
) -> list[tuple[int, int]]:
    """Return the (wrong, correct) indices of each pair like "13 or 30" or "doubled or tripled"."""
    quantity_indices = [
        index
        for index, token in enumerate(tokens)
        if token.value_sets and token.text not in _INDEFINITE_ARTICLES
    ]
    pairs = []
    for left, right in itertools.pairwise(quantity_indices):
        words_between = {token.text for token in tokens[left + 1 : right]}
        is_left_correct = tokens[left].matches_values(expected_values)
        if (
            words_between & ALTERNATIVE_WORDS
            and right - left <= MAX_HEDGE_DISTANCE_TOKENS
            and is_left_correct != tokens[right].matches_values(expected_values)
        ):
            pairs.append((right, left) if is_left_correct else (left, right))
    return pairs


def _is_end_of_date(tokens: Sequence[Token], index: int) -> bool:
    """Return whether `tokens[index]` ends a date, so that the next number does not compete with it.

    This holds in "May 5, 300 people", but not if the next number could be a day or year too.
    """
    token, next_token = tokens[index], tokens[index + 1]
    if index > 0 and tokens[index - 1].text in MONTHS and not is_year(token):
        return not 1 <= next_token.value <= 31
    return is_year(token) and not is_year(next_token)


def find_role_errors(
    response: Sequence[Token], references: Sequence[Sequence[Token]]
) -> list[bool]:
    """Return, per token, whether it is a number that the references have only in another role.

    An example is "rose to 8%" for "rose by 8%". One of the two roles must be the end value.
    """
    reference_roles = [
        (token, role)
        for reference in references
        for token, role in zip(reference, _assign_roles(reference), strict=True)
        if token.value_sets
    ]

    def has_wrong_role(token: Token, role: _Role) -> bool:
        expected_roles = {
            reference_role
            for reference_token, reference_role in reference_roles
            if reference_role and token.matches_values(collect_values([reference_token]))
        }
        return (
            bool(expected_roles)
            and role not in expected_roles
            and _Role.END in {role, *expected_roles}
        )

    return [
        role is not None and has_wrong_role(token, role)
        for token, role in zip(response, _assign_roles(response), strict=True)
    ]


def _assign_roles(tokens: Sequence[Token]) -> list[_Role | None]:
    roles: list[_Role | None] = [None] * len(tokens)
    for index, token in enumerate(tokens):
        if token.is_number and not is_year(token):
            window = tokens[max(index - ROLE_WINDOW_TOKENS, 0) : index]
            roles[index] = _classify_role(
                [stem_word(other.text) for other in window if other.text not in _APPROXIMATORS]
            )
    return roles


def _classify_role(preceding_stems: list[str]) -> _Role | None:
    """Return the role of the number that follows `preceding_stems`, or None if it has none."""
    head, preposition = ["", "", *preceding_stems][-2:]
    has_change_verb = not _CHANGE_STEMS.isdisjoint(preceding_stems)
    has_any_verb = has_change_verb or not _MOTION_STEMS.isdisjoint(preceding_stems)
    match preposition:
        case "from" if has_any_verb:
            return _Role.START
        case "by" if has_change_verb:
            return _Role.DIFFERENCE
        case "to" if head not in _TO_COLLOCATION_STEMS:
            is_range = head[:1].isdigit()  # "rose by 5 to 8 percent"
            if ("from" in preceding_stems and has_any_verb) or (has_change_verb and not is_range):
                return _Role.END
        # The condition excludes "makes up 30 percent" and "set up 20 schools".
        case "up" | "down" if head in _MOTION_STEMS | _COPULAS | _CHANGE_STEMS:
            return _Role.DIFFERENCE
        case "of" if head in _CHANGE_STEMS:
            return _Role.DIFFERENCE
    return None
