"""Build an `Explanation`: map the networks' credits and attention to the transcript's words."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from interp_scorer.data.explanation import (
    Explanation,
    KeyPointExplanation,
    NormalizationAction,
    SegmentExplanation,
    Verdict,
    WordExplanation,
)
from interp_scorer.data.items import Item, KeyPoint
from interp_scorer.indicators.features import ResponseFeatures, SegmentFeatures
from interp_scorer.indicators.grammar import decode_tags
from interp_scorer.indicators.key_point_matching import KeyPointMatch, MatchType
from interp_scorer.indicators.network import NetworkOutput
from interp_scorer.text.key_points import ensure_key_points
from interp_scorer.text.lexicon import FILLERS
from interp_scorer.text.meaning_units import find_original_text
from interp_scorer.text.normalization import join_tokens, normalize_text
from interp_scorer.text.tagging import split_treebank_tokens
from interp_scorer.text.word_diff import align_words

MIN_RENDERED_CREDIT = 0.5  # a key point with less credit is wrong or missing


def explain_response(
    item: Item,
    verbatim_words: Sequence[str],
    features: ResponseFeatures,
    network_outputs: Mapping[str, Sequence[NetworkOutput]],
    base_value: float,
    contributions: dict[str, float],
) -> Explanation:
    """Return the explanation of a response that has at least one segment.

    Args:
        item: The item that the response answers.
        verbatim_words: The transcript's words, including fillers and disfluencies.
        features: The features that were scored.
        network_outputs: For keywords, content and grammar, the output for each segment, with a row
            per ensemble member.
        base_value: The first result of `compute_contributions`.
        contributions: Its second result.
    """
    # A key point in an unanswered segment has no match, and keeps this verdict.
    key_points = {
        key_point: _describe_key_point(key_point, Verdict.MISSING)
        for key_point in ensure_key_points(item).key_points
    }
    scored_words: list[list[WordExplanation]] = []
    for segment_index, segment in enumerate(features.segments):
        details = segment.match_details
        credits = network_outputs["keywords"][segment_index].credits.mean(0).tolist()
        key_point_indices: dict[int, int] = {}  # by token index; the first key point has priority
        for match, credit in zip(details.key_point_matches, credits, strict=False):
            key_points[match.key_point] = _explain_match(match, credit, details.token_texts)
            if key_points[match.key_point].verdict != Verdict.MISSING:
                key_point_index = list(key_points).index(match.key_point)
                for token_index in match.token_indices:
                    key_point_indices.setdefault(token_index, key_point_index)
        attention = {
            name: outputs[segment_index].attention.mean(0).tolist()
            for name, outputs in network_outputs.items()
        }
        scored_words.append(list(_explain_scored_words(segment, attention, key_point_indices)))
    content_stds = [output.normalized_score.std() for output in network_outputs["content"]]
    return Explanation(
        words=list(_explain_verbatim_words(verbatim_words, features.restore_order(scored_words))),
        key_points=list(key_points.values()),
        segments=_explain_segments(item, features.segments),
        base_value=base_value,
        contributions=contributions,
        ensemble_std=round(float(np.mean(content_stds)), 4),
        alignment=features.alignment,
    )


def _explain_segments(item: Item, segments: Sequence[SegmentFeatures]) -> list[SegmentExplanation]:
    """Describe each segment, with its reference as the item sheet has it."""
    original_texts = {join_tokens(normalize_text(text)): text for text in item.references}
    return [
        SegmentExplanation(
            reference=original_texts.get(details.reference_text)
            or find_original_text(item.references, details.reference_text),
            missing_numbers=details.missing_numbers,
            unexpected_numbers=details.unexpected_numbers,
            implies_reference=round(details.implies_reference, 3),
            implied_by_reference=round(details.implied_by_reference, 3),
        )
        for details in (segment.match_details for segment in segments)
    ]


def _explain_match(
    match: KeyPointMatch, credit: float, token_texts: Sequence[str]
) -> KeyPointExplanation:
    verdict, indices = _decide_verdict(match.match_type, credit), match.token_indices
    matched_text = ""
    if indices and verdict != Verdict.MISSING:
        matched_text = " ".join(token_texts[min(indices) : max(indices) + 1])
    return _describe_key_point(match.key_point, verdict, round(credit, 2), matched_text)


def _decide_verdict(match_type: MatchType, credit: float) -> Verdict:
    if match_type is MatchType.CONTRADICTION:
        return Verdict.WRONG
    if credit < MIN_RENDERED_CREDIT:
        return Verdict.WRONG if match_type is MatchType.SUBSTITUTION else Verdict.MISSING
    return Verdict.FOUND if match_type is MatchType.LISTED_WORDING else Verdict.PARAPHRASED


def _describe_key_point(
    key_point: KeyPoint, verdict: Verdict, credit: float | None = None, matched_text: str = ""
) -> KeyPointExplanation:
    wordings = "|".join(key_point.wordings)
    return KeyPointExplanation(wordings, key_point.source, verdict.value, credit, matched_text)


def _explain_scored_words(
    segment: SegmentFeatures,
    attention: Mapping[str, list[float]],
    key_point_indices: Mapping[int, int],
) -> Iterator[WordExplanation]:
    """Yield an explanation for each of `segment.tokens`, without its normalization action.

    The grammar network's rows are the treebank tokens of `segment.tokens`. The rows of the other
    two are `MatchDetails.token_texts`, in which quantities are restated. Attention is scaled to sum
    to 1 over all segments.
    """

    def scale_attention(weights: Iterable[float]) -> float:
        return round(segment.response_fraction * sum(weights), 3)

    details = segment.match_details
    grammar_rows = zip(
        decode_tags(segment.network_inputs["grammar"]), attention["grammar"], strict=False
    )
    alignment = align_words([token.text for token in segment.tokens], details.token_texts)
    for token, indices in zip(segment.tokens, alignment, strict=True):
        row_count = len(split_treebank_tokens([token]))
        tags, grammar_weights = zip(*itertools.islice(grammar_rows, row_count), strict=True)
        yield WordExplanation(
            text=token.text,
            action="",
            scored_as=" ".join(details.token_texts[index] for index in indices),
            is_wrong=any(details.error_mask[index] for index in indices),
            key_point_index=next(
                (key_point_indices[index] for index in indices if index in key_point_indices), None
            ),
            tag="+".join(tags),
            keywords_attention=scale_attention(attention["keywords"][index] for index in indices),
            content_attention=scale_attention(attention["content"][index] for index in indices),
            grammar_attention=scale_attention(grammar_weights),
        )


def _explain_verbatim_words(
    verbatim_words: Sequence[str], scored_words: Sequence[WordExplanation]
) -> Iterator[WordExplanation]:
    """Yield each verbatim word with its normalization action and its scored word's details."""
    non_fillers = [text for text in verbatim_words if text not in FILLERS]
    alignment = iter(align_words(non_fillers, [word.text for word in scored_words]))
    for text in verbatim_words:
        if text in FILLERS:
            yield WordExplanation(text, NormalizationAction.FILLER.value)
            continue
        aligned_words = [scored_words[index] for index in next(alignment)]
        if not aligned_words:
            yield WordExplanation(text, NormalizationAction.REMOVED.value)
        # There are several if a self-repair moved words here. Only the first shows `text`.
        for position, word in enumerate(aligned_words):
            if position == 0 and word.scored_as == text:
                yield word._replace(action=NormalizationAction.UNCHANGED.value, scored_as="")
                continue
            action = (
                NormalizationAction.REWRITTEN if word.scored_as else NormalizationAction.REMOVED
            )
            yield word._replace(text=text if position == 0 else "", action=action.value)
