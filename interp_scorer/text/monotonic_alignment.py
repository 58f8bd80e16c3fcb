"""Segment a passage in order, by lexical overlap, for a model that has no cross-encoder."""

import itertools
import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from interp_scorer.data.arrays import Float64Array
from interp_scorer.data.items import Item
from interp_scorer.text.lexicon import is_content_word, stem_word
from interp_scorer.text.normalization import join_tokens, normalize_text
from interp_scorer.text.numbers import Token
from interp_scorer.text.passages import (
    MAX_UNSPLIT_TOKENS,
    MIN_LAST_SEGMENT_TOKENS,
    MIN_SEGMENT_TOKENS,
    AlignedSegment,
    create_segments,
)

# What a token adds to an alignment's score if it, or a bigram with it, occurs in its segment.
CONTENT_WORD_SCORE = 1.0
FUNCTION_WORD_SCORE = 0.1
BIGRAM_SCORE = 0.5

_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+")


def segment_in_order(item: Item, response: Sequence[Token]) -> list[AlignedSegment]:
    """Give each segment of `item` one span of `response`. A short item is one segment."""
    segments = _split_item(item)
    if len(segments) == 1:
        return [(item, list(range(len(response))))]
    segment_tokens = [
        [token for reference in segment.references for token in normalize_text(reference)]
        for segment in segments
    ]
    offsets = itertools.accumulate(
        map(len, _align_with_segments(response, segment_tokens)), initial=0
    )
    return [
        (segment, list(range(start, end)))
        for segment, (start, end) in zip(segments, itertools.pairwise(offsets), strict=True)
    ]


@lru_cache(256)
def _split_item(item: Item) -> list[Item]:
    if len(normalize_text(item.references[0])) <= MAX_UNSPLIT_TOKENS:
        return [item]
    primary_segments = _segment_reference(item.references[0])
    aligned_references = [
        _align_with_segments(normalize_text(reference), primary_segments)
        for reference in item.references[1:]
    ]
    references_by_segment = [
        [join_tokens(tokens) for tokens in references if tokens]
        for references in zip(primary_segments, *aligned_references, strict=True)
    ]
    return create_segments(item, references_by_segment)


def _segment_reference(reference: str) -> list[list[Token]]:
    """Split `reference` between sentences, and within any sentence that is too long."""
    segments: list[list[Token]] = [[]]
    for sentence in _SENTENCE_END.split(reference):
        for chunk in itertools.batched(normalize_text(sentence), MAX_UNSPLIT_TOKENS, strict=False):
            if len(segments[-1]) >= MIN_SEGMENT_TOKENS:
                segments.append([])
            segments[-1] += chunk
    if len(segments[-1]) < MIN_LAST_SEGMENT_TOKENS:
        segments[-2:] = [segments[-2] + segments[-1]]
    return segments


def _align_with_segments(
    tokens: Sequence[Token], segments: Sequence[Sequence[Token]]
) -> list[list[Token]]:
    """Split `tokens` into one consecutive span per segment, maximizing their lexical overlap."""
    match_scores = _compute_match_scores(tokens, segments)
    prefix_sums = np.cumsum(np.pad(match_scores, ((0, 0), (1, 0))), axis=1)
    # Dynamic programming: best_scores[n] is the best total of the segments so far on n tokens.
    best_scores = prefix_sums[0]
    start_scores = []  # for each segment after the first, the score of each start index
    for prefix_sum in prefix_sums[1:]:
        start_scores.append(best_scores - prefix_sum)
        best_scores = np.maximum.accumulate(start_scores[-1]) + prefix_sum
    # Backtracking. The rounding keeps floating-point error from deciding a tie.
    boundaries = [len(tokens)]
    for scores in reversed(start_scores):
        boundaries.insert(0, int(np.argmax(scores[: boundaries[0] + 1].round(6))))
    return [list(tokens[start:end]) for start, end in itertools.pairwise([0, *boundaries])]


def _compute_match_scores(
    tokens: Sequence[Token], segments: Sequence[Sequence[Token]]
) -> Float64Array:
    """Return the score of assigning each token to each segment, with shape (segments, tokens)."""
    stems = [stem_word(token.text) for token in tokens]
    weights = [
        CONTENT_WORD_SCORE if is_content_word(token.text) else FUNCTION_WORD_SCORE
        for token in tokens
    ]
    scores = np.zeros((len(segments), len(tokens)))
    for row, segment in zip(scores, segments, strict=True):
        segment_stems = [stem_word(token.text) for token in segment]
        segment_bigrams = set(itertools.pairwise(segment_stems))
        row += np.where([stem in segment_stems for stem in stems], weights, 0.0)
        bigram_matches = [bigram in segment_bigrams for bigram in itertools.pairwise(stems)]
        bigram_scores = BIGRAM_SCORE * np.array(bigram_matches)
        row[1:] += bigram_scores
        row[:-1] += bigram_scores
    return scores
