"""Split a passage and its response into segments of the length that the networks trained on."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from interp_scorer.data.items import Item, KeyPoint
from interp_scorer.data.meaning import MeaningAlignment
from interp_scorer.text.key_points import ensure_key_points
from interp_scorer.text.meaning_units import split_meaning_units
from interp_scorer.text.normalization import collect_content_stems, normalize_text

MAX_UNSPLIT_TOKENS = 70  # in a reference, and in one sentence of it
MIN_SEGMENT_TOKENS = 30  # a segment ends with the first sentence that brings it to this length
MIN_LAST_SEGMENT_TOKENS = 10  # a shorter last segment is merged with the previous one

# A part of an item, and the indices of the response's tokens that render it, if any.
type AlignedSegment = tuple[Item, list[int]]


def segment_by_alignment(
    item: Item, alignment: MeaningAlignment, token_count: int
) -> list[AlignedSegment]:
    """Give each segment the tokens that render its units, wherever they are in the response.

    A token that renders no unit goes with the token before it. A short item is one segment.
    """
    segments, segment_indices = _split_at_units(item, alignment.reference_index)
    indices_by_token = {
        token_index: segment_index
        for unit, segment_index in zip(alignment.units, segment_indices, strict=True)
        for token_index in unit.token_indices
    }
    segment_index = indices_by_token.get(min(indices_by_token, default=0), 0)
    aligned_segments: list[AlignedSegment] = [(segment, []) for segment in segments]
    for token_index in range(token_count):
        segment_index = indices_by_token.get(token_index, segment_index)
        aligned_segments[segment_index][1].append(token_index)
    return aligned_segments


def create_segments(item: Item, references_by_segment: list[list[str]]) -> list[Item]:
    """Return an item for each segment, with its part of the source and of the key points."""
    key_points_by_segment = _assign_key_points(
        ensure_key_points(item).key_points,
        [
            collect_content_stems(normalize_text(". ".join(texts)))
            for texts in references_by_segment
        ],
    )
    # The source is split in proportion to the lengths of the segments' first references.
    token_counts = [len(normalize_text(references[0])) for references in references_by_segment]
    token_offsets = np.cumsum([0, *token_counts])
    source_offsets = token_offsets * len(item.source) // token_offsets[-1]
    return [
        replace(
            item,
            source=item.source[start:end] or item.source,
            references=tuple(references),
            key_points=tuple(key_points),
        )
        for (start, end), references, key_points in zip(
            itertools.pairwise(source_offsets),
            references_by_segment,
            key_points_by_segment,
            strict=True,
        )
    ]


@lru_cache(256)
def _split_at_units(item: Item, reference_index: int) -> tuple[list[Item], list[int]]:
    """Return the segments of one reference, and the segment index of each of its units."""
    units = split_meaning_units(item.references[reference_index])
    remaining_count = sum(len(unit.tokens) for unit in units)
    if remaining_count <= MAX_UNSPLIT_TOKENS:
        return [item], [0] * len(units)
    segments: list[list[str]] = [[]]
    segment_indices, token_count = [], 0
    for unit in units:
        segments[-1].append(unit.text)
        token_count += len(unit.tokens)
        segment_indices.append(len(segments) - 1)
        remaining_count -= len(unit.tokens)
        min_count = MIN_SEGMENT_TOKENS if unit.ends_sentence else MAX_UNSPLIT_TOKENS
        if token_count >= min_count and remaining_count >= MIN_LAST_SEGMENT_TOKENS:
            segments.append([])
            token_count = 0
    return create_segments(item, [[" ".join(texts)] for texts in segments]), segment_indices


def _assign_key_points(
    key_points: Sequence[KeyPoint], segment_stems: list[set[str]]
) -> list[list[KeyPoint]]:
    """Return the key points of each segment. Each goes to the one with the largest stem overlap."""
    key_points_by_segment: list[list[KeyPoint]] = [[] for _ in segment_stems]
    for key_point_index, key_point in enumerate(key_points):
        stems = collect_content_stems(normalize_text(" ".join(key_point.wordings)))
        # Key points are listed in passage order, so their position breaks ties.
        expected_index = (key_point_index + 0.5) / len(key_points) * len(segment_stems) - 0.5
        scores = [
            (len(stems & other_stems), -abs(segment_index - expected_index))
            for segment_index, other_stems in enumerate(segment_stems)
        ]
        key_points_by_segment[scores.index(max(scores))].append(key_point)
    return key_points_by_segment
