"""The input of the keyword indicator: which key points the response renders, in any wording."""

import itertools
import math

import numpy as np

from interp_scorer.data.arrays import Float32Array, as_float32
from interp_scorer.indicators.network_input import FeatureSequence, NetworkInput
from interp_scorer.text.alignment import EncodedText, compute_coverage
from interp_scorer.text.comparison import Comparison
from interp_scorer.text.encoded_item import EncodedKeyPoint
from interp_scorer.text.lexicon import is_content_word


def build_keywords_input(
    comparison: Comparison, response: FeatureSequence, overall: FeatureSequence
) -> NetworkInput:
    """Return an input whose `reference`, `source` and `expected` rows are the key points.

    `response` and `overall` come from `indicators.shared_features`. Each token of `response` gets
    its best similarity to any key point's wording as further scalar features.
    """
    key_points, wording_similarities = comparison.item.key_points, comparison.wording_similarities
    best_matches = np.concatenate(list(itertools.chain.from_iterable(wording_similarities))).max(0)
    wording_embeddings = [stack_wording_embeddings(key_point).mean(0) for key_point in key_points]
    source_embeddings = [
        (key_point.source or comparison.item.source).sentence for key_point in key_points
    ]
    alignments = np.stack(
        [
            key_point.reference_alignments[comparison.closest_reference_index]
            for key_point in key_points
        ]
    )
    key_point_features = [
        _compute_key_point_features(comparison, key_point, similarities)
        for key_point, similarities in zip(key_points, wording_similarities, strict=True)
    ]
    return {
        "response": FeatureSequence(
            response.embeddings, np.concatenate([response.scalar_features, best_matches], 1)
        ),
        "reference": FeatureSequence.from_embeddings(np.stack(wording_embeddings)),
        "source": FeatureSequence.from_embeddings(np.stack(source_embeddings)),
        "expected": FeatureSequence(
            alignments @ comparison.nli_output.reference_states, np.stack(key_point_features)
        ),
        "overall": overall,
    }


def stack_wording_embeddings(key_point: EncodedKeyPoint) -> Float32Array:
    """Return the sentence embeddings of the key point's wordings, one per row."""
    return np.stack([wording.embeddings.sentence for wording in key_point.wordings])


def select_content_rows(wording: EncodedText, similarities: Float32Array) -> Float32Array:
    """Return the rows for the content words of `wording`, or all rows if it has none."""
    return similarities[wording.weights == wording.weights.max()]


def _compute_key_point_features(
    comparison: Comparison, key_point: EncodedKeyPoint, wording_similarities: list[Float32Array]
) -> Float32Array:
    """Return how well the response covers one key point, as it is listed and in the references."""
    wordings = list(zip(key_point.wordings, wording_similarities, strict=True))
    wording_recalls = [
        compute_coverage(wording, similarities) for wording, similarities in wordings
    ]
    worst_token_matches = [
        select_content_rows(wording, similarities).max(1).min(0)
        for wording, similarities in wordings
    ]
    reference_recalls = np.stack(
        [
            alignment @ similarities.max(1)
            for alignment, similarities in zip(
                key_point.reference_alignments, comparison.reference_similarities, strict=True
            )
        ]
    )
    phrases = comparison.response.phrase_embeddings
    phrase_cosine = (stack_wording_embeddings(key_point) @ phrases.T).max()
    is_missing_number = comparison.is_missing_number(key_point)
    closest_alignment = key_point.reference_alignments[comparison.closest_reference_index]
    min_content_word_count = min(
        sum(is_content_word(token.text) for token in wording.tokens)
        for wording in key_point.wordings
    )
    other_features: list[float] = [
        phrase_cosine,
        (phrases @ key_point.source.sentence).max() if key_point.source else phrase_cosine,
        bool(key_point.numeric_wordings),
        is_missing_number,
        is_missing_number and any(comparison.number_check.unexpected_mask),
        closest_alignment @ as_float32(comparison.replaced_mask),
        math.log1p(min_content_word_count),
        *np.exp(comparison.nli_output.log_probs[0]),
    ]
    return np.concatenate(
        [
            np.stack(wording_recalls).max(0),
            np.stack(worst_token_matches).max(0),
            reference_recalls[comparison.closest_reference_index],
            reference_recalls.max(0),
            as_float32(other_features),
        ]
    )
