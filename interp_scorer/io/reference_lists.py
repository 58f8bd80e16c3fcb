"""Splitting a reference cell that is a numbered list, of alternative translations or of steps."""

import re
from itertools import pairwise
from statistics import fmean

from interp_scorer.data.items import HAN_PATTERN
from interp_scorer.messages import Message

# Of the practice exams' references, 99% share over 0.16 of their words with another reference of
# their item, and 99% have over 0.42 words for each Han character of the source.
MIN_ALTERNATIVE_OVERLAP = 0.15
MIN_WORDS_PER_HAN = 0.45
MIN_SHORT_ALTERNATIVE_OVERLAP = 0.5
STEM_LENGTH = 4

_LIST_NUMBER = re.compile(r"^\s*(?:[(（]?\d\d?[.．)）、](?!\d)|[①-⑳])\s*", re.MULTILINE)
# The spaces between the elements of a numbered list that is typed on one line.
_INLINE_LIST_GAP = re.compile(
    r"(?:(?<=[.!?;。；]) +(?=\d\d?[.．、] ?[A-Za-z])| +(?=(?:[(（]?\d\d?[)）]|[②-⑳]) ?[A-Za-z]))"
)
_SOURCE_STEP = re.compile(
    r"(?:^|(?<=[\s，。；：！？,;:]))(?:第[一二三四五六七八九十\d]+|其?[一二三四五六七八九十][是、，]|首先|其次"
    r"|然后|接着|最后|先|再|[(（]?\d\d?[.．)）、](?!\d)|[(（][一二三四五六七八九十][)）])|[①-⑳]"
)
_SOURCE_CLAUSE = re.compile(r"[^，。；！？,;!?\n]*[\u3400-\u9fff][^，。；！？,;!?\n]*")
_ENGLISH_CLAUSE_BOUNDARY = re.compile(r"[.,;!?] +(?:and |then )*\w| (?:and|then|before|after) ")


def split_references(cell: str, source: str) -> list[str]:
    """Return the references in `cell`, which translate `source`.

    A numbered list is one reference if `source` lists as many steps, and otherwise has a reference
    in each element. Raises `ValueError` if the elements seem to be parts of one translation.
    """
    if not _LIST_NUMBER.match(cell):
        return [cell] if cell else []
    texts = _LIST_NUMBER.split(_INLINE_LIST_GAP.sub("\n", cell))
    elements = list(filter(None, map(str.strip, texts)))
    if len(elements) < 2 or len(_SOURCE_CLAUSE.findall(source)) < 2:
        return elements
    are_partial = _are_partial_translations(elements, source)
    if len(_SOURCE_STEP.findall(source)) == len(elements) and (
        are_partial or not any(map(_ENGLISH_CLAUSE_BOUNDARY.search, elements))
    ):
        return [" ".join(text if text[-1] in ".!?;," else f"{text}." for text in elements)]
    if are_partial:
        raise ValueError(
            Message(
                t"the numbered list may be alternative references, or the parts of one. Put each "
                t"alternative in its own row, or else remove the numbers"
            )
        )
    return elements


def _are_partial_translations(elements: list[str], source: str) -> bool:
    """Return whether `elements` are too dissimilar or too short to each translate `source`."""
    overlap = fmean(
        len(first & second) / max(min(len(first), len(second)), 1)
        for first, second in pairwise(map(_extract_stems, elements))
    )
    word_count = fmean(len(text.split()) for text in elements)
    is_short = word_count < MIN_WORDS_PER_HAN * len(HAN_PATTERN.findall(source))
    return overlap < (MIN_SHORT_ALTERNATIVE_OVERLAP if is_short else MIN_ALTERNATIVE_OVERLAP)


def _extract_stems(text: str) -> set[str]:
    words = re.findall(r"[a-z]{3,}|\d+", text.lower())
    return {word[:STEM_LENGTH] for word in words} - {"the", "and"}
