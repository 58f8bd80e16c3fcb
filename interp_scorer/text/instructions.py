"""Detect English speech that is not part of the response, such as the exam's instructions."""

import re
from typing import NamedTuple

from interp_scorer.data.items import Item
from interp_scorer.text.normalization import (
    build_item_vocabulary,
    collect_content_stems,
    normalize_text,
)

# These count distinct stems of content words. A stem is related if the item has it.
MIN_RELATED_STEMS_PER_SENTENCE = 2  # to keep a sentence that contains an instruction
MIN_RELATED_STEMS_PER_RESPONSE = 3  # for a response to be on topic
MIN_UNRELATED_STEMS_PER_SENTENCE = 3  # for a sentence with no related stem to be off topic

_SENTENCE_END = re.compile(r"(?<=[.!?:])\s+")
_INSTRUCTION = re.compile(
    r"""\b(?:
    (?:after|at|hear) \s (?:the|a) \s (?:beep|tone|signal)
    | (?:interpret|translate) \s (?:the|this|it|what|each)\b
    | (?:begin|start|stop) \s (?:your \s)? (?:speaking|interpreting|interpretation|answer|recording)
    | please \s (?:begin|start|stop|listen|interpret|translate) | you \s may \s (?:begin|start)
    | you \s will \s (?:now \s)? hear | time(?:'s|\sis) \s up | seconds \s to \s (?:answer|prepare)
    | end \s of \s (?:the \s|this \s)? (?:test|exam|question|item|part|section)
    | ^(?:question|sentence|item|number) \s (?:number \s)? \w+ [.:]$
    )""",
    re.VERBOSE | re.IGNORECASE,
)


class _StemCounts(NamedTuple):
    related: int
    unrelated: int


def remove_instructions(item: Item, transcript: str) -> tuple[str, bool]:
    """Return `transcript` without sentences of exam instructions, and whether it had any.

    A sentence that also contains part of the answer is kept. Nothing is removed if a reference of
    `item` itself resembles an instruction.
    """
    if any(map(_INSTRUCTION.search, item.references)):
        return transcript, False
    sentences = _SENTENCE_END.split(transcript)
    instructions = {sentence for sentence in sentences if _INSTRUCTION.search(sentence)}
    answer_sentences = [
        sentence
        for sentence in sentences
        if sentence not in instructions
        or _count_stems(item, sentence).related >= MIN_RELATED_STEMS_PER_SENTENCE
    ]
    return " ".join(answer_sentences), bool(instructions)


def has_unrelated_sentence(item: Item, transcript: str) -> bool:
    """Return whether an on-topic `transcript` starts or ends with an off-topic sentence."""
    stem_counts = [_count_stems(item, sentence) for sentence in _SENTENCE_END.split(transcript)]
    is_on_topic = sum(counts.related for counts in stem_counts) >= MIN_RELATED_STEMS_PER_RESPONSE
    return is_on_topic and any(
        counts.related == 0 and counts.unrelated >= MIN_UNRELATED_STEMS_PER_SENTENCE
        for counts in (stem_counts[0], stem_counts[-1])
    )


def _count_stems(item: Item, sentence: str) -> _StemCounts:
    stems = collect_content_stems(normalize_text(sentence))
    item_stems = build_item_vocabulary(item).stems
    return _StemCounts(related=len(stems & item_stems), unrelated=len(stems - item_stems))
