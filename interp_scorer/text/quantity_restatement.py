"""Rewrite a response's quantities in the form in which a reference has the same ones."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from interp_scorer.text.discounts import restate_discounts
from interp_scorer.text.lexicon import MONTHS, is_content_word, stem_word
from interp_scorer.text.normalization import normalize_text
from interp_scorer.text.numbers import (
    NumberValues,
    Token,
    collect_values,
    format_number,
    is_ordinal,
    is_percentage,
)
from interp_scorer.text.quantities import (
    APPOSITION_WORDS,
    CLOCK_TIME,
    DISCOUNT,
    Quantity,
    parse_quantities,
)

MAX_OBJECT_TOKENS = 3  # after "of", between a quantity and its repetition

# Keyed by the increase as a fraction, so 1 is 100%.
_MULTIPLIER_BY_INCREASE = {1: "twofold", 2: "threefold", 3: "fourfold", 4: "fivefold"}
_MULTIPLIER_WORDS = """
    times twice double doubled doubling triple tripled trebled quadruple quadrupled
    twofold threefold fourfold fivefold
""".split()
_RATIO_WORDS = frozenset(["in", "out", "every"])
_HALVING_WORDS = ("half", "halved", "halve")

type _Target = tuple[Quantity, Sequence[Token]]  # a quantity and the reference that has it


def restate_quantities(
    response: Sequence[Token], references: Sequence[Sequence[Token]]
) -> list[Token]:
    """Rewrite quantities in the references' terms: "14 days" as "2 weeks", "by 100%" as "twofold".

    The first of `references` that has an equal quantity supplies its form.
    """
    reference_words = {token.text for reference in references for token in reference}
    restated: list[Token] = []
    for token in _restate_equal_quantities(restate_discounts(response, references), references):
        restated.append(token)
        number_texts = (other.text for other in restated[-2:] if other.is_number)
        if len(restated) > 1 and reference_words.isdisjoint(number_texts):
            restated[-2:] = _restate_ratio(restated[-2], token, reference_words)
    return restated


def respell_numbers(response: Sequence[Token], reference: Sequence[Token]) -> list[Token]:
    """Return `response` with each number spelled as `reference` spells the same value.

    The likeliest value set of each is compared with the other's first two, so 7.30 equals 7:30.
    """
    numbers = [token for token in reversed(reference) if token.is_number]
    spellings = {token.text for token in numbers}
    likeliest: dict[NumberValues, Token] = {token.value_sets[0]: token for token in numbers}
    possible = {values: token for token in numbers for values in token.value_sets[1:2]}

    def respell_number(index: int, token: Token) -> Token:
        is_date = any(other.text in MONTHS for other in response[max(index - 2, 0) : index + 3])
        candidates = [*map(likeliest.get, token.value_sets[:2]), possible.get(token.value_sets[0])]
        for other in filter(None, candidates):
            if is_ordinal(other) != is_ordinal(token) and not is_date:
                continue
            # "5 percent" earns credit for "5 percentage points", but is not a spelling of "5".
            is_same_value = other.value_sets[0] == token.value_sets[0]
            if is_same_value or is_percentage(other) == is_percentage(token):
                return replace(token, text=other.text)
        return token

    return [
        respell_number(index, token) if token.is_number and token.text not in spellings else token
        for index, token in enumerate(response)
    ]


def remove_repeated_quantities(
    response: Sequence[Token], references: Sequence[Sequence[Token]]
) -> list[Token]:
    """Remove the "or 2 liang" of "100 g of ginseng, or 2 liang", unless a reference has both."""
    output = list(response)
    for first, second in reversed(list(itertools.pairwise(parse_quantities(response)))):
        words = [token.text for token in response[first.end : second.start]]
        while words and words[-1] in APPOSITION_WORDS:
            words.pop()
        has_object = 1 < len(words) <= MAX_OBJECT_TOKENS + 1 and words[0] == "of"
        if (
            has_object
            and all(map(is_content_word, words[1:]))
            and Token("of") not in response[second.end : second.end + 1]
            and first.unit != second.unit
            and first.equals(second)
            and all(sum(map(first.equals, parse_quantities(each))) < 2 for each in references)
        ):
            del output[first.end + len(words) : second.end]
    return output


def restate_wrong_ratios(
    response: Sequence[Token], references: Sequence[Sequence[Token]]
) -> list[Token]:
    """Rewrite "four in five" as "80 percent of", if `references` have only "two fifths of".

    The models compare a wrong figure more reliably in the syntax of the reference.
    """
    has_partitive = any(
        token.is_number and 0 < token.value < 1 and following.text == "of"
        for reference in references
        for token, following in itertools.pairwise(reference)
    )
    values = collect_values(itertools.chain(*references))
    output: list[Token] = []
    for token, following in itertools.pairwise([*response, Token("")]):
        is_ratio = token.is_number and not _RATIO_WORDS.isdisjoint(token.text.split())
        if has_partitive and is_ratio and not token.matches_values(values):
            output.append(
                replace(token, text=f"{format_number(round(token.value * 100, 4))} percent")
            )
            output += [Token("of")] * (following.text != "of")
        else:
            output.append(token)
    return output


def _restate_equal_quantities(
    response: Sequence[Token], references: Sequence[Sequence[Token]]
) -> list[Token]:
    targets = [[(each, tokens) for each in parse_quantities(tokens)] for tokens in references]
    output: list[Token] = []
    index = 0
    for quantity in parse_quantities(response):
        # "A day" is usually a rate, and earns credit for "24 hours" as it is.
        is_rate = quantity.unit.dimension == "time" and quantity.value == 1
        if quantity.start < index or (is_rate and response[quantity.start].text in ("a", "an")):
            continue
        if quantity.unit == DISCOUNT:
            continue
        span = response[quantity.start : quantity.end]
        for reference_targets in targets:
            if matches := [target for target in reference_targets if quantity.equals(target[0])]:
                break
        else:
            continue
        output += response[index : quantity.start]
        index = quantity.end
        if any(_has_same_form(quantity, response, *match) for match in matches):
            output += span
            continue
        target, reference = matches[0]
        _restate_lower_bound(output, quantity, matches[0])
        output += reference[target.start : target.end]
    return [*output, *response[index:]]


def _has_same_form(
    quantity: Quantity, tokens: Sequence[Token], other: Quantity, other_tokens: Sequence[Token]
) -> bool:
    """Return whether two equal quantities start and end alike, as "1 dollar" and "1 US dollar" do.

    Temperatures must have the same length too, as "25 Celsius" lacks the word "degrees".
    """
    is_same_length = quantity.end - quantity.start == other.end - other.start
    if quantity.unit.dimension == "temperature" and not is_same_length:
        return False
    return all(
        stem_word(tokens[index].text) == stem_word(other_tokens[other_index].text)
        for index, other_index in ((quantity.start, other.start), (quantity.end - 1, other.end - 1))
    )


def _restate_lower_bound(output: list[Token], upper: Quantity, target: _Target) -> None:
    """Convert the "6" of "6 to 8 jin" at the end of `output`, if the reference has "3 to 4 kg"."""
    target_upper, reference = target
    if len(output) < 2 or target_upper.start < 2 or upper.unit == CLOCK_TIME:
        return
    lower, target_lower = output[-2], reference[target_upper.start - 2]
    if (
        output[-1].text in ("to", "and", "or")
        and lower.value_sets
        and target_lower.value_sets
        and replace(upper, value=float(lower.value)).equals(
            replace(target_upper, value=float(target_lower.value))
        )
    ):
        output[-2] = target_lower


def _restate_ratio(first: Token, second: Token, reference_words: set[str]) -> list[Token]:
    if is_percentage(first) and second.text == "of" and first.value > 1:
        return normalize_text(f"{format_number(first.value)} times")
    if (
        first.text in ("by", "up")
        and is_percentage(second)
        and second.value in _MULTIPLIER_BY_INCREASE
        and not reference_words.isdisjoint(_MULTIPLIER_WORDS)
    ):
        multiplier = normalize_text(_MULTIPLIER_BY_INCREASE[int(second.value)])
        return [first, *multiplier] if first.text == "up" else multiplier
    if second.text == "50 percent" and not reference_words.isdisjoint(_HALVING_WORDS):
        return [first, *normalize_text("half")]
    return [first, second]
