"""Keep an editing phrase that the item itself has, as in the reply "No, on Tuesday"."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from interp_scorer.text.lexicon import is_content_word, stem_base_form
from interp_scorer.text.numbers import Token
from interp_scorer.text.repair_alignment import is_punctuation

CONTEXT_TOKENS = 8  # on each side of an editing word

_EDITING_WORDS = frozenset("no sorry wait mean meant rather excuse pardon correction".split())


class EditingWord(NamedTuple):
    """A word of an editing phrase, with the stems of the content words on each side of it."""

    text: str
    left_stems: frozenset[str]
    right_stems: frozenset[str]


def find_literal_words(reference: Sequence[Token]) -> Iterator[EditingWord]:
    """Yield each editing word of `reference`, which includes punctuation, that ends a phrase."""
    for index, token in enumerate(reference):
        end = index + 1 + (token.text == "excuse")
        if token.text in _EDITING_WORDS and any(map(is_punctuation, reference[end : end + 1])):
            yield _create_editing_word(reference, index)


def escape_literal_words(
    response: Sequence[Token], literal_words: Sequence[EditingWord]
) -> list[Token]:
    """Upper-case the best match of each of `literal_words`, so that no correction rule matches it.

    A match has a content word in common on each side. Other occurrences can still be corrections.
    """
    output = list(response)
    for literal in literal_words:
        overlaps = {}
        for index, token in enumerate(response):
            if token.text == literal.text:
                word = _create_editing_word(response, index)
                left = word.left_stems & literal.left_stems
                right = word.right_stems & literal.right_stems
                if left and right:
                    overlaps[index] = len(left) + len(right)
        if overlaps:
            index = max(overlaps, key=overlaps.__getitem__)
            output[index] = replace(response[index], text=literal.text.upper())
    return output


def unescape_literal_words(tokens: Sequence[Token]) -> list[Token]:
    return [
        replace(token, text=token.text.lower()) if token.text.isupper() else token
        for token in tokens
    ]


def _create_editing_word(tokens: Sequence[Token], index: int) -> EditingWord:
    left = tokens[max(index - CONTEXT_TOKENS, 0) : index]
    right = tokens[index + 1 : index + 1 + CONTEXT_TOKENS]
    return EditingWord(tokens[index].text, _collect_stems(left), _collect_stems(right))


def _collect_stems(tokens: Sequence[Token]) -> frozenset[str]:
    return frozenset(
        stem_base_form(token.text)
        for token in tokens
        if is_content_word(token.text) and not is_punctuation(token)
    )
