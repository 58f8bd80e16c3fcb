"""Match each key point to tokens of the response, for the explanation. No score depends on this."""

import difflib
import itertools
import operator
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from interp_scorer.data.arrays import Float32Array, as_float32
from interp_scorer.data.items import KeyPoint
from interp_scorer.indicators.keywords import select_content_rows, stack_wording_embeddings
from interp_scorer.text.comparison import Comparison
from interp_scorer.text.encoded_item import EncodedKeyPoint
from interp_scorer.text.lexicon import is_content_word

# Replaced reference tokens belong to a key point if they have more than this of its alignment.
ALIGNMENT_THRESHOLD = 0.25
MAX_SUBSTITUTION_TOKENS = 3
MAX_INSERTED_TOKENS = 3  # between the tokens of a listed wording
EXACT_MATCH_WEIGHT = 9  # high enough that contextual similarity only breaks ties

# The channels of `text.alignment.compute_similarities`.
_EXACT, _LEXICAL, _CONTEXTUAL = range(3)


class MatchType(Enum):
    """How the tokens of a match relate to the key point, in the order in which they are tried."""

    LISTED_WORDING = auto()
    CONTRADICTION = auto()  # another number, month, unit, direction or the like
    SUBSTITUTION = auto()  # other words, at the key point's position in the reference
    NEAREST_PHRASE = auto()  # the most similar phrase, however dissimilar


@dataclass(frozen=True)
class KeyPointMatch:
    key_point: KeyPoint
    match_type: MatchType
    token_indices: list[int]  # into `MatchDetails.token_texts`


@dataclass(frozen=True)
class MatchDetails:
    """The comparison of one segment with its item, in terms that can be shown to an examiner."""

    token_texts: list[str]  # of the response as it was compared, with its quantities restated
    error_mask: list[bool]  # per token: an unexpected number, or another month, unit or the like
    key_point_matches: list[KeyPointMatch]
    reference_text: str  # the closest reference, normalized
    missing_numbers: list[str]
    unexpected_numbers: list[str]
    implies_reference: float  # the probability that the response entails the reference
    implied_by_reference: float


def build_match_details(comparison: Comparison, entailment_index: int) -> MatchDetails:
    """Summarize `comparison`. `entailment_index` is the entailment class of its NLI output."""
    token_texts, reference = comparison.response.token_texts, comparison.closest_reference
    unexpected_mask = comparison.number_check.unexpected_mask
    missing_mask = comparison.find_missing_numbers(reference)
    probabilities = np.exp(comparison.nli_output.log_probs[:, entailment_index])
    implies_reference, implied_by_reference = probabilities.tolist()
    return MatchDetails(
        token_texts=token_texts,
        error_mask=list(
            map(operator.or_, unexpected_mask, comparison.substitute_mask, strict=True)
        ),
        key_point_matches=_match_key_points(comparison),
        reference_text=" ".join(reference.token_texts),
        missing_numbers=list(itertools.compress(reference.token_texts, missing_mask)),
        unexpected_numbers=list(itertools.compress(token_texts, unexpected_mask)),
        implies_reference=implies_reference,
        implied_by_reference=implied_by_reference,
    )


def _match_key_points(comparison: Comparison) -> list[KeyPointMatch]:
    """Return a match per key point. Listed wordings and contradictions reserve their tokens."""
    key_points = list(zip(comparison.item.key_points, comparison.wording_similarities, strict=True))
    listed_matches = [
        _find_listed_wording(comparison, key_point, similarities)
        for key_point, similarities in key_points
    ]
    reserved_indices = {index for indices in listed_matches for index in indices}
    matches = []
    for (key_point, similarities), indices in zip(key_points, listed_matches, strict=True):
        if indices:
            match_type = MatchType.LISTED_WORDING
        elif indices := _find_contradiction(comparison, key_point, reserved_indices):
            match_type = MatchType.CONTRADICTION
            reserved_indices.update(indices)
        elif indices := _find_substitution(comparison, key_point, reserved_indices):
            match_type = MatchType.SUBSTITUTION
        else:
            match_type = MatchType.NEAREST_PHRASE
            indices = _find_nearest_phrase(comparison, key_point, similarities, reserved_indices)
        matches.append(KeyPointMatch(key_point.key_point, match_type, indices))
    return matches


def _find_listed_wording(
    comparison: Comparison, key_point: EncodedKeyPoint, wording_similarities: list[Float32Array]
) -> list[int]:
    """Return the token indices of the longest wording that the response contains, if any.

    Every content word of the wording must match by stem or value, and the matches must be close.
    """
    stems = comparison.response.stems
    wordings = zip(key_point.wordings, wording_similarities, strict=True)
    for wording, similarities in sorted(wordings, key=lambda pair: -len(pair[0].tokens)):
        content_rows = select_content_rows(wording, similarities)
        exact_matches = content_rows[..., _EXACT]
        if not exact_matches.max(1).all() or any(comparison.find_missing_numbers(wording)):
            continue
        match_scores = exact_matches * EXACT_MATCH_WEIGHT + content_rows[..., _CONTEXTUAL]
        indices = match_scores.argmax(1).tolist()
        first, last = min(indices), max(indices)
        if last - first < len(wording.tokens) + MAX_INSERTED_TOKENS:
            # One more token on each side includes the wording's function words.
            window = range(max(first - 1, 0), min(last + 2, len(stems)))
            return [index for index in window if index in indices or stems[index] in wording.stems]
    return []


def _find_contradiction(
    comparison: Comparison, key_point: EncodedKeyPoint, reserved_indices: set[int]
) -> list[int]:
    """Return the index of the wrong number or contrasting word nearest to `key_point`, if any."""
    alignment = key_point.reference_alignments[comparison.closest_reference_index]
    is_missing_number = comparison.is_missing_number(key_point)
    is_replaced = alignment @ as_float32(comparison.replaced_mask) > ALIGNMENT_THRESHOLD
    error_flags = zip(
        comparison.number_check.unexpected_mask, comparison.substitute_mask, strict=True
    )
    indices = [
        index
        for index, (is_unexpected_number, is_substitute) in enumerate(error_flags)
        if index not in reserved_indices
        and ((is_unexpected_number and is_missing_number) or (is_substitute and is_replaced))
    ]
    similarities = alignment @ comparison.closest_similarities.mean(-1)
    return [max(indices, key=lambda index: float(similarities[index]))] if indices else []


def _find_substitution(
    comparison: Comparison, key_point: EncodedKeyPoint, reserved_indices: set[int]
) -> list[int]:
    """Return the indices of content words that replace `key_point` and are not in the item.

    They must lie between the same neighboring tokens as the key point does in the reference.
    """
    response = comparison.response
    alignment = key_point.reference_alignments[comparison.closest_reference_index].tolist()
    matcher = difflib.SequenceMatcher(
        None, comparison.closest_reference.stems, response.stems, autojunk=False
    )
    for operation, reference_start, reference_end, start, end in matcher.get_opcodes():
        if (
            operation == "replace"
            and max(reference_end - reference_start, end - start) <= MAX_SUBSTITUTION_TOKENS
            and sum(alignment[reference_start:reference_end]) > ALIGNMENT_THRESHOLD
            and end - start < len(response.tokens)
        ):
            return [
                index
                for index in range(start, end)
                if index not in reserved_indices
                and is_content_word(response.tokens[index].text)
                and response.stems[index] not in comparison.item.stems
            ]
    return []


def _find_nearest_phrase(
    comparison: Comparison,
    key_point: EncodedKeyPoint,
    wording_similarities: list[Float32Array],
    reserved_indices: set[int],
) -> list[int]:
    """Return the unreserved tokens of the most similar phrase: its content words, if it has any."""
    response = comparison.response
    phrase_cosines = (stack_wording_embeddings(key_point) @ response.phrase_embeddings.T).max(0)
    lexical_cosines = np.concatenate(wording_similarities).max(0)[:, _LEXICAL]
    token_scores = [
        0 if index in reserved_indices else cosine
        for index, cosine in enumerate(lexical_cosines.tolist())
    ]
    phrase_ranges = response.phrase_ranges
    phrase_scores = [
        cosine + max(token_scores[index] for index in phrase_range) / 2
        for cosine, phrase_range in zip(phrase_cosines.tolist(), phrase_ranges, strict=True)
    ]
    best_range = phrase_ranges[phrase_scores.index(max(phrase_scores))]
    indices = [index for index in best_range if index not in reserved_indices]
    return [index for index in indices if is_content_word(response.tokens[index].text)] or indices
