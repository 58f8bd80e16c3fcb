"""The random sample: the top of a fixed random order, as far down as examiners have marked it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from interp_scorer.data.ratings import HumanRating, RatingRole, normalize_examiner
from interp_scorer.review.final_score import FinalScore
from interp_scorer.storage.cut_log import CutMove
from interp_scorer.storage.fingerprints import replace_span

RANDOM_SAMPLE = "random"  # the `HumanRating.sample` of a mark that was given from that order
MIN_MARKED_FRACTION = 0.9  # with more gaps, the examiners' choices could bias the sample


@dataclass(frozen=True)
class SampledResponse:
    final_score: FinalScore
    ratings: list[HumanRating]  # each examiner's blind rating


@dataclass(frozen=True)
class RandomSample:
    responses: list[SampledResponse]
    drawn_count: int  # the length of the order, down to the last of `responses`
    excluded_count: int = 0  # marked responses that are further down

    @property
    def skipped_count(self) -> int:
        return self.drawn_count - len(self.responses)

    @property
    def is_valid(self) -> bool:
        return len(self.responses) >= MIN_MARKED_FRACTION * self.drawn_count


def compute_random_order(
    final_scores: Sequence[FinalScore], versions: Sequence[str], moves: Sequence[CutMove]
) -> NDArray[np.intp]:
    """Return the indices that sort `versions`, which are the hashes of `final_scores`.

    A response keeps the version that it had before any of `moves`, or else an examiner could move
    it into or out of the sample.
    """
    first_spans = {(move.key, move.checksum): move.earlier_span for move in reversed(moves)}
    sort_keys = list(versions)
    for index, final_score in enumerate(final_scores if moves else ()):
        record, transcript = final_score.record, final_score.machine_score.transcript
        if span := first_spans.get((record.key, record.checksum)):
            sort_keys[index] = replace_span(record, span, transcript).version
    return np.argsort(sort_keys)


def select_random_sample(
    final_scores: Sequence[FinalScore], moves: Sequence[CutMove], min_size: int
) -> RandomSample:
    """Return the longest valid sample of at least `min_size`, or else one with every mark.

    A sample ends at a mark that was given from the random order. It includes each blind mark above
    that one, such as from the queue, since omitting those would bias it.
    """
    scored = [score for score in final_scores if score.machine_score.raw_score is not None]
    order = compute_random_order(scored, [score.record.version for score in scored], moves)
    responses: list[SampledResponse] = []
    size = drawn_count = valid_size = valid_drawn_count = 0
    for position, index in enumerate(order, 1):
        if not (ratings := _list_blind_ratings(scored[index])):
            continue
        responses.append(SampledResponse(scored[index], ratings))
        if any(rating.sample == RANDOM_SAMPLE for rating in ratings):
            size, drawn_count = len(responses), position
            if size >= MIN_MARKED_FRACTION * drawn_count:
                valid_size, valid_drawn_count = size, drawn_count
    if valid_size >= min_size:
        return RandomSample(responses[:valid_size], valid_drawn_count, size - valid_size)
    return RandomSample(responses[:size], drawn_count)


def _list_blind_ratings(final_score: FinalScore) -> list[HumanRating]:
    """Return each examiner's last blind rating. A third is left out, since a dispute selects it."""
    history = final_score.panel.history
    excluded_roles = (RatingRole.ADJUDICATION, RatingRole.OVERRULING)
    by_examiner = {
        normalize_examiner(rating.examiner): rating
        for rating in history
        if rating.blind and rating.role not in excluded_roles
    }
    return list(by_examiner.values())
