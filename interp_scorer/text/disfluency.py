"""Remove speech disfluencies: repetitions, word fragments, discourse markers and self-repairs.

A self-repair consists of a reparandum (the words that are retracted), an optional editing phrase
and the repair: "on Monday, I mean, Friday". Deleting a real word costs a candidate more than
keeping a disfluency, so a word of the item is removed only if it is repeated or clearly replaced.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from interp_scorer.text.contrasts import are_contrasting
from interp_scorer.text.lexicon import (
    ALTERNATIVE_WORDS,
    FUNCTION_WORDS,
    MONTHS,
    NEGATIONS,
    WEEKDAYS,
    is_content_word,
    stem_base_form,
    stem_word,
)
from interp_scorer.text.numbers import Token, are_comparable_numbers, create_percentage_token

BOUNDARY = ","  # the token text for a filler, or for any punctuation that ends a phrase
MAX_REPARANDUM_TOKENS = 4  # before an editing phrase
MAX_EDITING_TOKENS = 24  # in a sequence of editing phrases
MAX_REPETITION_TOKENS = 400  # in a text that is repeated verbatim
MAX_RETRACING_TOKENS = 8  # in a phrase that is repeated with one word changed
REPAIR_WINDOW_TOKENS = 3  # after an editing phrase, searched for a content word of the item

_EDITING_PHRASES = (["i", "mean"], ["or", "rather"], ["excuse", "me"], ["sorry"], ["no"], ["wait"])
_DISCOURSE_MARKERS = (
    ["you", "know"],
    ["well", BOUNDARY],
    ["like", BOUNDARY],
    ["let", "me", "see"],
    ["let", "me", "think"],
    ["how", "to", "say", BOUNDARY],
)
# After these, as in "we are sorry", an editing phrase is a real apology or request.
WORDS_BEFORE_APOLOGY = frozenset(
    """am is are was were be very so really truly deeply terribly extremely feel please say says
    said saying""".split()
)


@dataclass(frozen=True)
class ItemVocabulary:
    """The stems, and the bigrams of stems, in an item's references and key points."""

    stems: frozenset[str] = frozenset()
    bigrams: frozenset[tuple[str, str]] = frozenset()
    negated_stems: frozenset[str] = frozenset()  # of content words shortly after a negation

    def has_token(self, token: Token) -> bool:
        return stem_word(token.text) in self.stems

    def has_negated_token(self, token: Token) -> bool:
        return stem_base_form(token.text) in self.negated_stems

    def has_bigram(self, first: Token, second: Token) -> bool:
        return (stem_word(first.text), stem_word(second.text)) in self.bigrams


def remove_disfluencies(tokens: Sequence[Token], vocabulary: ItemVocabulary) -> list[Token]:
    """Return `tokens` without disfluencies and without `BOUNDARY` tokens."""
    output: list[Token] = []
    texts = [token.text for token in tokens]
    index = 0
    while index < len(tokens):
        if discourse_length := _match_discourse_marker(tokens, index, vocabulary):
            index += discourse_length
            continue
        phrase_end = _find_editing_phrase_end(texts, index)
        if phrase_end > index and (
            next_index := _apply_repair(output, tokens, index, phrase_end, vocabulary)
        ):
            index = next_index
            continue
        if texts[index] != BOUNDARY:
            _append_token(output, tokens[index], vocabulary)
        index += 1
    return output


def _match_discourse_marker(tokens: Sequence[Token], start: int, vocabulary: ItemVocabulary) -> int:
    """Return the length of a phrase such as "you know" at `start`, or 0 if there is none.

    The phrase must follow a boundary, and its last word must not be in `vocabulary`.
    """
    if start > 0 and tokens[start - 1].text != BOUNDARY:
        return 0
    for phrase in _DISCOURSE_MARKERS:
        window = tokens[start : start + len(phrase)]
        if [token.text for token in window] == phrase:
            last_word = window[-2] if phrase[-1] == BOUNDARY else window[-1]
            return 0 if vocabulary.has_token(last_word) else len(phrase)
    return 0


def _append_token(output: list[Token], token: Token, vocabulary: ItemVocabulary) -> None:
    """Append `token`, and remove any fragment, repetition or retracing that it completes."""
    if (
        output
        and _is_fragment(output[-1], token)
        and vocabulary.has_token(token)
        and not vocabulary.has_token(output[-1])
    ):
        output.pop()
    output.append(token)
    for length in range(1, min(len(output) // 2, MAX_REPETITION_TOKENS) + 1):
        # Comparing one token first avoids copying two slices for every length.
        if (
            output[-1 - length].text == token.text
            and output[-length:] == output[-2 * length : -length]
        ):
            if not vocabulary.has_bigram(token, output[-length]):  # the item may have "win-win"
                del output[-length:]
            return
    for length in range(2, min(len(output) // 2, MAX_RETRACING_TOKENS) + 1):
        if _is_retracing(output[-2 * length : -length], output[-length:], vocabulary):
            del output[-2 * length : -length]
            return


def _is_fragment(fragment: Token, word: Token) -> bool:
    """Return whether `fragment` is a false start of `word`, as in "sub subsidy"."""
    return (
        2 < len(fragment.text) < len(word.text)
        and word.text.startswith(fragment.text)
        and not fragment.is_number
        and fragment.text not in FUNCTION_WORDS | NEGATIONS
    )


def _is_retracing(reparandum: list[Token], repair: list[Token], vocabulary: ItemVocabulary) -> bool:
    """Return whether `repair` repeats `reparandum` with one word corrected.

    An example is "by the end of july, by the end of june". A list or a hedge is not a retracing.
    """
    changes = [
        (old, new) for old, new in zip(reparandum, repair, strict=True) if old.text != new.text
    ]
    return (
        len(changes) == 1
        and _is_correction(*changes[0], vocabulary)
        and not any(token.text in ("and", "to") for token in (reparandum[0], reparandum[-1]))
        and ALTERNATIVE_WORDS.isdisjoint(token.text for token in reparandum)
    )


def _is_correction(reparandum: Token, repair: Token, vocabulary: ItemVocabulary) -> bool:
    """Return whether the two tokens are mutually exclusive, and the item has only `repair`."""
    are_exclusive = (reparandum.is_number and _have_same_category(reparandum, repair)) or (
        are_contrasting(stem_word(reparandum.text), stem_word(repair.text))
    )
    return are_exclusive and vocabulary.has_token(repair) and not vocabulary.has_token(reparandum)


def _find_editing_phrase_end(texts: list[str], start: int) -> int:
    """Return the index after a sequence such as "no, sorry, I mean", or `start` if none begins."""
    end = start
    while end < start + MAX_EDITING_TOKENS and (phrase_length := _match_editing_phrase(texts, end)):
        end += phrase_length
        while end < len(texts) and texts[end] == BOUNDARY:
            end += 1
    return end


def _match_editing_phrase(texts: list[str], start: int) -> int:
    """Return the length of the editing phrase at `start`, or 0 if there is none."""
    for phrase in _EDITING_PHRASES:
        if texts[start : start + len(phrase)] == phrase:
            return len(phrase)
    return 0


def _apply_repair(
    output: list[Token], tokens: Sequence[Token], start: int, end: int, vocabulary: ItemVocabulary
) -> int | None:
    """Remove from `output` the reparandum of the editing phrase `tokens[start:end]`.

    Return the index at which to resume, or None if the phrase is fluent speech, as in "no time".
    """
    if not output or end == len(tokens) or vocabulary.has_bigram(output[-1], tokens[start]):
        return None
    editing_words = {token.text for token in tokens[start:end]} - {BOUNDARY}
    previous, repair = output[-1], tokens[end]
    is_delimited = tokens[start - 1].text == BOUNDARY == tokens[end - 1].text
    if editing_words == {"wait"} and not is_delimited:
        return None
    if previous.text in WORDS_BEFORE_APOLOGY and "no" not in editing_words and not repair.is_number:
        return None
    # "No" alone is usually a determiner.
    is_certain = editing_words != {"no"} or (is_delimited and is_content_word(previous.text))

    for distance, token in enumerate(reversed(output[-MAX_REPARANDUM_TOKENS:]), 1):
        is_repeated = token.text == repair.text
        if is_repeated and is_certain and _get_category(token):  # "five months, I mean five years"
            del output[-distance:]
            return end
        is_reinflected = (
            is_certain and distance == 1 and stem_word(token.text) == stem_word(repair.text)
        )
        if (
            _have_same_category(token, repair)
            or is_reinflected
            or _is_correction(token, repair, vocabulary)
        ):
            # In "30 percent, sorry, 13", the repair is a percentage too.
            inherits_percent = token.text.endswith("percent") and repair.text[-1].isdigit()
            output[-distance] = (
                create_percentage_token(repair.value) if inherits_percent else repair
            )
            return end + 1
        if is_repeated and (is_certain or (token.text in FUNCTION_WORDS and token.text != "to")):
            del output[-distance:]
            return end

    # No token corresponds to the repair, so at most the last one is the reparandum.
    if not is_certain or editing_words == {"wait"}:
        return None
    if editing_words == {"sorry"} and vocabulary.has_token(tokens[start]):
        return None
    if not vocabulary.has_token(previous) and any(
        is_content_word(token.text) and vocabulary.has_token(token)
        for token in tokens[end : end + REPAIR_WINDOW_TOKENS]
    ):
        output.pop()
    return end


def _have_same_category(reparandum: Token, repair: Token) -> bool:
    if reparandum.is_number and repair.is_number:
        return are_comparable_numbers(reparandum, repair)
    category = _get_category(reparandum)
    return category is not None and category == _get_category(repair)


def _get_category(token: Token) -> str | None:
    """Return the semantic category that a reparandum and its repair would have in common."""
    if token.is_number:
        return "number"
    if token.text in WEEKDAYS:
        return "weekday"
    return "month" if token.text in MONTHS else None
