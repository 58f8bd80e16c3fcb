"""The features that the keyword and content networks share. None is specific to a topic."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from interp_scorer.data.arrays import BoolArray, Float32Array, as_float32
from interp_scorer.indicators.network_input import FeatureSequence
from interp_scorer.text.alignment import EncodedText, compute_coverage
from interp_scorer.text.comparison import Comparison
from interp_scorer.text.lexicon import NEGATIONS, is_content_word

MATCH_THRESHOLD = 0.6  # a mean similarity over the channels above this is a confident match
CONTEXTUAL_EMBEDDING_SCALE = 10  # brings unit vectors nearer to the magnitude of the NLI states


def compute_token_features(
    text: EncodedText, similarities: Float32Array, *error_masks: Sequence[bool]
) -> Float32Array:
    """Return a row per token of `text`: its best match, word order, word class and error flags.

    `similarities` has a row per token of `text`, and each of `error_masks` an element per token.
    """
    match_indices, is_confident = _find_best_matches(similarities)
    # Distortion: how far a match lies from the position after the previous token's match.
    offsets = np.diff(match_indices, prepend=match_indices[0] - 1) - 1
    distortion = as_float32(offsets * is_confident)
    order_features = np.stack([np.tanh(distortion / 4), np.log1p(abs(distortion))], 1)
    binary_features = [
        [is_content_word(token.text), token.is_number, token.text in NEGATIONS, *error_flags]
        for token, *error_flags in zip(text.tokens, *error_masks, strict=True)
    ]
    return np.concatenate([similarities.max(1), order_features, as_float32(binary_features)], 1)


def build_response_sequence(comparison: Comparison) -> FeatureSequence:
    """Return the `response` input, with a row per token."""
    response = comparison.response
    reference_bigrams = {
        bigram
        for reference in comparison.item.references
        for bigram in itertools.pairwise(["", *reference.stems])
    }
    response_bigrams = itertools.pairwise(["", *response.stems])
    scalar_features = [
        compute_token_features(
            response,
            comparison.closest_similarities.swapaxes(0, 1),
            comparison.number_check.unexpected_mask,
            comparison.substitute_mask,
        ),
        np.concatenate(comparison.reference_similarities).max(0),  # the best match in any reference
        as_float32([[bigram in reference_bigrams] for bigram in response_bigrams]),
    ]
    embeddings = [
        response.embeddings.contextual * CONTEXTUAL_EMBEDDING_SCALE,
        comparison.nli_output.response_states,
    ]
    return FeatureSequence(np.concatenate(embeddings, 1), np.concatenate(scalar_features, 1))


def build_overall_sequence(comparison: Comparison) -> FeatureSequence:
    """Return the `overall` input: one row of NLI outputs, recall, precision and error counts."""
    response, similarities = comparison.response, comparison.reference_similarities
    recalls = np.stack(
        list(map(compute_coverage, comparison.item.references, similarities, strict=True))
    )
    log_probs = comparison.nli_output.log_probs.flatten()
    scalar_features = [
        log_probs,
        np.exp(log_probs),
        recalls[comparison.closest_reference_index],
        recalls.mean(0),
        # Precision against the closest reference, then against all references.
        compute_coverage(response, comparison.closest_similarities.swapaxes(0, 1)),
        compute_coverage(response, np.concatenate(similarities).swapaxes(0, 1)),
        as_float32(_compute_sentence_features(comparison)),
        as_float32(_compute_error_features(comparison)),
    ]
    return FeatureSequence(
        comparison.nli_output.cls_states.reshape(1, -1), np.concatenate(scalar_features)[None]
    )


def _compute_sentence_features(comparison: Comparison) -> list[float]:
    """Return the similarities of the sentence embeddings, and the lengths."""
    response, closest = comparison.response, comparison.closest_reference
    embedding = response.embeddings.sentence
    cosines = np.stack(
        [reference.embeddings.sentence @ embedding for reference in comparison.item.references]
    )
    return [
        cosines.max(),
        cosines.mean(),
        comparison.item.source.sentence @ (embedding - closest.embeddings.sentence),
        min(math.log(len(response.tokens) / len(closest.tokens)), 1),
        math.log(len(closest.tokens)),
    ]


def _compute_error_features(comparison: Comparison) -> list[float]:
    """Return counts and flags of number errors, hedges, substitutions, negation and reordering."""
    response, references = comparison.response, comparison.item.references
    missing_count = min(sum(comparison.find_missing_numbers(reference)) for reference in references)
    unexpected_count = sum(comparison.number_check.unexpected_mask)
    max_disjunction_count = max(reference.stems.count("or") for reference in references)
    negation_count = _count_negations(response)
    reference_negation_counts = [_count_negations(reference) for reference in references]
    return [
        min(missing_count, 2),
        min(unexpected_count, 2),
        min(missing_count, unexpected_count, 2),
        min(comparison.number_check.hedge_count, 1),
        any(comparison.substitute_mask),
        response.stems.count("or") > max_disjunction_count,
        negation_count > max(reference_negation_counts),
        negation_count < min(reference_negation_counts),
        _compute_inversion_rate(comparison.closest_reference, comparison.closest_similarities),
    ]


def _count_negations(text: EncodedText) -> int:
    return sum(token.text in NEGATIONS for token in text.tokens)


def _compute_inversion_rate(reference: EncodedText, similarities: Float32Array) -> float:
    """Return the smoothed fraction of pairs of matched content words that are in reverse order."""
    match_indices, is_confident = _find_best_matches(similarities)
    is_content = [is_content_word(token.text) for token in reference.tokens]
    positions = match_indices[is_confident & is_content]
    pair_count = len(positions) * (len(positions) - 1) / 2
    return float(np.triu(positions[:, None] > positions).sum()) / (pair_count + 1)


def _find_best_matches(similarities: Float32Array) -> tuple[NDArray[np.intp], BoolArray]:
    """Return each row's most similar column, and whether it exceeds `MATCH_THRESHOLD`."""
    mean_similarities = similarities.mean(-1)
    return mean_similarities.argmax(1), mean_similarities.max(1) > MATCH_THRESHOLD
