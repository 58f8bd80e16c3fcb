"""Split a reference into clause-sized meaning units, and choose the reference to align with."""

import itertools
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz

from interp_scorer.data.items import Item
from interp_scorer.text.lexicon import is_content_word
from interp_scorer.text.normalization import join_tokens, normalize_text
from interp_scorer.text.numbers import Token

MIN_UNIT_WORDS = 4  # a shorter clause is merged with a neighbor in its sentence
MAX_UNIT_WORDS = 16  # a longer one is split
MIN_PASSAGE_TOKENS = 54  # in the first reference; no item of the sentence exams is as long

# A long clause is split before one of these words, and by preference before one of the first set.
CONJUNCTIONS = frozenset(
    "and but or because so while whereas although though which who that if when unless".split()
)
PREPOSITIONS = frozenset("to in on at by for from with as after before through including".split())

# The content words of phrases that link or introduce claims, and make none.
_CONNECTIVE_WORDS = frozenset(
    tuple(phrase.split())
    for phrase in """same time|one hand|other hand|matter fact|last not least|first all|other words|
    meantime|contrary|result|addition|opinion|view|point view|far concerned|far know|all know|
    known all|well known|end day|put another way|sum up|tell truth|same token|same way|reason|
    more|more important|more importantly|most important all|whole|top""".replace("\n", "").split(
        "|"
    )
)
_ABBREVIATIONS = ("Mr", "Mrs", "Ms", "Dr", "Prof", "St", "No", "[A-Z]", "[ap]\\.m")
_SENTENCE_END = re.compile(
    "".join(rf"(?<!\b{abbreviation}\.)" for abbreviation in _ABBREVIATIONS)
    + r"(?:(?<=[.!?;])|(?<=[.!?][\"'”’)]))\s+|(?<=[。！？；])|(?<=[a-z]{2}[.!?])(?=[A-Z][a-z])"
)
_CLAUSE_END = re.compile(r"(?<=[,:])\s+(?!\d{4}\b)|(?<=[—，：])|(?<=\s[-–])\s+")


class MeaningUnit(NamedTuple):
    text: str
    tokens: list[Token]
    ends_sentence: bool


def split_clauses(text: str) -> list[list[str]]:
    """Return each sentence of `text` as its punctuation-delimited parts."""
    return [_CLAUSE_END.split(sentence) for sentence in _SENTENCE_END.split(text)]


@lru_cache(1024)
def split_meaning_units(reference: str) -> list[MeaningUnit]:
    """Return at least one unit. Each has at least one token."""
    units = []
    for clauses in split_clauses(reference):
        word_lists = [
            words
            for merged_words in _merge_short_clauses(_merge_connectives(clauses))
            for words in _split_long_clause(merged_words)
        ]
        for number, words in enumerate(word_lists, 1):
            if tokens := normalize_text(text := " ".join(words)):
                units.append(MeaningUnit(text, tokens, number == len(word_lists)))
    # A reference such as "oh" is only a filler, so it normalizes to no tokens.
    return units or [MeaningUnit(reference, [Token(reference.lower())], True)]


def is_passage(item: Item) -> bool:
    """Return whether `item` is marked by the standard for passages, and not that for sentences."""
    units = split_meaning_units(item.references[0])
    return sum(len(unit.tokens) for unit in units) >= MIN_PASSAGE_TOKENS


def find_original_text(references: Sequence[str], normalized_text: str) -> str:
    """Return the units of `references` that contain `normalized_text`, as they were written.

    The result is `normalized_text` itself if no reference contains it.
    """
    for reference in references:
        units = split_meaning_units(reference)
        texts = [f" {join_tokens(unit.tokens)}" for unit in units]
        start = f"{''.join(texts)} ".find(f" {normalized_text} ")
        if start >= 0:
            offsets = itertools.pairwise(itertools.accumulate(map(len, texts), initial=0))
            return " ".join(
                unit.text
                for unit, (unit_start, unit_end) in zip(units, offsets, strict=True)
                if start < unit_end and unit_start <= start + len(normalized_text)
            )
    return normalized_text


def select_reference(item: Item, tokens: Sequence[Token]) -> int:
    """Return the index of the reference whose wording is nearest to `tokens`, in any order."""
    if len(item.references) == 1:
        return 0
    response = join_tokens(tokens)
    references = [
        join_tokens(token for unit in split_meaning_units(reference) for token in unit.tokens)
        for reference in item.references
    ]
    scores = [
        (fuzz.token_sort_ratio(response, reference), fuzz.ratio(response, reference))
        for reference in references
    ]
    return scores.index(max(scores))


def _merge_connectives(clauses: Sequence[str]) -> list[list[str]]:
    """Return the words of each clause. A phrase such as "at the same time" joins the next one."""
    merged: list[list[str]] = []
    follows_connective = False
    for clause in clauses:
        if follows_connective:
            merged[-1] += clause.split()
        else:
            merged.append(clause.split())
        content_words = tuple(filter(is_content_word, re.findall(r"\w+", clause.lower())))
        follows_connective = content_words in _CONNECTIVE_WORDS
    return merged


def _merge_short_clauses(clauses: Sequence[list[str]]) -> list[list[str]]:
    """A short first clause joins the next one, and any other short clause the previous one."""
    merged: list[list[str]] = []
    for words in clauses:
        if merged and min(len(merged[-1]), len(words)) < MIN_UNIT_WORDS:
            merged[-1] = merged[-1] + words
        else:
            merged.append(words)
    return merged


def _split_long_clause(words: list[str]) -> Iterator[list[str]]:
    if len(words) <= MAX_UNIT_WORDS:
        yield words
        return

    def rank_boundary(index: int) -> tuple[bool, bool, bool, float]:
        word = words[index].lower()
        follows_comma = words[index - 1].endswith(",")
        return word in CONJUNCTIONS, follows_comma, word in PREPOSITIONS, -abs(index - middle)

    middle = len(words) / 2
    margin = max(MIN_UNIT_WORDS, len(words) // 5)
    boundary = max(range(margin, len(words) - margin + 1), key=rank_boundary)
    yield from itertools.chain(*map(_split_long_clause, (words[:boundary], words[boundary:])))
