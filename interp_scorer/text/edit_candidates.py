"""Propose local edits that would bring a transcript closer to an item's wording.

A proposal says nothing about what was spoken: `asr.rescoring` tests each against the audio.
"""

import itertools
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from interp_scorer.data.arrays import BoolArray, IntArray
from interp_scorer.data.items import Item
from interp_scorer.text.edit_types import (
    get_content_stems,
    has_common_word,
    is_contrastive,
    iter_confusable_words,
    may_repair_grammar,
)
from interp_scorer.text.normalization import join_tokens, normalize_text
from interp_scorer.text.phonetics import compute_similarities

MAX_SPAN_WORDS = 4  # on either side of an edit
MAX_ITEM_WORDS = 2500  # of the key points, then the references; this bounds the time and memory
MAX_ANCHOR_WORDS = 2  # matching words next to an edit that are counted, on each side
# By the number of sides on which the edit has an anchor: the least mean of the two similarities.
MIN_SIMILARITIES = np.array([0.55, 0.35, 0.0])
SIMILARITY_STEP = 0.05  # added to that minimum for each word beyond the first

_WORD = re.compile(r"\d+(?:[,.:]\d+)*(?:st|nd|rd|th|s)?|[A-Za-zÀ-ÖØ-öø-ɏ]+(?:['’-][A-Za-z]+)*")
_SENTENCE_BOUNDARY, _WORDING_BOUNDARY = "^", "|"  # they pad a text, and are never edited


class Word(NamedTuple):
    text: str
    start: int  # character offsets into the first-pass transcript
    end: int
    is_editable: bool = True
    follows_break: bool = False  # such as a full stop or Chinese text, which no span may contain


class EditCandidate(NamedTuple):
    start: int
    end: int
    replacement: str  # in the item's letter case
    gained_stems: frozenset[str]
    is_contrastive: bool  # it changes a number, a negation or a word such as a month
    features: dict[str, float]  # the acceptor's inputs that do not depend on the audio


class _Spans(NamedTuple):
    """All runs of up to `MAX_SPAN_WORDS` editable words of a padded text."""

    words: list[str]
    keys: list[str]  # each word in lower case
    starts: IntArray
    ends: IntArray
    spellings: list[str]


def split_words(text: str) -> list[Word]:
    separators = _WORD.split(text)
    return [
        Word(match[0], *match.span(), follows_break=bool(separator.strip(" ,")))
        for separator, match in zip(separators, _WORD.finditer(text), strict=False)
    ]


def propose_edits(words: Sequence[Word], item: Item) -> Iterator[EditCandidate]:
    """Yield replacements of spans of `words` by phrases of `item` that may have been spoken.

    A phrase qualifies by sounding similar, or by having the same neighbours (anchors) in `item`.
    """
    padded = _pad_words(words, _SENTENCE_BOUNDARY)
    spans = _index_spans(padded)
    phrases = _index_item_phrases(item)
    if not spans.spellings or not phrases.spellings:
        return
    letters, consonants = compute_similarities(spans.spellings, phrases.spellings)
    key_ids = np.unique([*spans.keys, *phrases.keys], return_inverse=True)[1]
    is_match = key_ids[: len(padded), None] == key_ids[len(padded) :]
    left = _count_anchors(is_match, spans.starts - 1, phrases.starts - 1, step=-1)
    right = _count_anchors(is_match, spans.ends, phrases.ends, step=1)
    lengths = np.maximum((spans.ends - spans.starts)[:, None], phrases.ends - phrases.starts)
    min_similarities = MIN_SIMILARITIES[left.clip(max=1) + right.clip(max=1)]
    is_plausible = (letters + consonants) / 2 >= min_similarities + SIMILARITY_STEP * (lengths - 1)
    is_insertion = _find_insertions(is_match, spans, phrases)
    is_substitution = _find_substitutions(is_match, spans, phrases)
    rows, columns = np.nonzero(is_plausible & (is_insertion | is_substitution))

    is_aligned = _find_aligned_words(is_match, spans.keys)
    item_stems = get_content_stems(" ".join(phrases.keys))
    transcript_stems = get_content_stems(" ".join(word.text for word in words))
    proposed = set()
    # A phrase may occur several times in the item, and only its best-anchored occurrence counts.
    for index in np.argsort(-(left + right)[rows, columns], kind="stable"):
        row, column = pair = rows[index], columns[index]
        span = padded[spans.starts[row] : spans.ends[row]]
        original = " ".join(word.text for word in span)
        replacement = " ".join(phrases.words[phrases.starts[column] : phrases.ends[column]])
        if (row, replacement.lower()) in proposed or may_repair_grammar(original, replacement):
            continue
        proposed.add((row, replacement.lower()))
        if is_substitution[pair] and has_common_word(original, replacement):
            continue  # the common word would make the rest of the edit look more similar
        old_stems, new_stems = get_content_stems(original), get_content_stems(replacement)
        context = padded[spans.starts[row] - MAX_ANCHOR_WORDS : spans.ends[row] + MAX_ANCHOR_WORDS]
        if new_stems and new_stems <= get_content_stems(" ".join(word.text for word in context)):
            continue  # it would only duplicate a neighbouring word
        if not new_stems and not (left[pair] and right[pair]):
            continue  # function words are too short to be recognized by sound alone
        features = {
            "letter_similarity": float(letters[pair]),
            "consonant_similarity": float(consonants[pair]),
            "anchor_count": float(left[pair] + right[pair]),
            "replacement_length": float(replacement.count(" ") + 1),
            "removes_aligned_word": float(
                is_substitution[pair] and is_aligned[spans.starts[row] : spans.ends[row]].any()
            ),
            "removes_item_word": float(bool((old_stems - new_stems) & item_stems)),
            "repeats_word": float(bool(new_stems) and new_stems - old_stems <= transcript_stems),
            "only_inserts": float(is_insertion[pair]),
            "adds_function_words": float(not new_stems),
            "replaces_function_words": float(not old_stems),
        }
        is_contrastive_edit = is_contrastive(original, replacement)
        yield EditCandidate(
            span[0].start,
            span[-1].end,
            replacement,
            new_stems - old_stems,
            is_contrastive_edit,
            features,
        )


def propose_confusions(words: Sequence[Word]) -> Iterator[EditCandidate]:
    """Yield near-homophones with another meaning, such as 50 for 15, whatever the item says."""
    for word in words:
        for replacement in iter_confusable_words(word.text) if word.is_editable else ():
            yield EditCandidate(word.start, word.end, replacement, frozenset(), True, {})


@lru_cache(256)
def _index_item_phrases(item: Item) -> _Spans:
    wordings = [wording for key_point in item.key_points for wording in key_point.wordings]
    words = []
    for texts, boundary in ((wordings, _WORDING_BOUNDARY), (item.references, _SENTENCE_BOUNDARY)):
        for text in dict.fromkeys(itertools.chain(*map(_respell_text, texts))):
            words += _pad_words(split_words(text), boundary)
    return _index_spans(_pad_words(words[:MAX_ITEM_WORDS], _WORDING_BOUNDARY))


def _pad_words(words: Sequence[Word], boundary: str) -> list[Word]:
    padding = [Word(boundary, 0, 0, is_editable=False)] * MAX_ANCHOR_WORDS
    return [*padding, *words, *padding]


def _respell_text(text: str) -> Iterator[str]:
    """Yield `text` as Whisper may write it: not in capitals, and with numbers as digits."""
    yield re.sub(r"\bi\b", "I", text.lower()) if text.isupper() and " " in text else text
    tokens = normalize_text(text)
    if any(token.is_number and token.text not in text.lower() for token in tokens):
        yield join_tokens(tokens)


def _index_spans(words: Sequence[Word]) -> _Spans:
    keys = [word.text.lower().replace("’", "'") for word in words]
    bounds = [
        (start, end)
        for start in range(len(words))
        for end in range(start + 1, min(start + MAX_SPAN_WORDS, len(words)) + 1)
        if all(word.is_editable for word in words[start:end])
        and not any(word.follows_break for word in words[start + 1 : end])
    ]
    starts, ends = np.array(bounds, np.intp).reshape(-1, 2).T
    spellings = [re.sub(r"\W", "", "".join(keys[start:end])) for start, end in bounds]
    return _Spans([word.text for word in words], keys, starts, ends, spellings)


def _count_anchors(is_match: BoolArray, rows: IntArray, columns: IntArray, step: int) -> IntArray:
    """Count consecutive matching words, from each of `rows` and `columns` in direction `step`."""
    matches = [
        is_match[np.ix_(rows + step * distance, columns + step * distance)]
        for distance in range(MAX_ANCHOR_WORDS)
    ]
    return np.logical_and.accumulate(matches).sum(axis=0, dtype=np.int8)


def _find_aligned_words(is_match: BoolArray, keys: Sequence[str]) -> BoolArray:
    """Mask the content words that are in the item with the same neighbour on at least one side."""
    is_bigram_match = (is_match[:-1, :-1] & is_match[1:, 1:]).any(axis=1)
    has_neighbor = np.pad(is_bigram_match, (1, 0)) | np.pad(is_bigram_match, (0, 1))
    return has_neighbor & [bool(get_content_stems(key)) for key in keys]


def _find_substitutions(is_match: BoolArray, spans: _Spans, phrases: _Spans) -> BoolArray:
    """Mask the pairs that have no word in common."""
    counts = np.pad(is_match, ((1, 0), (1, 0))).cumsum(0, np.int32).cumsum(1, np.int32)
    by_span = counts[spans.ends] - counts[spans.starts]
    return by_span[:, phrases.ends] == by_span[:, phrases.starts]


def _find_insertions(is_match: BoolArray, spans: _Spans, phrases: _Spans) -> BoolArray:
    """Mask the pairs of a single word and a phrase that has one more word before or after it."""
    first_words = is_match[spans.starts]
    return (
        (spans.ends - spans.starts == 1)[:, None]
        & (phrases.ends - phrases.starts == 2)
        & (first_words[:, phrases.starts] | first_words[:, phrases.ends - 1])
    )
