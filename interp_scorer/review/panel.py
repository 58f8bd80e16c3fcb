"""The double-marking rule: which of the examiners' ratings of a response decide its mark.

Two marks within the tolerance are averaged. Otherwise a third examiner marks, and the median of the
three stands. An overruling replaces them all.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from interp_scorer.data.ratings import HumanRating, RatingRole, normalize_examiner
from interp_scorer.data.rubric import Rubric

DEFAULT_TOLERANCE_FRACTION = 0.25  # of the scale
_EPSILON = 1e-9

type MarkConverter = Callable[[HumanRating], float]  # returns a mark on the run's scale


@dataclass(frozen=True)
class Panel:
    """The ratings of one version of a response. The default is that of an unrated response."""

    history: tuple[HumanRating, ...] = ()  # every rating, oldest first
    ratings: tuple[HumanRating, ...] = ()  # each examiner's own, in order of their first
    counted: tuple[HumanRating, ...] = ()  # those that the rule takes into account
    deciding: tuple[HumanRating, ...] = ()  # those whose mean is the mark
    is_disputed: bool = False  # two marks are too far apart, and there is no third
    is_overruled: bool = False

    @property
    def is_closed(self) -> bool:
        """Whether a further independent rating would not count."""
        return self.is_overruled or (len(self.counted) > 1 and not self.is_disputed)

    def get_latest_rating(self, examiner: str) -> HumanRating | None:
        return next((rating for rating in reversed(self.history) if rating.is_by(examiner)), None)

    def get_standing_rating(self, examiner: str) -> HumanRating | None:
        return next((rating for rating in self.ratings if rating.is_by(examiner)), None)

    def list_colleague_ratings(self, examiner: str) -> list[HumanRating]:
        return [rating for rating in self.history if not rating.is_by(examiner)]

    def select_role(self, examiner: str) -> RatingRole:
        """Return the role of a new rating by `examiner` that overrules nobody."""
        if self.get_standing_rating(examiner):
            return RatingRole.CORRECTION
        return RatingRole.ADJUDICATION if self.is_disputed else RatingRole.INDEPENDENT


def get_tolerance(mark_tolerance: float | None, rubric: Rubric) -> float:
    return DEFAULT_TOLERANCE_FRACTION * rubric.span if mark_tolerance is None else mark_tolerance


def resolve_panel(
    history: Sequence[HumanRating], convert_mark: MarkConverter, rubric: Rubric, tolerance: float
) -> Panel:
    """Apply the rule to `history`, oldest first. `tolerance` is on the scale of `rubric`."""
    if len(history) == 1 and history[0].role != RatingRole.OVERRULING:  # the usual case
        ratings = tuple(history)
        return Panel(ratings, ratings, ratings, ratings)
    keep_reason = partial(_keep_reason, get_score=lambda r: rubric.round_score(convert_mark(r)))
    by_examiner: dict[str, HumanRating] = {}
    overruling, was_adjudicated = None, False
    for rating in history:
        name = normalize_examiner(rating.examiner)
        if rating.role == RatingRole.OVERRULING:
            overruling = keep_reason(rating, [overruling] if overruling else by_examiner.values())
        elif rating.role == RatingRole.REPLACEMENT:
            by_examiner = {name: keep_reason(rating, by_examiner.values())}
        else:
            own_ratings = [by_examiner[name]] if name in by_examiner else []
            by_examiner[name] = keep_reason(rating, own_ratings)
            was_adjudicated |= rating.role == RatingRole.ADJUDICATION
    panel = Panel(tuple(history), tuple(by_examiner.values()))
    if overruling:
        return replace(panel, counted=(overruling,), deciding=(overruling,), is_overruled=True)

    pair, trio = panel.ratings[:2], panel.ratings[:3]
    is_apart = abs(convert_mark(pair[0]) - convert_mark(pair[-1])) > tolerance + _EPSILON
    if len(trio) == 3 and (is_apart or was_adjudicated):
        median = sorted(map(convert_mark, trio))[1]
        deciding = tuple(rating for rating in trio if convert_mark(rating) == median)
        return replace(panel, counted=trio, deciding=deciding)
    return replace(panel, counted=pair, deciding=pair, is_disputed=is_apart)


def _keep_reason(
    rating: HumanRating, replaced_ratings: Iterable[HumanRating], get_score: MarkConverter
) -> HumanRating:
    """Return `rating` with the reason of a rating that it confirms, unless it has its own.

    A new reason that is not printed does not displace one that is.
    """
    for old in replaced_ratings:
        is_displaced = rating.reason and (rating.is_reason_printed or not old.is_reason_printed)
        is_withdrawn = rating.reason == old.reason  # the same text, with another audience
        if (
            old.reason
            and get_score(old) == get_score(rating)
            and not (is_displaced or is_withdrawn)
        ):
            rating = replace(rating, reason=old.reason, is_reason_printed=old.is_reason_printed)
    return rating
