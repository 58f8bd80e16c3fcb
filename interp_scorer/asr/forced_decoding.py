"""Compare an edited transcript with the original, by Whisper's log-probability of each."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from interp_scorer.asr.beam_search import Tokens
from interp_scorer.asr.token_tree import TokenTree

LOOKAHEAD_TOKENS = 2  # after the edit; they show whether it consumed the right span of audio
MIN_TOKEN_LOG_PROBABILITY = -30.0  # a suppressed token has -inf


class AcousticEvidence(NamedTuple):
    """Log-probabilities of the tokens that differ, and of the lookahead."""

    original: float
    replacement: float

    @property
    def log_ratio(self) -> float:
        return self.replacement - self.original


def compare_transcripts(
    tree: TokenTree,
    original: Tokens,
    alternatives: Sequence[Tokens],
    is_viable: Callable[[int, AcousticEvidence], bool],
) -> dict[int, AcousticEvidence]:
    """Return the evidence for each viable alternative, by its index in `alternatives`.

    This is a branch-and-bound search. The tokens decoded so far give an upper bound on
    `replacement`, and an alternative is dropped once `is_viable` rejects that.
    """
    if not alternatives:
        return {}
    regions = [_find_changed_region(original, alternative) for alternative in alternatives]
    tree.predict_next_tokens([original[: max(region.original_end for region in regions) - 1]])
    original_scores = _get_decoded_log_probabilities(tree, original, range(len(original)))
    evidence_by_index = {}
    pending = list(range(len(alternatives)))
    while pending:
        missing_prefixes = {}
        for index in pending:
            tokens, (start, original_end, end) = alternatives[index], regions[index]
            scores = _get_decoded_log_probabilities(tree, tokens, range(start, end))
            evidence = AcousticEvidence(sum(original_scores[start:original_end]), sum(scores))
            if not is_viable(index, evidence):
                continue
            if start + len(scores) == end:
                evidence_by_index[index] = evidence
            else:
                missing_prefixes[index] = tokens[: start + len(scores)]
        tree.predict_next_tokens(list(missing_prefixes.values()))
        pending = list(missing_prefixes)
    return evidence_by_index


class _Region(NamedTuple):
    start: int
    original_end: int
    alternative_end: int


def _find_changed_region(original: Tokens, alternative: Tokens) -> _Region:
    """Both sequences end with the end token, which the region may include as lookahead."""
    max_count = min(len(original), len(alternative))
    start = _count_common_tokens(original[: max_count - 1], alternative)
    suffix_count = min(_count_common_tokens(original[::-1], alternative[::-1]), max_count - start)
    unscored_count = max(suffix_count - LOOKAHEAD_TOKENS, 0)
    return _Region(start, len(original) - unscored_count, len(alternative) - unscored_count)


def _count_common_tokens(first: Tokens, second: Tokens) -> int:
    mismatches = (index for index, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(mismatches, min(len(first), len(second)))


def _get_decoded_log_probabilities(tree: TokenTree, tokens: Tokens, indices: range) -> list[float]:
    """Return the log-probability of the tokens at `indices`, up to the first undecoded prefix."""
    scores = []
    for index in indices:
        if not (prediction := tree.get_prediction(tokens[:index])):
            break
        score = float(prediction.log_probabilities[tokens[index]])
        scores.append(max(score, MIN_TOKEN_LOG_PROBABILITY))
    return scores
