"""What the mark form offers an examiner, and the rating that a submission of it creates."""

from dataclasses import dataclass
from typing import Self

from interp_scorer.data.ratings import HumanRating, RatingRole
from interp_scorer.review.final_score import DOUBLE_MARKING_FLAGS, FinalScore
from interp_scorer.review.resolution import needs_two_marks
from interp_scorer.review.snapshot import RunSnapshot
from interp_scorer.webapp.blindness import Viewer


@dataclass(frozen=True)
class MarkForm:
    role: RatingRole
    current_mark: float | None = None  # the mark that the examiner can confirm
    needs_reason: bool = False  # for any mark other than `current_mark`
    is_reason_printed: bool = False  # the default
    may_overrule: bool = False  # whether the examiner may choose that instead of `role`
    is_blind: bool = False  # whether the rating is recorded as blind
    own_rating: HumanRating | None = None

    @classmethod
    def create(
        cls, snapshot: RunSnapshot, final_score: FinalScore, viewer: Viewer, overrule: bool = False
    ) -> Self | None:
        """Return None if the examiner can neither mark independently nor see what to overrule."""
        panel, rubric = final_score.panel, snapshot.rubric
        own_rating = panel.get_standing_rating(viewer.examiner)
        has_colleagues = bool(panel.list_colleague_ratings(viewer.examiner))
        is_awaited = bool(final_score.flags & DOUBLE_MARKING_FLAGS)
        is_blind = viewer.is_blind and not viewer.exposures.has_machine_score(final_score.record)
        may_overrule = len(panel.ratings) > 1 and not is_awaited and not viewer.is_blind
        if own_rating and not panel.is_overruled and not (overrule and may_overrule):
            return cls(
                RatingRole.CORRECTION,
                rubric.round_score(final_score.convert_mark(own_rating, rubric)),
                needs_reason=has_colleagues or not viewer.is_blind,
                is_reason_printed=len(panel.ratings) == 1 and own_rating.is_reason_printed,
                may_overrule=may_overrule,
                is_blind=is_blind and not has_colleagues,  # or else it may react to their mark
                own_rating=own_rating,
            )
        if panel.get_latest_rating(viewer.examiner) or viewer.has_seen_colleague(final_score):
            if viewer.is_blind:
                return None
            score = final_score.get_score(rubric)
            can_confirm = not is_awaited and score == rubric.round_score(score or 0)
            return cls(RatingRole.OVERRULING, score if can_confirm else None, needs_reason=True)
        raw_score = None if viewer.is_blind else final_score.current_score.raw_score
        is_double_marked = (snapshot.options.examiners or 1) > 1 and needs_two_marks(final_score)
        is_sole_mark = not has_colleagues and not is_double_marked
        return cls(
            panel.select_role(viewer.examiner),
            None if raw_score is None else rubric.round_score(raw_score),
            needs_reason=is_sole_mark and raw_score is not None,
            is_reason_printed=is_sole_mark and not viewer.is_blind,
            is_blind=is_blind,
        )
