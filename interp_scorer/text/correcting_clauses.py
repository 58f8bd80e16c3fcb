"""Parse a clause that may be a correction, with the editing phrases that introduce it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from interp_scorer.text.numbers import Token
from interp_scorer.text.repair_alignment import (
    is_punctuation,
)

MAX_CLAUSE_TOKENS = 24  # of a correcting clause


class Cue(Enum):
    """The evidence that a clause corrects earlier words."""

    NONE = auto()
    WEAK = auto()  # also common in fluent speech: "actually", "no"
    APOLOGY = auto()
    EXPLICIT = auto()  # "I mean"


_DENIALS = [
    f"{subject} is {complement}"
    for subject in ("that", "this")
    for complement in ("wrong", "not true", "not right", "not correct")
] + ["scratch that", "i take that back", "i take it back"]
_CUES_BY_PHRASE = {
    tuple(phrase.split()): cue
    for cue, phrases in {
        Cue.WEAK: "no|wait|actually|in fact|rather",
        Cue.APOLOGY: "sorry|i am sorry|excuse me|pardon|pardon me|my mistake|apologies|oops",
        Cue.EXPLICIT: "i mean|i meant|i meant to say|what i mean is|what i meant was|or rather|"
        "i should say|i should have said|correction|make that|let me correct that|"
        "let me correct myself|" + "|".join(_DENIALS),
    }.items()
    for phrase in phrases.split("|")
}
_MAX_PHRASE_TOKENS = max(map(len, _CUES_BY_PHRASE))
# These are usually ordinary words, unless punctuation or one of `_WORDS_AFTER_CUE` follows.
_AMBIGUOUS_PHRASES = {("no",), ("wait",), ("rather",), ("correction",), ("make", "that")}
_WORDS_AFTER_CUE = frozenset("it they he she that sorry i no wait not actually".split())


@dataclass(frozen=True)
class Clause:
    cue: Cue
    tokens: Sequence[Token]  # without the editing phrases
    start: int  # the index of `tokens[0]` in the response
    is_denial: bool = False  # an editing phrase is one such as "that is wrong"

    @property
    def end(self) -> int:
        return self.start + len(self.tokens)


def parse_clause(tokens: Sequence[Token], start: int) -> Clause:
    """Parse the editing phrases at `start`, if any, and the words up to the next punctuation."""
    cue, is_denial, limit = Cue.NONE, False, start + MAX_CLAUSE_TOKENS
    while True:
        if start >= limit:  # a loop of editing phrases, as in an ASR hallucination
            return Clause(Cue.NONE, (), start)
        words = tuple(token.text for token in tokens[start : start + _MAX_PHRASE_TOKENS])
        prefixes = (words[:length] for length in range(len(words), 0, -1))
        if not (phrase := next(filter(_CUES_BY_PHRASE.__contains__, prefixes), None)):
            break
        if cue is Cue.NONE and phrase[0] == "this" and phrase[-1] in ("wrong", "right"):
            break  # usually a moral judgment
        end = skip_punctuation(tokens, start + len(phrase))
        is_delimited = end > start + len(phrase) or end == len(tokens)
        if phrase in _AMBIGUOUS_PHRASES and not (
            is_delimited
            or tokens[end].text in _WORDS_AFTER_CUE
            or (tokens[end].is_number and phrase == ("make", "that"))
        ):
            break
        cue = max(cue, _CUES_BY_PHRASE[phrase], key=lambda each: each.value)
        is_denial |= " ".join(phrase) in _DENIALS
        start = end
    end = start
    while end < min(len(tokens), start + MAX_CLAUSE_TOKENS) and not is_punctuation(tokens[end]):
        end += 1
    return Clause(cue, tokens[start:end], start, is_denial)


def skip_punctuation(tokens: Sequence[Token], index: int) -> int:
    while index < len(tokens) and is_punctuation(tokens[index]):
        index += 1
    return index
