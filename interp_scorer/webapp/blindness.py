"""Which marks a page may show to the examiner who is viewing it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from interp_scorer.data.ratings import HumanRating
from interp_scorer.data.rubric import Rubric
from interp_scorer.review.final_score import FinalScore
from interp_scorer.storage.exposure_log import Exposures


@dataclass(frozen=True)
class Viewer:
    """An examiner sees a colleague's rating only after marking that response, or asking to."""

    examiner: str
    exposures: Exposures
    is_blind: bool  # the page shows no mark but the examiner's own
    shows_colleagues: bool = False  # the examiner has asked to see every rating

    def has_seen_colleague(self, final_score: FinalScore) -> bool:
        return self.exposures.has_any_rating(final_score.panel.history)

    def may_see_panel(self, final_score: FinalScore) -> bool:
        """Return whether a page that is not blind may show the standing mark and its ratings."""
        return not final_score.panel.history or self._has_access(final_score)

    def can_see_rating(self, rating: HumanRating, final_score: FinalScore) -> bool:
        """`rating` may be of an earlier version of the response."""
        if rating.is_by(self.examiner):
            return True
        has_access = self._has_access(final_score) or self.exposures.has_any_rating([rating])
        return has_access and not self.is_blind

    def list_shown_ratings(self, final_scores: Iterable[FinalScore]) -> list[HumanRating]:
        """Return the colleagues' ratings that the visible marks of `final_scores` reveal."""
        return [
            rating
            for final_score in final_scores
            for rating in final_score.panel.list_colleague_ratings(self.examiner)
            if self.can_see_rating(rating, final_score)
        ]

    def mask_score_row(
        self, row: dict[str, Any], final_score: FinalScore, rubric: Rubric
    ) -> dict[str, Any]:
        """Return `row` of the score table, with the machine's mark instead of a hidden one."""
        if self.may_see_panel(final_score):
            return row | {"is_masked": False}
        raw_score = final_score.current_score.raw_score
        return row | {
            "is_masked": True,
            "score": None if raw_score is None else rubric.round_score(raw_score),
            "level": "" if raw_score is None else rubric.get_level(raw_score),
        }

    def _has_access(self, final_score: FinalScore) -> bool:
        has_marked = final_score.panel.get_latest_rating(self.examiner) is not None
        return self.shows_colleagues or has_marked or self.has_seen_colleague(final_score)
