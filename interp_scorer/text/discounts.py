"""Rewrite a discount in the form that a reference has: as the part taken off, or the part paid."""

from collections.abc import Sequence

from interp_scorer.text.lexicon import is_content_word, stem_base_form
from interp_scorer.text.numbers import Token, create_percentage_token
from interp_scorer.text.quantities import (
    DISCOUNT,
    REDUCTION_STEMS,
    find_quantity_errors,
    parse_quantities,
)

# The verb and modifiers before a discount depend on its form: "pay only 85%", "get a 15% discount".
_VERB_STEMS = REDUCTION_STEMS | frozenset(
    map(stem_base_form, "pay cost get receive enjoy is are was were".split())
)
_MODIFIERS = frozenset("at to for a an only just".split())
_PREPOSITIONS = ("for", "on")


def restate_discounts(
    response: Sequence[Token], references: Sequence[Sequence[Token]]
) -> list[Token]:
    """Rewrite "pay 85% of the price for" as "get 15% off", if `references` have only the latter.

    "15% of the price" then becomes "85% off", so that the wrong figure is in the same form too.
    """
    targets = [
        (quantity, tokens)
        for tokens in references
        for quantity in parse_quantities(tokens)
        if quantity.unit == DISCOUNT
    ]
    output = list(response)
    if not targets:
        return output
    error_mask = find_quantity_errors(response, references)
    end = len(response)
    for quantity in reversed(parse_quantities(response)):
        if quantity.unit != DISCOUNT or quantity.end > end:
            continue
        number = response[quantity.number_index]
        matches = [(target, tokens) for target, tokens in targets if quantity.equals(target)]
        is_share = quantity.value > 0 and quantity.value != float(number.value)
        if matches and all(
            tokens[each.number_index].value != number.value for each, tokens in matches
        ):
            target, reference = matches[0]
            end, replacement = _match_governing_words(
                output, quantity.start, reference, target.start
            )
            replacement += reference[target.start : target.end]
            next_words = [token.text for token in reference[target.end : target.end + 1]]
            has_object = any(map(is_content_word, next_words)) and replacement[-1].text == "off"
            following = output[quantity.end : quantity.end + 1]
            drops_preposition = has_object and any(each.text in _PREPOSITIONS for each in following)
            output[end : quantity.end + drops_preposition] = replacement
        elif is_share and error_mask[quantity.number_index]:
            end, discount = quantity.start, create_percentage_token(100 - 100 * number.value)
            output[end : quantity.end] = [discount, Token("off")]
    return output


def _match_governing_words(
    response: Sequence[Token], start: int, reference: Sequence[Token], target_start: int
) -> tuple[int, list[Token]]:
    """Return where the words that govern the discount at `start` begin, and their replacement.

    The verb is replaced only if both texts have one.
    """
    index, has_verb = _skip_modifiers(response, start)
    target_index, target_has_verb = _skip_modifiers(reference, target_start)
    verb_count = int(has_verb and target_has_verb)
    return index - verb_count, list(reference[target_index - verb_count : target_start])


def _skip_modifiers(tokens: Sequence[Token], index: int) -> tuple[int, bool]:
    """Return the start of the modifiers before `index`, and whether a verb precedes them."""
    while index > 0 and tokens[index - 1].text in _MODIFIERS:
        index -= 1
    return index, index > 0 and stem_base_form(tokens[index - 1].text) in _VERB_STEMS
